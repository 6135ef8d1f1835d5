// It needs no editor, but takes the suffix for the built package and the tests' helpers that come with it.
import assert from 'node:assert/strict';
import { startCopilotRuntime } from '../../../test/agents/drivers/copilotRuntime';
import { ScriptedModel } from '../../../test/agents/model/scriptedModel';
import { type Comparison, median } from '../comparison';
import { MB, plain, UNTIL_COMPRESSED, writeLog } from '../output';
import { passTurn } from '../turns';

const SIZE = 10 * MB;
const ROUNDS = 7;
/** With `--against`, an earlier commit's driver may take a function that gives the session's options. */
const KEEPS_SHELL = Object.assign(async () => ({ excludedTools: [] }), { flags: ['--keep-shell'] });

export async function measure(): Promise<Comparison[]> {
  const model = await ScriptedModel.start();
  const agent = await startCopilotRuntime(model, KEEPS_SHELL);
  try {
    const { command } = writeLog(agent.workspace, plain, SIZE);
    await agent.prompt('Go on.');

    /** From the model's call to the request that brings its result. */
    async function timeCall(tool: string, expected: RegExp): Promise<number> {
      const id = await model.startCall(tool, { command, description: 'Print the log' });
      const start = performance.now();
      assert.match(await model.resultOf(id), expected);
      return model.askedAt - start;
    }

    const [ours, own]: number[][] = [[], []];
    for (let round = 0; round <= ROUNDS; round++) {
      await passTurn();
      ours.push(await timeCall('exec', /^\[job \d+ exit 0/));
      await model.call('exec', { command: UNTIL_COMPRESSED });
      own.push(await timeCall('bash', /exit code 0/));
    }
    await model.finish();
    await agent.idle();
    // The first round starts things on both sides.
    const [work, reference] = [ours, own].map((times) => median(times.slice(1)));
    return [
      {
        work: { name: `${SIZE / MB} MB through Copilot's runtime, over MCP`, value: work },
        reference: { name: 'its own bash tool', value: reference },
        unit: 'ms',
        goal: 'twice or less',
        met: work <= reference * 2,
      },
    ];
  } finally {
    await agent.close();
    model.close();
  }
}
