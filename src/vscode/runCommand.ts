import * as vscode from 'vscode';
import { execTool } from '../tools';
import type { Connection } from './connection';
import type { Log } from './log';
import { PERSON } from './tools/callers';
import { callTool, requireFolder } from './tools/callTool';
import { withSignal } from './waiting';

const RESULT_SCHEME = 'agent-exec-result';

/** `agentExec.run`: the person calls `exec`, and reads what a model would. */
export function registerRunCommand(connection: Connection, log: Log): vscode.Disposable {
  const results = new Map<string, string>();
  let runs = 0;

  async function run(argument?: unknown): Promise<string | undefined> {
    requireFolder();
    const given = argument ?? (await askForCommand());
    if (given === undefined) return undefined;
    const input = typeof given === 'string' ? { command: given } : given;
    const text = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: 'Running the command', cancellable: true },
      (_progress, cancellation) =>
        withSignal(cancellation, (signal) =>
          log.call(execTool.name, () => callTool(connection, { tool: execTool, input, caller: PERSON, signal })),
        ),
    );
    const uri = vscode.Uri.from({ scheme: RESULT_SCHEME, path: `/Result ${++runs}.log` });
    results.set(uri.toString(), text);
    await vscode.window.showTextDocument(uri, { preview: true, preserveFocus: true });
    return text;
  }

  return vscode.Disposable.from(
    vscode.commands.registerCommand('agentExec.run', run),
    vscode.workspace.registerTextDocumentContentProvider(RESULT_SCHEME, {
      provideTextDocumentContent: (uri) => results.get(uri.toString()) ?? 'This result is no longer kept.',
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => results.delete(uri.toString())),
  );
}

function askForCommand(): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: 'Agent Exec: Run Command',
    prompt: 'It runs in a shell of your own, and you see the result as a model would.',
    placeHolder: 'npm test',
    validateInput: (text) => (text.trim() === '' ? 'Type a command.' : undefined),
  });
}
