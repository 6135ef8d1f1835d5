// `exec` beside the editor's `run_in_terminal`, called from a real chat and timed inside the extension host.
// On a busy machine `run_in_terminal` can return no output. The run then says so, and counts its time.
import assert from 'node:assert/strict';
import { type Chat, type Editor, NO_OP_TOOL } from '../../../test/editor/harness';
import { endEngines } from '../../../test/editor/harness/engines';
import { waitUntil } from '../../../test/editor/harness/wait';
import {
  checkPeer,
  exec,
  launchInTurn,
  PEER,
  runInTerminal,
  type Runner,
  settle,
  timeEcho,
  watchStalls,
} from '../chatTools';
import { type Comparison, median, NEEDS_REFERENCE } from '../comparison';
import { passTurn } from '../turns';

/** Each costs two reloads of the window. */
const FIRST_ROUNDS = 3;
/** Less than a person takes to write a prompt and a model to answer it. */
const FIRST_PROMPT_MS = 2000;
/** The figure is a small difference between two noisy ones. Telling two builds apart takes more. */
const ECHO_CHATS = NEEDS_REFERENCE ? 3 : 12;
/** A chat takes longer over each call as it grows, which is the editor's time and no tool's. */
const ECHO_ROUNDS_PER_CHAT = 12;
const ECHO_ROUNDS_PER_TURN = 4;

/** 10 MB, in lines of 100 bytes. */
const LINES = 100_000;
const line = (number: number): string => String(number).padStart(99, '0');
const LINES_TEXT = Array.from({ length: LINES }, (_, index) => `${line(index + 1)}\n`).join('');
const PRINT = 'cat lines.txt';
const PRINT_ROUNDS = 7;
/** 200 MB, coloured. */
const FLOOD = `yes $'\\e[32mcompiled\\e[0m ${'.'.repeat(81)}' | head -n 2000000`;
/** The longest of anything varies much, so the middle one of several floods counts. */
const FLOOD_ROUNDS = NEEDS_REFERENCE ? 7 : 15;
const STALL_GOAL_MS = 50;

/** Otherwise the editor's tool would be timed with our clicks. The editor asks once whether this is meant. */
async function approveEverything(editor: Editor): Promise<void> {
  const call = runInTerminal(await editor.newChat(), 'true');
  await (await editor.confirmation()).press('Enable');
  await call;
}

/** In a new window with no terminal, whose workspace has had commands before and has no engine left from them. */
async function timeFirst(editor: Editor, run: Runner): Promise<number> {
  await editor.executeCommand('workbench.action.terminal.killAll');
  await editor.executeCommand('workbench.action.closePanel');
  await endEngines(editor.folders);
  await editor.reload();
  const chat = await editor.newChat();
  await chat.callTool(NO_OP_TOOL);
  await editor.page.waitForTimeout(FIRST_PROMPT_MS);
  await settle(editor);
  return timeEcho(chat, run);
}

async function firstCommand(editor: Editor): Promise<Comparison> {
  const ours: number[] = [];
  const theirs: number[] = [];
  await timeEcho(await editor.newChat(), exec);
  for (let round = 0; round < FIRST_ROUNDS; round++) {
    await passTurn();
    if (NEEDS_REFERENCE) theirs.push(await timeFirst(editor, runInTerminal));
    ours.push(await timeFirst(editor, exec));
  }
  return againstPeer("a window's first command", median(ours), median(theirs), 0.25);
}

/** For each round, the time of a tool that does nothing, of ours and of the editor's. */
async function echoesInChat(editor: Editor): Promise<number[][]> {
  const chat = await editor.newChat();
  const tasks = [
    async () => (await chat.callTool(NO_OP_TOOL)).elapsedMs,
    () => timeEcho(chat, exec),
    ...(NEEDS_REFERENCE ? [() => timeEcho(chat, runInTerminal)] : []),
  ];
  const rounds: number[][] = [];
  for (let round = 0; round <= ECHO_ROUNDS_PER_CHAT; round++) {
    if (round % ECHO_ROUNDS_PER_TURN === 1) await passTurn();
    const times: number[] = [];
    for (const task of tasks) {
      await settle(editor);
      times.push(await task());
    }
    // A chat's first call starts its shell.
    if (round > 0) rounds.push(times);
  }
  await chat.end();
  return rounds;
}

async function warmEcho(editor: Editor): Promise<Comparison> {
  const rounds: number[][] = [];
  for (let chat = 0; chat < ECHO_CHATS; chat++) rounds.push(...(await echoesInChat(editor)));
  const [nothing, ours, theirs] = [0, 1, 2].map((column) => median(rounds.map((times) => times[column] ?? 0)));
  return againstPeer(`warm echo, less ${nothing.toFixed(0)} ms for no work`, ours - nothing, theirs - nothing, 0.1);
}

