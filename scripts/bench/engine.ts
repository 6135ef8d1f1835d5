import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { LocalEngine } from '../../src/engine/localEngine';
import type { JobResult } from '../../src/engine/results';
import { DEFAULT_SETTINGS } from '../../src/engine/settings';
import { MAX_WAIT_MS } from '../../src/tools/fields';

export const caller = { id: 'bench', label: 'Benchmark' };

/** Gives `use` a way to run commands on a new engine with the default settings. A command that fails throws. */
export async function withEngine<T>(
  use: (exec: (command: string) => Promise<JobResult>, engine: LocalEngine) => Promise<T>,
): Promise<T> {
  const scratch = mkdtempSync(path.join(tmpdir(), 'agent-exec-bench-'));
  const workspace = path.join(scratch, 'workspace');
  mkdirSync(path.join(workspace, 'src'), { recursive: true });
  const engine = new LocalEngine({ stateRoot: path.join(scratch, 'state') });
  try {
    await engine.configure({ folders: [workspace], environment: process.env, settings: DEFAULT_SETTINGS });
    return await use(async (command) => {
      const result = await engine.exec({ caller, command, waitMs: MAX_WAIT_MS, maxChars: 8000 });
      if (result.state.kind === 'exited' && result.state.code === 0) return result;
      throw new Error(`${command} gave ${JSON.stringify(result)}`);
    }, engine);
  } finally {
    await engine.dispose();
    rmSync(scratch, { recursive: true, force: true });
  }
}
