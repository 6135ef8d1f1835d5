import type { Dialect } from '../dialect';
import keeper from '../keeper.sh?raw';
import command from './command.ps1?raw';
import driver from './driver.ps1?raw';
import output from './output.ps1?raw';
import { parseSnapshot, restoreCommand } from './snapshot';
import state from './state.ps1?raw';
import step from './step.ps1?raw';
import terminal from './terminal.ps1?raw';

/** The scripts are ASCII, since 5.1 reads a file that has no byte order mark in the system's code page. */
const files = { 'driver.ps1': driver, 'terminal.ps1': terminal, 'step.ps1': step, session: command + output + state };
const OPTIONS = ['-NoLogo', '-NoProfile', '-ExecutionPolicy', 'Bypass', '-File', 'driver.ps1'];

export const powershell: Dialect = {
  name: 'PowerShell',
  introduction: 'the shell is PowerShell, not bash: write $env:NAME for the environment, and here-strings for heredocs',
  // A new shell is slow to start, and gets only copies of the objects in variables.
  maxCommands: Infinity,
  launch: (program, keeperToken) =>
    // Told by the path, since a container on Windows has a Unix terminal.
    program.startsWith('/')
      ? { program: '/bin/sh', args: ['keeper', keeperToken, program, ...OPTIONS], files: { ...files, keeper } }
      : { program, args: OPTIONS, files },
  requestFiles: ({ command: text, cwd, input }, _directory, token) => ({
    request: Buffer.concat([Buffer.from(`${token}\0${cwd}\0${input.from}\0`), text]),
    ...(input.from === 'text' && { input: Buffer.from(input.text) }),
  }),
  parseSnapshot,
  restoreCommand,
};
