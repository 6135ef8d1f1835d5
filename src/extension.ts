import path from 'node:path';
import { chosenStateRoot } from './common/stateDirectory';
import { EngineClient } from './daemon/client/engineClient';
import { type EditorContext, startEditor } from './vscode/editor';

let shutDown: (() => void) | undefined;

export function activate(context: EditorContext): void {
  const engineScript = path.join(__dirname, 'engine.js');
  const engine = new EngineClient({ engineScript, kind: 'editor', stateRoot: chosenStateRoot() });
  const editor = startEditor(engine, context);
  shutDown = () => {
    // First, so that calls in flight count as left behind, which keeps their commands running.
    engine.dispose();
    editor.dispose();
  };
}

export function deactivate(): void {
  shutDown?.();
}
