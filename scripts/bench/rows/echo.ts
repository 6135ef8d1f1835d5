import assert from 'node:assert/strict';
import { execa } from 'execa';
import { type Comparison, medianTimes } from '../comparison';
import { withEngine } from '../engine';

const COMMAND = 'echo hello';
const ROUNDS = 300;

export async function measure(): Promise<Comparison[]> {
  const [engine, spawn] = await withEngine((exec) =>
    medianTimes(ROUNDS, [
      async () => assert.equal((await exec(COMMAND)).output, 'hello'),
      // Where its input is a socket, bash takes itself for a remote shell and reads ~/.bashrc.
      async () => assert.equal((await execa('bash', ['-c', COMMAND], { stdin: 'ignore' })).stdout, 'hello'),
    ]),
  );
  return [
    {
      work: { name: 'warm echo through the engine', value: engine },
      reference: { name: 'bash -c with execa', value: spawn },
      unit: 'ms',
      goal: 'no slower',
      met: engine <= spawn,
    },
  ];
}
