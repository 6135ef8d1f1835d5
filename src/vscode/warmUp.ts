import { sandboxOf } from '../common/sandboxKinds';
import type { Connection } from './connection';
import { readSettings } from './settings';

/**
 * Where commands have run before, does ahead what a window's first command would wait for: starting the engine, loading
 * approval's grammar, and starting a shell. The window may run nothing, so no script or container is started for it.
 */
export async function warmUp(connection: Connection): Promise<void> {
  if (!connection.wasUsedHere()) return;
  try {
    const engine = await connection.engine();
    const { shell, sandbox } = readSettings();
    if (!shell.init.trim() && !sandboxOf(sandbox).hasImage) await engine.prepareSpareShell({});
    await engine.judge({ kind: 'command', command: 'ls -a . | wc -l' });
  } catch {
    // The first command meets the same failure, and has someone to tell.
  }
}
