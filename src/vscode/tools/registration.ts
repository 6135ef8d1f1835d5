import * as vscode from 'vscode';
import { Refusal } from '../../common/errors';
import { execTool, tools } from '../../tools';
import type { Tool } from '../../tools/tool';
import type { Connection } from '../connection';
import { asksBeforeRunning } from '../settings';
import { withSignal } from '../waiting';
import type { Callers } from './callers';
import { callTool, requireFolder } from './callTool';
import { confirmationText, confirmationTitle, progressText } from './confirmation';
import { splitIntoParts } from './resultParts';

export function registerTools(connection: Connection, callers: Callers): vscode.Disposable {
  const register = (tool: Tool): vscode.Disposable =>
    vscode.lm.registerTool<unknown>(tool.name, {
      prepareInvocation: (options) => (tool === execTool ? prepareExec(options) : { invocationMessage: tool.title }),
      async invoke({ input, toolInvocationToken }, cancellation) {
        const caller = callers.of(toolInvocationToken);
        const text = await withSignal(cancellation, (signal) => callTool(connection, { tool, input, caller, signal }));
        return new vscode.LanguageModelToolResult(
          splitIntoParts(text).map((part) => new vscode.LanguageModelTextPart(part)),
        );
      },
    });
  return vscode.Disposable.from(...tools.map(register));
}

function prepareExec(
  options: vscode.LanguageModelToolInvocationPrepareOptions<unknown>,
): vscode.PreparedToolInvocation {
  try {
    const folder = requireFolder();
    const request = execTool.parse(options.input);
    // Not in the stable API, so its absence proves nothing.
    const place = 'chatSessionResource' in options && options.chatSessionResource ? 'chat' : 'unknown';
    return {
      invocationMessage: new vscode.MarkdownString(progressText(request)),
      confirmationMessages: asksBeforeRunning()
        ? {
            title: confirmationTitle(request),
            message: new vscode.MarkdownString(confirmationText(request, folder, place)),
          }
        : undefined,
    };
  } catch (error) {
    // The call itself meets the same refusal and runs nothing, so there is nothing to ask.
    if (error instanceof Refusal) return { invocationMessage: execTool.title };
    throw error;
  }
}
