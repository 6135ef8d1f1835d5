// Runs inside the extension host and does there what the harness asks over its socket.
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import * as vscode from 'vscode';
import { createMessageConnection, ResponseError, type CancellationToken } from 'vscode-jsonrpc/node';
import { chatToken, endChat, openChat, registerChats } from './chats';

export interface ToolCall {
  name: string;
  input: object;
  chat?: number;
}

export interface ToolOutcome {
  /** The text parts, joined. */
  text: string;
  parts: string[];
  /** How long `vscode.lm.invokeTool` took, without the harness's socket. */
  elapsedMs: number;
}

async function callTool({ name, input, chat }: ToolCall, cancellation: CancellationToken): Promise<ToolOutcome> {
  const toolInvocationToken = chat === undefined ? undefined : chatToken(chat);
  // The editor recognises only its own kind of token.
  const source = new vscode.CancellationTokenSource();
  if (cancellation.isCancellationRequested) source.cancel();
  cancellation.onCancellationRequested(() => source.cancel());
  const start = performance.now();
  const { content } = await vscode.lm.invokeTool(name, { input, toolInvocationToken }, source.token);
  const elapsedMs = performance.now() - start;
  const parts = content.filter((part) => part instanceof vscode.LanguageModelTextPart).map((part) => part.value);
  return { text: parts.join(''), parts, elapsedMs };
}

async function evaluate({ source, arg }: { source: string; arg: unknown }): Promise<{ value: unknown }> {
  // The names that vitest and esbuild write into a function's source.
  const shims = {
    require,
    __name: (value: unknown) => value,
    __vite_ssr_dynamic_import__: async (id: string) => module.require(id),
  };
  const callback = new Function(...Object.keys(shims), `return (${source});`)(...Object.values(shims));
  // Wrapped, because JSON-RPC turns a bare undefined into null.
  return { value: await callback(vscode, arg) };
}

const methods = {
  callTool,
  evaluate,
  openChat: ({ prompt }: { prompt: string }) => openChat(prompt),
  endChat: ({ chat }: { chat: number }) => endChat(chat),
};

export type AgentMethods = typeof methods;

export function activate(context: vscode.ExtensionContext): void {
  const socket = connect(readFileSync(context.asAbsolutePath('socket-path'), 'utf8'));
  const connection = createMessageConnection(socket, socket);
  connection.onRequest(async (method, params, cancellation) => {
    try {
      return await methods[method as keyof AgentMethods](params as never, cancellation);
    } catch (error) {
      // Anything but a ResponseError would have its message reworded.
      throw new ResponseError(1, error instanceof Error ? error.message : String(error));
    }
  });
  context.subscriptions.push(
    registerChats(),
    vscode.lm.registerTool('do_nothing', {
      invoke: () => new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart('')]),
    }),
  );
  connection.listen();
}
