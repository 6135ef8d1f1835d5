import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../common/errors';
import type { Connection } from './connection';
import { type Installation, launcherPath, serverEntry, writeLauncher } from './mcpLauncher';
import { requireFolder } from './tools/callTool';

export type McpContext = Pick<vscode.ExtensionContext, 'globalStorageUri' | 'extensionPath'>;

/** `agentExec.copyMcpConfig`. The server is not registered with the editor, whose agents have the tools already. */
export function registerMcpConfig(connection: Connection, context: McpContext): vscode.Disposable {
  const installation: Installation = {
    storage: context.globalStorageUri.fsPath,
    runtime: process.execPath,
    cli: path.join(context.extensionPath, 'dist', 'cli.js'),
    platform: process.platform,
  };
  refreshLauncher(installation);

  return vscode.commands.registerCommand('agentExec.copyMcpConfig', async () => {
    const folder = requireFolder();
    writeLauncher(installation);
    // Any call starts the engine, which keeps this window's settings for the other agent.
    await (await connection.engine()).callers({});
    const mcpServers = { 'agent-exec': serverEntry(installation, folder) };
    const text = JSON.stringify({ mcpServers }, undefined, 2);
    await vscode.env.clipboard.writeText(text);
    const where = vscode.env.remoteName === undefined ? '' : ' on the machine that has this workspace';
    void vscode.window.showInformationMessage(
      `Copied. Paste it into the MCP configuration of another agent${where}. ` +
        'Do not add it to VS Code, whose agents have these tools already.',
    );
    return text;
  });
}

function refreshLauncher(installation: Installation): void {
  try {
    if (existsSync(launcherPath(installation))) writeLauncher(installation);
  } catch (error) {
    void vscode.window.showWarningMessage(`Agent Exec could not update its MCP launcher: ${messageOf(error)}`);
  }
}
