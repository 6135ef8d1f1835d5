// The engine's CPU time beside 64 jobs that print nothing, from 10 s to 40 s after the last one started.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Comparison, timed } from '../comparison';
import { call, withEngine } from '../engine';

const JOBS = 64;
/** The engine looks at a job less often the longer it is quiet, so a short pause gives the higher figure. */
const SETTLE_MS = 10_000;
/** V8 tidies its heap once, 20 to 30 s after the starts. A window that only sometimes held that would vary threefold. */
const WINDOW_MS = 30_000;

export function measure(): Promise<Comparison[]> {
  return withEngine(async ({ engine, cpuMs }) => {
    const request = { ...call, command: 'echo started; sleep 600', background: true, until: '^started' };
    for (let started = 0; started < JOBS; started++) assert.ok((await engine.exec(request)).ready);
    await sleep(SETTLE_MS);
    const before = cpuMs();
    const elapsed = await timed(() => sleep(WINDOW_MS));
    const used = cpuMs() - before;
    const { jobs } = await engine.list(call);
    assert.equal(jobs.filter(({ state }) => state.kind === 'running').length, JOBS);
    return [
      {
        work: { name: `the engine's CPU with ${JOBS} quiet jobs`, value: (used / elapsed) * 100 },
        reference: { name: 'a core', value: 100 },
        unit: '%',
        goal: 'under 1%',
        met: used < elapsed / 100,
      },
    ];
  });
}
