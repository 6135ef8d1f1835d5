import { lstatSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../common/errors';

/**
 * A folder that only this user can open, for what lasts no longer than an engine.
 * It ignores TMPDIR, which differs between the editor and other clients, and on macOS is too long for a socket.
 * Windows has no user id, and there the folder is private by lying in the user's profile.
 */
export function runtimeDirectory(): string {
  const user = process.getuid?.();
  const path = user === undefined ? join(homedir(), 'AppData', 'Local', 'agent-exec-run') : `/tmp/agent-exec-${user}`;
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const stats = lstatSync(path);
  if (user !== undefined && (!stats.isDirectory() || stats.uid !== user || (stats.mode & 0o077) !== 0)) {
    throw new Refusal(`${path} must be a folder that only you can open, and it is not. Remove it and try again.`);
  }
  return path;
}
