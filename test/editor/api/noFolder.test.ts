import { afterAll, beforeAll, expect, it } from 'vitest';
import { type Editor, launchEditor } from '../harness';

let editor: Editor;
beforeAll(async () => void (editor = await launchEditor({ folders: 0 })));
afterAll(() => editor?.close());

it('tells an agent that no folder is open, without asking the person first', async () => {
  await expect(editor.invokeTool('exec', { command: 'echo hello' })).rejects.toThrow('No folder is open');
});

it('tells the person too, before asking for a command', async () => {
  await expect(editor.executeCommand('agentExec.run')).rejects.toThrow('No folder is open');
});
