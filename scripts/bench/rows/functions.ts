import assert from 'node:assert/strict';
import { type Comparison, timed } from '../comparison';
import { withEngine } from '../engine';
import { passTurn } from '../turns';

/** Enough to take in two replacements of the shell, each of which defines every function again. */
const COMMANDS = 200;

/** The mean time of a command that calls a function, straight after another, so that saving the state counts. */
function costWith(count: number): Promise<number> {
  const definitions = Array.from(
    { length: count },
    (_, index) => `task${index}() { local name=$1; if [ -n "$name" ]; then echo "${index} $name"; else return 1; fi; }`,
  );
  return withEngine(async ({ exec }) => {
    await exec(definitions.join('\n'));
    await exec('true');
    await passTurn();
    const totalMs = await timed(async () => {
      for (let run = 0; run < COMMANDS; run++) assert.equal((await exec(`task${run} kept`)).output, `${run} kept`);
    });
    return totalMs / COMMANDS;
  });
}

export async function measure(): Promise<Comparison[]> {
  const [few, many] = [await costWith(500), await costWith(5000)];
  return [
    {
      work: { name: 'a command with 5,000 functions defined', value: many },
      reference: { name: 'with 500', value: few },
      unit: 'ms',
      goal: '12 times or less',
      met: many <= few * 12,
    },
  ];
}
