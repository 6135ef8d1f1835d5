import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_SETTINGS } from '../../../src/api/settings';
import { FIXED_SIZE } from '../../../src/common/terminalSize';
import { EngineClient } from '../../../src/daemon/client/engineClient';
import { identify } from '../../../src/process/linux/tree';
import { JobStore } from '../../../src/transcript/store/jobStore';
import { Transcript } from '../../../src/transcript/transcript';
import { type Comparison, median, timed } from '../comparison';
import { call } from '../engine';
import { passTurn } from '../turns';

const ROUNDS = 5;

function storeJobs(workspace: string, stateDirectory: string, count: number): void {
  const store = new JobStore({ workspace, stateDirectory, settings: () => DEFAULT_SETTINGS.transcripts });
  const shared = { caller: call.caller, engine: 'earlier', command: 'make', cwd: workspace, reported: true };
  for (let number = 1; number <= count; number++) {
    const transcript = new Transcript({ size: FIXED_SIZE, maxBytes: 2 ** 20, folder: store.folder(number) });
    transcript.write(Buffer.from(`job ${number}\r\n`));
    transcript.finish();
    transcript.persist();
    transcript.dispose();
    const times = { startedAt: Date.now(), endedAt: Date.now() };
    const state = { kind: 'exited', code: 0 } as const;
    store.saveRecord({ ...shared, ...times, number, state, interactive: false, background: false });
  }
}

/** From SIGTERM until the engine is gone, straight after a job's end, when the stored jobs are being pruned. */
async function shutDown(workspace: string, stateRoot: string, count: number): Promise<number> {
  const engine = new EngineClient({ engineScript: path.join(__dirname, 'engine.js'), kind: 'editor', stateRoot });
  let elapsed: number;
  try {
    await engine.configure({ folders: [workspace], environment: process.env, settings: DEFAULT_SETTINGS });
    assert.equal((await engine.read({ ...call, job: count })).output, `job ${count}`);
    await engine.exec({ ...call, command: 'seq 8000' });
  } finally {
    const pid = engine.engineProcess?.pid;
    engine.dispose();
    elapsed = await timed(async () => {
      if (pid) process.kill(pid, 'SIGTERM');
      while (pid && identify(pid)) await sleep(1);
    });
  }
  return elapsed;
}

async function medianWith(count: number): Promise<number> {
  const scratch = mkdtempSync(path.join(tmpdir(), 'agent-exec-bench-'));
  try {
    const workspace = path.join(scratch, 'workspace');
    mkdirSync(workspace);
    writeFileSync(path.join(workspace, 'README'), '');
    storeJobs(workspace, path.join(scratch, 'earlier'), count);
    const times = [];
    while (times.length < ROUNDS) {
      await passTurn();
      times.push(await shutDown(workspace, path.join(scratch, 'state'), count));
    }
    return median(times);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

export async function measure(): Promise<Comparison[]> {
  const [work, reference] = [await medianWith(2000), await medianWith(20)];
  return [
    {
      work: { name: 'shutdown with 2,000 stored jobs', value: work },
      reference: { name: 'with 20', value: reference },
      unit: 'ms',
      goal: 'within 2 times',
      met: work <= reference * 2,
    },
  ];
}
