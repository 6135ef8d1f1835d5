// Real chats: a participant keeps each request open, as an agent does while it calls tools.
import * as vscode from 'vscode';

const VENDOR = 'test-agent';

interface OpenRequest {
  token: vscode.ChatParticipantToolToken;
  end(): void;
}

const requests = new Map<number, OpenRequest>();
let onRequest: ((request: OpenRequest) => void) | undefined;
let lastId = 0;
let opening: Promise<unknown> = Promise.resolve();

/** The chat view sends no request without a model, though the participant never asks it anything. */
const scriptedModel: vscode.LanguageModelChatProvider = {
  provideLanguageModelChatInformation: () => [
    {
      id: 'scripted',
      name: 'Scripted',
      family: 'scripted',
      version: '1',
      maxInputTokens: 100_000,
      maxOutputTokens: 1_000,
      capabilities: { toolCalling: true },
    },
  ],
  provideLanguageModelChatResponse: async (_model, _messages, _options, progress) =>
    progress.report(new vscode.LanguageModelTextPart('Done.')),
  provideTokenCount: async () => 1,
};

export function registerChats(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.lm.registerLanguageModelChatProvider(VENDOR, scriptedModel),
    vscode.chat.createChatParticipant('test-agent.participant', (request) => {
      // For a test to read through `evaluate`.
      Object.assign(globalThis, { lastReferences: request.references.map(({ value }) => String(value)) });
      return new Promise<void>((end) => onRequest?.({ token: request.toolInvocationToken, end }));
    }),
  );
}

async function open(prompt: string): Promise<number> {
  await vscode.lm.selectChatModels({ vendor: VENDOR });
  await vscode.commands.executeCommand('workbench.action.chat.open');
  await vscode.commands.executeCommand('workbench.action.chat.newChat');
  const request = await new Promise<OpenRequest>((resolve, reject) => {
    onRequest = resolve;
    const options = { query: `@agent ${prompt}`, mode: 'agent', modelSelector: { vendor: VENDOR } };
    vscode.commands.executeCommand('workbench.action.chat.open', options).then(undefined, reject);
  });
  requests.set(++lastId, request);
  return lastId;
}

/** One at a time, since there is one chat view to type into. */
export function openChat(prompt: string): Promise<number> {
  const opened = opening.then(() => open(prompt));
  opening = opened.catch(() => undefined);
  return opened;
}

export function chatToken(id: number): vscode.ChatParticipantToolToken {
  const request = requests.get(id);
  if (!request) throw new Error(`Chat ${id} has ended, or its window was reloaded.`);
  return request.token;
}

export function endChat(id: number): void {
  requests.get(id)?.end();
  requests.delete(id);
}
