import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isInside, withLinksResolved } from './paths';
import { ensureDirectory } from './directories';

/** Enough that two workspaces never collide, and short enough for a socket's path beneath it. */
const NAME_LENGTH = 16;

/** In a workspace's state directory: the counter of job numbers, which its first command makes. */
export const JOB_COUNTER = 'next-job';

/** Moves all stored state elsewhere, so that an editor on a scratch profile leaves the person's own rules alone. */
export const STATE_ROOT_VARIABLE = 'AGENT_EXEC_STATE_ROOT';

export function chosenStateRoot(): string | undefined {
  return process.env[STATE_ROOT_VARIABLE] || undefined;
}

/** A directory for one workspace that only the user can read. It is outside the workspace wherever that can be. */
export function stateDirectory(firstFolder: string, stateRoot?: string): string {
  const { name, roots, temporaryRoot } = placesFor(firstFolder, stateRoot);
  for (const root of roots) {
    try {
      // Anyone can plant a name in the temporary folder.
      if (root === temporaryRoot) ensurePrivate(root);
      else mkdirSync(root, { recursive: true, mode: 0o700 });
      return ensurePrivate(path.join(root, name));
    } catch {
      // A home that is missing or read-only is common in containers.
    }
  }
  return mkdtempSync(`${temporaryRoot}-`);
}

/** Makes nothing, so it can be asked of a workspace that has never run a command. */
export function hasStateDirectory(firstFolder: string, stateRoot?: string): boolean {
  const { name, roots } = placesFor(firstFolder, stateRoot);
  return roots.some((root) => existsSync(path.join(root, name)));
}

function placesFor(firstFolder: string, stateRoot?: string): { name: string; roots: string[]; temporaryRoot: string } {
  const workspace = withLinksResolved(firstFolder);
  const name = createHash('sha256').update(workspace).digest('hex').slice(0, NAME_LENGTH);
  const temporaryRoot = path.join(os.tmpdir(), `agent-exec-${process.getuid?.() ?? 'state'}`);
  const roots = [path.resolve(stateRoot ?? defaultRoot()), temporaryRoot];
  const outside = roots.filter((root) => !isInside(withLinksResolved(root), workspace));
  return { name, roots: outside.length > 0 ? outside : roots, temporaryRoot };
}

/** XDG_STATE_HOME and the like are not read: an editor and a command line may disagree on them. */
export function defaultRoot(): string {
  if (process.platform === 'win32') return path.join(os.homedir(), 'AppData', 'Local', 'agent-exec');
  if (process.platform === 'darwin') return path.join(os.homedir(), 'Library', 'Application Support', 'agent-exec');
  return path.join(os.homedir(), '.local', 'state', 'agent-exec');
}

function ensurePrivate(directory: string): string {
  ensureDirectory(directory);
  if (process.getuid && statSync(directory).uid !== process.getuid()) {
    throw new Error(`${directory} belongs to another user`);
  }
  chmodSync(directory, 0o700);
  return directory;
}
