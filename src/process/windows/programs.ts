import { win32 } from 'node:path';

type Environment = Record<string, string | undefined>;

/** PATHEXT also lists scripts, such as .cmd, which cannot be started without another program. */
const STARTABLE = /\.(exe|com)$/i;
const GIT_SHELL = /^(.*)[\\/]usr[\\/]bin[\\/](ba)?sh\.exe$/i;
/** A drive's root or a share. `\tools` and `C:tools` depend on the current directory. */
const FULL_PATH = /^([a-z]:[\\/]|[\\/]{2})/i;

/** Where a program may be, best first. */
export function candidatesFor(name: string, searchPath: string | undefined, env: Environment): string[] {
  const extensions = (env.PATHEXT ?? '.COM;.EXE').toLowerCase().split(';');
  const files = STARTABLE.test(name)
    ? [name]
    : extensions.filter((each) => STARTABLE.test(each)).map((each) => name + each);
  const searched = (searchPath ?? '').replaceAll('"', '').split(';');
  const program = win32.basename(name).replace(STARTABLE, '').toLowerCase();
  const folders = [...searched, ...usualFolders(program, searched, env)].filter((folder) => FULL_PATH.test(folder));
  const paths = FULL_PATH.test(name)
    ? files
    : folders.flatMap((folder) => files.map((file) => win32.join(folder, file)));
  return /^(ba)?sh$/.test(program) ? paths.flatMap(asGitShell) : paths;
}

function usualFolders(program: string, searched: string[], env: Environment): string[] {
  if (program === 'pwsh') return [`${env.ProgramFiles}\\PowerShell\\7`];
  if (program === 'powershell') return [`${env.SystemRoot}\\System32\\WindowsPowerShell\\v1.0`];
  if (!/^(ba)?sh$/.test(program)) return [];
  // Git's installer puts only its `cmd` folder on the path.
  const installed = searched.flatMap((folder) => /^(.*)\\cmd\\?$/i.exec(folder)?.[1] ?? []);
  return [...installed, `${env.ProgramFiles}\\Git`, `${env.LOCALAPPDATA}\\Programs\\Git`].map((root) => `${root}\\bin`);
}

/**
 * Git's `bin\bash.exe` only starts the one in `usr\bin`, and would stay as a child of every command. Any other, such as
 * WSL's in System32, is passed over. The slashes are forward because the keeper, a script, starts it again.
 */
function asGitShell(path: string): string[] {
  const real = win32.normalize(path).replace(/(\\usr)?\\bin(\\[^\\]+)$/i, '\\usr\\bin$2');
  return GIT_SHELL.test(real) ? [real.replaceAll('\\', '/')] : [];
}

/** Adds what Git's launcher would have, if `program` is Git's shell. */
export function withGitTools(program: string, env: Record<string, string>): Record<string, string> {
  const root = GIT_SHELL.exec(program)?.[1];
  if (root === undefined) return env;
  const tools = ['mingw64', 'clangarm64', 'usr'].map((folder) => win32.join(root, folder, 'bin'));
  return { MSYSTEM: 'MINGW64', ...env, PATH: [...tools, env.PATH ?? ''].join(';') };
}
