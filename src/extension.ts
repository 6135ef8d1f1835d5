import { LocalEngine } from './engine/localEngine';
import { type EditorContext, startEditor } from './vscode/editor';

let shutDown: (() => Promise<void>) | undefined;

export function activate(context: EditorContext): void {
  const engine = new LocalEngine({});
  const editor = startEditor(engine, context);
  shutDown = async () => {
    editor.dispose();
    await engine.dispose();
  };
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}
