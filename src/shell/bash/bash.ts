import type { Dialect } from '../dialect';
import keeper from '../keeper.sh?raw';
import driver from './driver.bash?raw';
import { parseSnapshot, restoreCommand } from './snapshot';
import step from './step.bash?raw';
import traps from './traps.bash?raw';

/** More steps take longer to parse when a shell starts, and fewer mean more shells. */
const STEPS = 100;

const oneStep = step.replace(/^#.*\n/gm, '').replaceAll('\n', ' ');

export const bash: Dialect = {
  name: 'bash',
  maxCommands: STEPS,
  launch: (program, keeperToken) => ({
    program,
    // The script is called `bash`, since its name starts each of the shell's error messages.
    // With -m it keeps its own hold on the terminal, so job control works while its errors are redirected.
    args: ['keeper', keeperToken, program, '-m', 'bash'],
    files: { keeper, driver: driver + traps, scratch: '', bash: `. ./driver; ${oneStep.repeat(STEPS)}\n` },
  }),
  requestFiles({ command, cwd, input }, directory, token) {
    const inputPath = { nothing: '/dev/null', terminal: '/dev/stdin', text: `${directory}/input` }[input.from];
    const request = Buffer.concat([Buffer.from(`${token}\0${cwd}\0${inputPath}\0`), command, Buffer.from('\0')]);
    return { request, ...(input.from === 'text' && { input: Buffer.from(input.text) }) };
  },
  parseSnapshot,
  restoreCommand,
};
