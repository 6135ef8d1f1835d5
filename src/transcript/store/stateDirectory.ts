import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, mkdtempSync, realpathSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ensureDirectory } from './directories';

/** Enough that two workspaces never collide, and short enough for a socket's path beneath it. */
const NAME_LENGTH = 16;

/** A directory for one workspace that only the user can read. It is outside the workspace wherever that can be. */
export function stateDirectory(firstFolder: string, stateRoot?: string): string {
  const workspace = resolved(firstFolder);
  const name = createHash('sha256').update(workspace).digest('hex').slice(0, NAME_LENGTH);
  const temporaryRoot = path.join(os.tmpdir(), `agent-exec-${process.getuid?.() ?? 'state'}`);
  const roots = [path.resolve(stateRoot ?? defaultRoot()), temporaryRoot];
  const outside = roots.filter((root) => !isInside(resolved(root), workspace));

  for (const root of outside.length > 0 ? outside : roots) {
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

/** XDG_STATE_HOME and the like are not read: an editor and a command line may disagree on them. */
function defaultRoot(): string {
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

/** With links resolved, as far as the path exists. */
function resolved(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(resolved(parent), path.basename(file));
  }
}

function isInside(file: string, folder: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}
