// An `echo` in a chat, while `yes` floods a terminal that is on the screen.
import { waitUntil } from '../../../test/editor/harness/wait';
import { exec, launchInTurn, timeEcho } from '../chatTools';
import { type Comparison, median, NEEDS_REFERENCE } from '../comparison';
import { passTurn } from '../turns';

/** Telling two builds apart takes more, though a longer chat is slower to draw, at rest too. */
const ROUNDS = NEEDS_REFERENCE ? 15 : 60;
const ROUNDS_PER_TURN = 5;
const GOAL_RATIO = 5;

/** Short lines are what a terminal finds dearest. The flood has a terminal of its own, so that it stays on the screen. */
export async function measure(): Promise<Comparison[]> {
  const editor = await launchInTurn({ settings: { 'agentExec.approval.mode': 'never' } });
  try {
    const chat = await editor.newChat();
    const timeEchoes = async (): Promise<number> => {
      const times: number[] = [];
      for (let round = 0; round < ROUNDS; round++) {
        if (round % ROUNDS_PER_TURN === 0) await passTurn();
        times.push(await timeEcho(chat, exec));
      }
      return median(times);
    };
    await timeEchoes();
    const atRest = await timeEchoes();

    const started = await chat.invokeTool('exec', { command: 'yes', wait_ms: 0 });
    await editor.executeCommand('agentExec.showTerminal', /^\[job (\d+) /.exec(started)![1]);
    await waitUntil('the flood to show', async () => (await editor.terminalText()).includes('y\ny\ny'));
    const flooded = await timeEchoes();
    return [
      {
        work: { name: 'echo in a chat while yes floods the terminal', value: flooded },
        reference: { name: 'at rest', value: atRest },
        unit: 'ms',
        goal: `${GOAL_RATIO} or less`,
        met: flooded <= GOAL_RATIO * atRest,
      },
    ];
  } finally {
    await editor.close();
  }
}
