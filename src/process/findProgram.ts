import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { candidatesFor } from './windows/programs';

/** The absolute path of a program. Relative entries of the search path are passed over: they lead into the workspace. */
export function findProgram(name: string, searchPath: string | undefined): string | undefined {
  if (process.platform === 'win32') return candidatesFor(name, searchPath, process.env).find(isExecutable);
  const directories = [...(searchPath ?? '').split(delimiter), '/usr/bin', '/bin'].filter(isAbsolute);
  return (isAbsolute(name) ? [name] : directories.map((directory) => join(directory, name))).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    // Most folders of a search path lack the program, and an error for each would cost more than the search.
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
