import * as vscode from 'vscode';

/** The `name` in media/agents/exec.agent.md. */
const AGENT = 'Exec';
const OPEN_CHAT = 'workbench.action.chat.open';

/** `agentExec.openChat`: the chat, with the agent that has our tools and not the editor's terminal. */
export function registerOpenChat(): vscode.Disposable {
  return vscode.commands.registerCommand('agentExec.openChat', async () => {
    if (vscode.workspace.getConfiguration('chat').get('disableAIFeatures') === true) return explainChatIsOff();
    // The editor loads its agents with the chat, and gives each a command.
    await vscode.commands.executeCommand(OPEN_CHAT);
    const hasAgent = (await vscode.commands.getCommands()).includes(OPEN_CHAT + AGENT);
    // Older editors take no agent from an extension. Naming the tool is the next best thing.
    const options = hasAgent ? { mode: AGENT } : { mode: 'agent', query: '#exec ', isPartialQuery: true };
    await vscode.commands.executeCommand(OPEN_CHAT, options);
  });
}

function explainChatIsOff(): void {
  const message = 'The chat is turned off by the setting chat.disableAIFeatures.';
  void vscode.window.showWarningMessage(message, 'Open setting').then((pressed) => {
    if (pressed) void vscode.commands.executeCommand('workbench.action.openSettings', 'chat.disableAIFeatures');
  });
}
