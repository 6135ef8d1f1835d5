import * as vscode from 'vscode';
import { PERSON } from '../api/requests';
import type { JobResult } from '../api/results';
import { messageOf } from '../common/errors';
import { when } from '../common/events';
import { oneLine } from '../common/format';
import { describeState, isLive, type JobState } from '../common/jobState';
import { execTool } from '../tools';
import { renderResult } from '../tools/render';
import type { Connection } from './connection';
import type { JobList } from './jobList';
import type { Log } from './log';
import { wordedForPerson } from './refusalText';
import { visible, withoutLinks } from './safeText';
import { requireFolder } from './tools/callTool';
import { withSignal } from './waiting';

const RESULT_SCHEME = 'agent-exec-result';

/** Tells tabs apart without crowding them. */
const TAB_COMMAND_CHARS = 40;

/** `agentExec.run`: the person calls `exec`, and reads what a model would, in a tab that follows the job's state. */
export function registerRunCommand(connection: Connection, jobs: JobList, log: Log): vscode.Disposable {
  const tabs = new Map<string, { text: string; closed: AbortController }>();
  const changes = new vscode.EventEmitter<vscode.Uri>();
  let runs = 0;

  async function run(argument?: unknown): Promise<string | undefined> {
    requireFolder();
    const given = argument ?? (await askForCommand());
    if (given === undefined) return undefined;
    // Interactive, so that the person can answer what it asks.
    const request = execTool.parse(typeof given === 'string' ? { command: given, interactive: true } : given);
    const engine = await connection.engine();
    const title = `Running ${visible(oneLine(request.command, TAB_COMMAND_CHARS))}`;
    const result = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true },
      (_progress, cancellation) =>
        withSignal(cancellation, (signal) => engine.exec({ ...request, caller: PERSON }, signal)),
    );
    const name = visible(oneLine(request.command, TAB_COMMAND_CHARS)).replace(/[/\\]/g, '∕');
    const uri = vscode.Uri.from({ scheme: RESULT_SCHEME, path: `/Result ${++runs}: ${name}.log` });
    const text = renderResult(result);
    const tab = { text, closed: new AbortController() };
    tabs.set(uri.toString(), tab);
    await vscode.window.showTextDocument(uri, { preview: true, preserveFocus: true });
    const show = (next: string): void => {
      tab.text = next;
      changes.fire(uri);
    };
    follow(result, request.maxChars, show, tab.closed.signal).catch((error: unknown) =>
      show(`${tab.text}\n\n[No longer following the job: ${messageOf(error)}]`),
    );
    return text;
  }

  /** Reads the job again at each change of its state. Reading it on a timer would count as attending to it. */
  async function follow(
    { job, state: first }: JobResult,
    maxChars: number,
    show: (text: string) => void,
    closed: AbortSignal,
  ): Promise<void> {
    const wordsOf = (state: JobState): string => describeState(state).join();
    // The list is a moment behind the result, so it is compared with itself.
    let listed = '';
    const listedNow = (): string => wordsOf(jobs.get(job)?.state ?? first);
    let hasShownTerminal = false;
    for (let state = first; isLive(state);) {
      if (state.kind === 'waiting' && !hasShownTerminal) {
        hasShownTerminal = true;
        await vscode.commands.executeCommand('agentExec.showTerminal', job);
      }
      await when(() => listedNow() !== listed, [jobs.onDidChange], closed);
      if (closed.aborted) return;
      listed = listedNow();
      const result = await (await connection.engine()).read({ job, maxChars, caller: PERSON });
      show(renderResult(result));
      ({ state } = result);
    }
  }

  return vscode.Disposable.from(
    changes,
    vscode.commands.registerCommand('agentExec.run', (argument?: unknown) =>
      wordedForPerson(() => log.call(execTool.name, () => run(argument))),
    ),
    vscode.workspace.registerTextDocumentContentProvider(RESULT_SCHEME, {
      onDidChange: changes.event,
      provideTextDocumentContent: (uri) => tabs.get(uri.toString())?.text ?? 'This result is no longer kept.',
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      tabs.get(uri.toString())?.closed.abort();
      tabs.delete(uri.toString());
    }),
  );
}

function askForCommand(): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: 'Agent Exec: Run Command',
    prompt: 'It runs in a shell of your own, and you see the result as a model would.',
    placeHolder: 'npm test',
    // The walkthrough takes the focus back after one of its buttons is pressed.
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() === '' ? 'Type a command.' : undefined),
  });
}
