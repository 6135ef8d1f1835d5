import * as vscode from 'vscode';
import { outlookOf } from '../../engine/outlook';
import { CONTEXT_KEYS } from '../../tools/outlookText';
import { onDidChangeConfiguration, readConfiguration } from '../settings';

/** Picks the instructions that tell a chat its shell and system. The editor's own `isMac` is wrong in a remote window. */
export function registerOutlookKeys(): vscode.Disposable {
  const update = (): void => {
    const { shell, system } = outlookOf(readConfiguration());
    void vscode.commands.executeCommand('setContext', CONTEXT_KEYS.shell, shell);
    void vscode.commands.executeCommand('setContext', CONTEXT_KEYS.system, system);
  };
  update();
  return onDidChangeConfiguration(update);
}
