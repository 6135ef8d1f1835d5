// How the editor responds while 64 jobs each print 50 lines a second.
import assert from 'node:assert/strict';
import type { Editor } from '../../../test/editor/harness';
import { launchInTurn } from '../chatTools';
import { type Comparison, medianTimes } from '../comparison';

const JOBS = 64;
const ROUNDS = 100;

/** 50 lines a second, each a write of its own. */
const CHATTY = `python3 -Suc 'import time
while True: print(time.time(), "GET /api/items 200", "." * 40); time.sleep(0.02)'`;

/** Up to here, a response feels immediate. */
const GOAL_MS = 100;

const PROBES: Record<string, (editor: Editor) => Promise<unknown>> = {
  'a key, to the next frame': async ({ page }) => {
    await page.keyboard.press('x');
    await page.evaluate('new Promise(requestAnimationFrame)');
  },
  'extension host to window and back': (editor) => editor.executeCommand('setContext', 'bench', true),
  'exec of echo': async (editor) => assert.match(await editor.invokeTool('exec', { command: 'echo hi' }), /\nhi$/),
};

/** Each probe leaves the window some drawing to do, which in one fixed order would always fall on the same other. */
const ORDERS = ['012', '021', '102', '120', '201', '210'].map((order) => Array.from(order, Number));

async function probe(editor: Editor): Promise<number[]> {
  await editor.executeCommand('workbench.action.focusActiveEditorGroup');
  return medianTimes(
    ROUNDS,
    Object.values(PROBES).map((run) => () => run(editor)),
    ORDERS,
  );
}

/** With the jobs view open, and one job's channel following it. */
export async function measure(): Promise<Comparison[]> {
  const editor = await launchInTurn({ settings: { 'agentExec.approval.mode': 'never' } });
  try {
    await editor.executeCommand('agentExec.jobs.focus');
    await editor.executeCommand('workbench.action.files.newUntitledFile');
    const idle = await probe(editor);

    const start = () => editor.invokeTool('exec', { command: CHATTY, background: true, until: 'GET' });
    const [started] = await Promise.all(Array.from({ length: JOBS }, start));
    await editor.executeCommand('agentExec.showOutput', /^\[job (\d+) ready/.exec(started)![1]);
    const busy = await probe(editor);
    await editor.page.locator('.statusbar-item', { hasText: `${JOBS} jobs` }).waitFor();

    return Object.keys(PROBES).map((name, index) => ({
      work: { name: `${name}, with ${JOBS} chatty jobs`, value: busy[index] },
      reference: { name: 'with none', value: idle[index] },
      unit: 'ms',
      goal: `under ${GOAL_MS} ms`,
      met: busy[index] < GOAL_MS,
    }));
  } finally {
    await editor.close();
  }
}
