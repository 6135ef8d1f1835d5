import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { EngineConnection } from '../api/client';
import { messageOf } from '../common/errors';
import { chosenStateRoot } from '../common/stateDirectory';
import { type Host, hostNamed, HOSTS } from '../tools/hosts/hosts';
import { setUp } from '../tools/hosts/setup';
import { json, mcpServers } from '../tools/hosts/setupFormats';
import type { Connection } from './connection';
import { type Installation, launcherPath, serverEntry, writeLauncher } from './mcpLauncher';
import { withoutLinks } from './safeText';
import { workspaceFolders } from './settings';

export type McpContext = Pick<vscode.ExtensionContext, 'globalStorageUri' | 'extensionPath'>;

/** `agentExec.copyMcpConfig`. The server is not registered with the editor, whose agents have the tools already. */
export function registerMcpConfig(
  connection: Connection,
  engine: EngineConnection,
  context: McpContext,
): vscode.Disposable {
  const installation: Installation = {
    storage: context.globalStorageUri.fsPath,
    runtime: process.execPath,
    cli: path.join(context.extensionPath, 'dist', 'cli.js'),
    platform: process.platform,
    stateRoot: chosenStateRoot(),
  };
  refreshLauncher(installation);

  async function copyFor(host: Host, folder: string): Promise<string> {
    const sandboxProblem = (): Promise<string | undefined> => engine.sandboxProblem();
    const { configuration, advice } = await setUp(host, { server: serverEntry(installation), folder, sandboxProblem });
    await copy(configuration);
    // A notification would cut this short. The command does not wait, since a program may have called it.
    const options = { modal: true, detail: advice.join('\n\n') };
    void vscode.window.showInformationMessage(`Copied the configuration for ${host.title}${whichMachine()}.`, options);
    return configuration;
  }

  async function offerHosts(folder: string): Promise<void> {
    const hosts = HOSTS.map((host) => ({ label: host.title, description: host.tested ? '' : 'not run by us', host }));
    const another = { label: 'Another agent', description: 'the usual mcpServers JSON', host: undefined };
    const placeHolder = 'Copy the configuration for which agent?';
    const picked = await vscode.window.showQuickPick([...hosts, another], { placeHolder, ignoreFocusOut: true });
    if (picked?.host) await copyFor(picked.host, folder);
    else if (picked) {
      await copy(usualJson(installation, folder));
      void vscode.window.showInformationMessage(
        `Copied. Paste it into the MCP configuration of another agent${whichMachine()}. ` +
          "That agent's sandbox and plan mode do not cover these tools. Do not add it to VS Code, which has them already.",
      );
    }
  }

  // A program names a client, or gets the usual JSON without waiting for the person to choose.
  return vscode.commands.registerCommand('agentExec.copyMcpConfig', async (client?: unknown) => {
    const [folder] = workspaceFolders();
    if (folder === undefined) return askForFolder();
    writeLauncher(installation);
    // Any call starts the engine, which keeps this window's settings for the other agent.
    await (await connection.engine()).callers({});
    if (typeof client === 'string') return copyFor(hostNamed(client), folder);
    const text = usualJson(installation, folder);
    await copy(text);
    offerHosts(folder).catch((error: unknown) => vscode.window.showErrorMessage(withoutLinks(messageOf(error))));
    return text;
  });
}

function usualJson(installation: Installation, folder: string): string {
  return json(mcpServers(serverEntry(installation, folder)));
}

async function copy(text: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  // This completes a step of the walkthrough.
  await vscode.commands.executeCommand('setContext', 'agentExec.copiedMcpConfig', true);
}

function whichMachine(): string {
  return vscode.env.remoteName === undefined ? '' : ' on the machine that has this workspace';
}

function askForFolder(): void {
  const message = 'No folder is open, and commands run only inside one.';
  void vscode.window.showWarningMessage(message, 'Open Folder').then((pressed) => {
    if (pressed) void vscode.commands.executeCommand('vscode.openFolder');
  });
}

function refreshLauncher(installation: Installation): void {
  try {
    if (existsSync(launcherPath(installation))) writeLauncher(installation);
  } catch (error) {
    void vscode.window.showWarningMessage(`Agent Exec could not update its MCP launcher: ${messageOf(error)}`);
  }
}
