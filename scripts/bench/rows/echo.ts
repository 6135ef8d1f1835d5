import assert from 'node:assert/strict';
import { execa } from 'execa';
import { type Comparison, medianTimes } from '../comparison';
import { withEngine } from '../engine';

const COMMAND = 'echo hello';
const ROUNDS = 300;
const FUNCTIONS = 200;

const definitions = Array.from(
  { length: FUNCTIONS },
  (_, index) => `task${index}() { local name=$1; if [ -n "$name" ]; then echo "${index} $name"; else return 1; fi; }`,
);

export function measure(): Promise<Comparison[]> {
  return withEngine(async ({ exec }) => {
    const echo = async () => assert.equal((await exec(COMMAND)).output, 'hello');
    // Where its input is a socket, bash takes itself for a remote shell and reads ~/.bashrc.
    const spawn = async () => assert.equal((await execa('bash', ['-c', COMMAND], { stdin: 'ignore' })).stdout, 'hello');

    async function compare(name: string): Promise<Comparison[]> {
      // The second call waits for the shell to list its state after the first, which a model's turn would hide.
      const [first, second, reference] = await medianTimes(ROUNDS, [echo, echo, spawn]);
      const against = (work: string, value: number, goal: string, ratio: number): Comparison => ({
        work: { name: work, value },
        reference: { name: 'bash -c with execa', value: reference },
        unit: 'ms',
        goal,
        met: value <= reference * ratio,
      });
      return [
        against(name, first, 'a third or less', 1 / 3),
        against('the same, straight after another', second, 'no slower', 1),
      ];
    }

    const bare = await compare('warm echo through the socket');
    await exec(definitions.join('\n'));
    const loaded = await compare(`warm echo with ${FUNCTIONS} functions`);
    assert.equal((await exec(`task${FUNCTIONS - 1} kept`)).output, `${FUNCTIONS - 1} kept`);
    return [...bare, ...loaded];
  });
}
