import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';

/** The `name` in media/agents/exec.agent.md. */
const AGENT = 'Exec';
const OPEN_CHAT = 'workbench.action.chat.open';

/** Longer suits a slow start. Shorter suits an editor that will never offer the agent, whose chat is empty meanwhile. */
const AGENT_LOAD_MS = 5000;
const LOOK_PAUSE_MS = 200;

/** `agentExec.openChat`: the chat, with the agent that has our tools and not the editor's terminal. */
export function registerOpenChat(): vscode.Disposable {
  return vscode.commands.registerCommand('agentExec.openChat', async () => {
    if (vscode.workspace.getConfiguration('chat').get('disableAIFeatures') === true) return explainChatIsOff();
    // The editor loads its agents with the chat, and gives each a command.
    await vscode.commands.executeCommand(OPEN_CHAT);
    // Where the editor offers no agent of an extension, naming the tool is the next best thing.
    const options = (await agentLoads()) ? { mode: AGENT } : { mode: 'agent', query: '#exec ', isPartialQuery: true };
    await vscode.commands.executeCommand(OPEN_CHAT, options);
  });
}

/** A window that has just opened is still reading its agents, and the editor has no event for the end of that. */
async function agentLoads(): Promise<boolean> {
  const deadline = Date.now() + AGENT_LOAD_MS;
  while (!(await vscode.commands.getCommands()).includes(OPEN_CHAT + AGENT)) {
    if (Date.now() > deadline) return false;
    await sleep(LOOK_PAUSE_MS);
  }
  return true;
}

function explainChatIsOff(): void {
  const message = 'The chat is turned off by the setting chat.disableAIFeatures.';
  void vscode.window.showWarningMessage(message, 'Open setting').then((pressed) => {
    if (pressed) void vscode.commands.executeCommand('workbench.action.openSettings', 'chat.disableAIFeatures');
  });
}
