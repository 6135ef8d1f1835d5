import * as vscode from 'vscode';
import { DOCUMENT_SCHEME } from '../../common/documentName';

/** Keeps a growing transcript's end in view, until the person scrolls away from it. */
export function registerAutoScroll(): vscode.Disposable {
  // The top line of each editor that follows. In a slow window, more text can come before our own scroll is reported.
  const following = new WeakMap<vscode.TextEditor, number>();
  return vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
      const top = topLineOf(textEditor);
      if (top >= (following.get(textEditor) ?? Infinity)) following.set(textEditor, top);
      else following.delete(textEditor);
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document.uri.scheme !== DOCUMENT_SCHEME) return;
      const last = document.lineCount - 1;
      const added = contentChanges.reduce(
        (sum, { text, range }) => sum + text.split('\n').length - 1 - (range.end.line - range.start.line),
        0,
      );
      for (const editor of vscode.window.visibleTextEditors) {
        const lastInView = editor.visibleRanges.at(-1)?.end.line ?? -1;
        if (editor.document === document && (following.has(editor) || lastInView >= last - added)) {
          following.set(editor, topLineOf(editor));
          editor.revealRange(new vscode.Range(last, 0, last, 0));
        }
      }
    }),
  );
}

function topLineOf(editor: vscode.TextEditor): number {
  return editor.visibleRanges[0]?.start.line ?? 0;
}
