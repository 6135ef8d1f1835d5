import * as vscode from 'vscode';
import { messageOf } from '../../common/errors';
import { findAddresses } from '../documents/addresses';
import type { Terminals } from './terminals';

export function registerTerminalLinks(terminals: Terminals): vscode.Disposable {
  const provider: vscode.TerminalLinkProvider<vscode.TerminalLink & { uri: vscode.Uri }> = {
    provideTerminalLinks: ({ terminal, line }) =>
      terminals.owns(terminal) ? findAddresses(line).map((link) => ({ ...link, tooltip: 'Open transcript' })) : [],
    async handleTerminalLink({ uri }) {
      try {
        await vscode.window.showTextDocument(uri, { preview: false });
      } catch (error) {
        void vscode.window.showErrorMessage(messageOf(error));
      }
    },
  };
  return vscode.window.registerTerminalLinkProvider(provider);
}
