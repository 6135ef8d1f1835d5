import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { IntervalHistogram } from 'node:perf_hooks';
import { type Chat, type Editor, launchEditor, type LaunchOptions, type ToolOutcome } from '../../test/editor/harness';
import { passTurn, suspendBetweenTurns } from './turns';

/** The editor's own tool. */
export const PEER = 'run_in_terminal';

/** Longer than either tool takes to finish drawing a short command. A model takes far longer over its next call. */
const SETTLE_MS = 200;

/** An editor that stands still, with its engine and jobs, during another build's turns. */
export async function launchInTurn(options: LaunchOptions): Promise<Editor> {
  const editor = await launchEditor(options);
  suspendBetweenTurns(() => [editor.enginePid()]);
  await passTurn();
  return editor;
}

export type Runner = (chat: Chat, command: string) => Promise<ToolOutcome>;

export const exec: Runner = (chat, command) => chat.callTool('exec', { command, wait_ms: 120_000 });

export const runInTerminal: Runner = (chat, command) =>
  chat.callTool(PEER, { command, explanation: 'Benchmark', goal: 'Benchmark', isBackground: false, timeout: 0 });

export async function timeEcho(chat: Chat, run: Runner): Promise<number> {
  const word = randomUUID().slice(0, 8);
  const { text, elapsedMs } = await run(chat, `echo ${word}`);
  if (run === exec) assert.equal(text, `[exit 0]\n\n${word}`);
  else checkPeer(text, word);
  return elapsedMs;
}

/** The editor's tool wraps long lines. On a busy machine it can miss all output, which is told but ends no run. */
export function checkPeer(text: string, line: string): void {
  if (text.replace(/\s/g, '').includes(line)) return;
  assert.match(text, /Command produced no output/);
  console.error(`${PEER} ran a command but missed its output. Its time is counted all the same.`);
}

/** So that no call pays for drawing the one before. */
export async function settle({ page }: Editor): Promise<void> {
  await page.waitForTimeout(SETTLE_MS);
  await page.evaluate('new Promise((idle) => requestIdleCallback(idle, { timeout: 2000 }))');
}

/** The longest that the extension host's event loop was held up during `work`, in milliseconds. */
export async function watchStalls(editor: Editor, work: () => Promise<unknown>): Promise<number> {
  await editor.evaluate(() => {
    const stalls = process.getBuiltinModule('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
    Object.assign(globalThis, { stalls }).stalls.enable();
  });
  await work();
  return editor.evaluate(() => {
    const { stalls } = globalThis as unknown as { stalls: IntervalHistogram };
    stalls.disable();
    return stalls.max / 1e6;
  });
}