/** A new chat whose terminal is on the screen. */
async function chatWithTerminal(editor: Editor): Promise<Chat> {
  await editor.executeCommand('workbench.action.terminal.killAll');
  const chat = await editor.newChat();
  await exec(chat, 'echo showing');
  await waitUntil('the terminal to show', async () => /^showing$/m.test(await editor.terminalText()));
  await settle(editor);
  return chat;
}

async function untilShown(editor: Editor, result: string): Promise<number> {
  const job = /^\[job (\d+) exit 0/.exec(result)?.[1];
  assert.ok(job, result);
  await waitUntil('its end to show', async () => (await editor.terminalText()).includes(`[job ${job} exit 0`));
  return Number(job);
}

/** Through the editor's documents, each of which names the next. */
async function keptText(editor: Editor, job: number, address = `agent-exec:/${job}/cat.log`): Promise<string> {
  const text = await editor.evaluate(
    async (api, uri) => (await api.workspace.openTextDocument(api.Uri.parse(uri))).getText(),
    address,
  );
  const footer = /\[Too large .* (agent-exec:\S+)\]$/.exec(text.slice(-200));
  return footer ? text.slice(0, -footer[0].length) + (await keptText(editor, job, footer[1])) : text;
}

async function tenMegabytes(editor: Editor): Promise<Comparison> {
  const chat = await chatWithTerminal(editor);
  const ours: number[] = [];
  for (let round = 0; round < PRINT_ROUNDS; round++) {
    await passTurn();
    const { text, elapsedMs } = await exec(chat, PRINT);
    const kept = await keptText(editor, await untilShown(editor, text));
    assert.ok(kept.trimEnd() === LINES_TEXT.trimEnd(), 'The transcript differs from what was printed.');
    ours.push(elapsedMs);
    await settle(editor);
  }
  return againstPeer('10 MB, every line kept', median(ours), NEEDS_REFERENCE ? await timePeerPrinting(chat) : 0, 0.05);
}

async function timePeerPrinting(chat: Chat): Promise<number> {
  await timeEcho(chat, runInTerminal);
  const { text, elapsedMs } = await runInTerminal(chat, PRINT);
  checkPeer(text, line(LINES));
  return elapsedMs;
}

async function stallsOfFlood(editor: Editor, chat: Chat): Promise<[flooded: number, atRest: number]> {
  await passTurn();
  const start = performance.now();
  const flooded = await watchStalls(editor, async () => {
    const { text } = await exec(chat, FLOOD);
    assert.match(text, /^\[2,000,000 lines/m);
    await untilShown(editor, text);
  });
  if (!NEEDS_REFERENCE) return [flooded, 0];
  const end = 2 * performance.now() - start;
  return [flooded, await watchStalls(editor, () => waitUntil('as long again', () => performance.now() > end))];
}

async function longestStall(editor: Editor): Promise<Comparison> {
  const chat = await chatWithTerminal(editor);
  await editor.executeCommand('agentExec.jobs.focus');
  const floods: number[][] = [];
  while (floods.length < FLOOD_ROUNDS) floods.push(await stallsOfFlood(editor, chat));
  const [flooded, atRest] = [0, 1].map((column) => median(floods.map((stalls) => stalls[column])));
  return {
    work: { name: "the extension host's longest stall, under 200 MB", value: flooded },
    reference: { name: 'at rest', value: atRest },
    unit: 'ms',
    goal: `under ${STALL_GOAL_MS} ms`,
    met: flooded < STALL_GOAL_MS,
  };
}

function againstPeer(name: string, ours: number, theirs: number, ratio: number): Comparison {
  return {
    work: { name, value: ours },
    reference: { name: PEER, value: theirs },
    unit: 'ms',
    goal: `${ratio} or less`,
    met: ours <= theirs * ratio,
  };
}

/** One editor for all, with the extension's default settings. */
export async function measure(): Promise<Comparison[]> {
  const editor = await launchInTurn({
    settings: { 'chat.tools.global.autoApprove': true },
    files: { 'lines.txt': LINES_TEXT },
  });
  try {
    await approveEverything(editor);
    const comparisons: Comparison[] = [];
    for (const row of [firstCommand, warmEcho, longestStall, tenMegabytes]) comparisons.push(await row(editor));
    return comparisons;
  } finally {
    await editor.close();
  }
}
