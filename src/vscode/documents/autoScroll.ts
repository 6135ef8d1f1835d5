import * as vscode from 'vscode';
import { DOCUMENT_SCHEME } from '../../common/documentName';

/** Keeps a growing transcript's end in view, until the person scrolls away from it. */
export function registerAutoScroll(): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
    if (document.uri.scheme !== DOCUMENT_SCHEME) return;
    const last = document.lineCount - 1;
    const added = contentChanges.reduce(
      (sum, { text, range }) => sum + text.split('\n').length - 1 - (range.end.line - range.start.line),
      0,
    );
    for (const editor of vscode.window.visibleTextEditors) {
      const lastInView = editor.visibleRanges.at(-1)?.end.line ?? -1;
      if (editor.document === document && lastInView >= last - added) {
        editor.revealRange(new vscode.Range(last, 0, last, 0));
      }
    }
  });
}
