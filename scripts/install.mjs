// Installs the programs that the tests and `npm start` need. A program that is there already costs one file check.
import { accessSync, constants, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';

/** Outside the checkout, so that clones share one download and `git clean` keeps it. */
export const cacheDirectory = join(homedir(), '.cache', 'agent-exec-dev');

/** A program is missing and cannot be installed from here. The message says what to do. */
export class MissingProgram extends Error {}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The path of `binary` on PATH, or undefined. */
export function findProgram(binary) {
  const names = process.platform === 'win32' ? [`${binary}.exe`, `${binary}.cmd`] : [binary];
  const directories = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return directories.flatMap((directory) => names.map((name) => join(directory, name))).find(isExecutable);
}

async function install(what, [file, ...args]) {
  const result = await execa(file, args, { stdin: 'ignore', all: true, reject: false });
  if (result.failed) throw new MissingProgram(`Could not install ${what}. ${result.shortMessage}\n${result.all}`);
}

/** The path of `binary` from the conda-forge package `spec`, such as `code-server=4.114.0`. */
export async function condaProgram(spec, binary) {
  const prefix = join(cacheDirectory, spec.replace(/[^\w.-]+/g, '-'));
  // Written last, so that an interrupted install is done again.
  const marker = join(prefix, '.installed');
  const path = join(prefix, 'bin', binary);
  if (existsSync(marker) && isExecutable(path)) return path;

  const micromamba = findProgram('micromamba');
  if (!micromamba) {
    throw new MissingProgram(
      `${binary} comes from conda-forge (${spec}), which needs micromamba on PATH. Install micromamba and run this ` +
        'again: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html',
    );
  }
  console.error(`Installing ${spec} from conda-forge into ${prefix}`);
  mkdirSync(cacheDirectory, { recursive: true });
  await install(spec, [micromamba, 'create', '--yes', '-p', prefix, '--override-channels', '-c', 'conda-forge', spec]);
  if (!isExecutable(path)) throw new MissingProgram(`The conda-forge package ${spec} has no program ${binary}.`);
  writeFileSync(marker, '');
  return path;
}

/** PowerShell 7: the one on PATH, as on CI's machines, or else conda-forge's. */
export async function powershellProgram() {
  return findProgram('pwsh') ?? condaProgram('powershell=7.6.6', 'pwsh');
}

/** The words that run a command as root without a prompt, or undefined where there are none. */
async function rootPrefix() {
  if (process.getuid?.() === 0) return [];
  const { failed } = await execa('sudo', ['-n', 'true'], { reject: false });
  return failed ? undefined : ['sudo', '-n'];
}

/** The path of `binary`, after installing the Debian `packages` (an array) if it is not on PATH. */
export async function aptProgram(binary, packages) {
  const present = findProgram(binary);
  if (present) return present;

  const names = packages.join(' ');
  const asRoot = findProgram('apt-get') && (await rootPrefix());
  if (!asRoot) {
    throw new MissingProgram(
      `${binary} is not on PATH. Install it and run this again. On Debian: sudo apt-get install ${names}`,
    );
  }
  console.error(`Installing ${names} with apt-get`);
  const aptGet = [...asRoot, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-o', 'DPkg::Lock::Timeout=300'];
  await install(names, [...aptGet, 'update']);
  await install(names, [...aptGet, 'install', '--yes', '--no-install-recommends', ...packages]);
  const installed = findProgram(binary);
  if (!installed) throw new MissingProgram(`Installed ${names}, but ${binary} is still not on PATH.`);
  return installed;
}
