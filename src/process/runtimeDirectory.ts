import { lstatSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../common/errors';

/**
 * A folder that only this user can open, for what lasts no longer than an engine.
 * It ignores TMPDIR, which differs between the editor and other clients, and on macOS is too long for a socket.
 */
export function runtimeDirectory(): string {
  const user = process.getuid?.();
  const path = user === undefined ? join(tmpdir(), 'agent-exec') : `/tmp/agent-exec-${user}`;
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const stats = lstatSync(path);
  if (user !== undefined && (!stats.isDirectory() || stats.uid !== user || (stats.mode & 0o077) !== 0)) {
    throw new Refusal(`${path} must be a folder that only you can open, and it is not. Remove it and try again.`);
  }
  return path;
}
