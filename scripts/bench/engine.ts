import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JobResult } from '../../src/api/results';
import { DEFAULT_SETTINGS } from '../../src/api/settings';
import { EngineClient } from '../../src/daemon/client/engineClient';
import { identify } from '../../src/process/linux/tree';
import { MAX_WAIT_MS } from '../../src/tools/fields';

/** What every call has, beside its own fields. */
export const call = { caller: { id: 'bench', label: 'Benchmark' }, waitMs: MAX_WAIT_MS, maxChars: 8000 };

export interface Bench {
  engine: EngineClient;
  workspace: string;
  /** A command that fails throws. */
  exec: (command: string) => Promise<JobResult>;
  /** The engine's, by the system's own high-water mark, which sampling could miss. */
  peakBytes: () => number;
  /** The engine's, with that of the children it has waited for. */
  cpuMs: () => number;
}

/** A new engine in its own process, with the default settings, reached through its socket. */
export async function withEngine<T>(use: (bench: Bench) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(path.join(tmpdir(), 'agent-exec-bench-'));
  const workspace = path.join(scratch, 'workspace');
  mkdirSync(path.join(workspace, 'src'), { recursive: true });
  // run.mjs builds it beside the row.
  const engineScript = path.join(__dirname, 'engine.js');
  const engine = new EngineClient({ engineScript, kind: 'editor', stateRoot: path.join(scratch, 'state') });
  const proc = (file: string) => readFileSync(`/proc/${engine.engineProcess!.pid}/${file}`, 'latin1');
  try {
    await engine.configure({ folders: [workspace], environment: process.env, settings: DEFAULT_SETTINGS });
    return await use({
      engine,
      workspace,
      async exec(command) {
        const result = await engine.exec({ ...call, command });
        assert.ok(result.state.kind === 'exited' && result.state.code === 0, `${command}: ${result.output}`);
        return result;
      },
      peakBytes: () => Number(/^VmHWM:\s*(\d+)/m.exec(proc('status'))![1]) * 1024,
      cpuMs() {
        // The scheduler counts each thread's nanoseconds, where `stat` has ticks of 10 ms.
        const threads = readdirSync(`/proc/${engine.engineProcess!.pid}/task`);
        const ownMs = threads.map((thread) => parseInt(proc(`task/${thread}/schedstat`)) / 1e6);
        const childTicks = proc('stat').split(') ')[1].split(' ').slice(13, 15);
        return [...ownMs, ...childTicks.map((ticks) => Number(ticks) * 10)].reduce((sum, ms) => sum + ms);
      },
    });
  } finally {
    const pid = engine.engineProcess?.pid;
    engine.dispose();
    if (pid) process.kill(pid, 'SIGTERM');
    while (pid && identify(pid)) await sleep(10);
    rmSync(scratch, { recursive: true, force: true });
  }
}
