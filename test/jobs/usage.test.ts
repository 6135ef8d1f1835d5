// What jobs use of memory and CPU.
import { expect, onTestFinished, test, vi } from 'vitest';
import { portLookDelayMs } from '../../src/jobs/controls';
import { UsageMeter } from '../../src/jobs/usage';
import { posixSystem } from '../../src/process/posix/posixSystem';
import { startJobs } from '../support/jobs';
import { SOON } from '../support/processes';

const holding = (megabytes: number, then = '') =>
  `python3 -c 'import os, time; held = b"x" * (${megabytes} << 20); ${then}print("full"); time.sleep(600)'`;

test.each([
  ['on the machine', {}],
  ['in a sandbox', { settings: { sandbox: { kind: 'bubblewrap' as const } } }],
  ['by ps', { system: posixSystem }],
])("exec_list shows a job's memory and CPU %s", async (_, options) => {
  const { exec, call } = await startJobs(options);
  await exec(holding(60), { until: '^full' });
  const [, megabytes] = /, (\d+) MB, CPU \d+%, pid/.exec(await call('exec_list', {})) ?? [];
  expect(Number(megabytes)).toBeGreaterThanOrEqual(60);
  expect(Number(megabytes)).toBeLessThan(90);
});

test('memory that forked workers share counts once', async () => {
  const { exec, details } = await startJobs();
  const { job } = await exec(holding(60, '[os.fork() or time.sleep(600) for _ in range(3)]; '), { until: '^full' });
  expect((await details(job!)).usage!.memoryMB).toSatisfy((megabytes: number) => megabytes >= 60 && megabytes < 90);
});

test('a command is the first choice of the kernel when memory runs out, and its keeper is not', async () => {
  const { exec } = await startJobs();
  const { output } = await exec(
    `cat /proc/self/oom_score_adj /proc/$PPID/oom_score_adj /proc/${process.pid}/oom_score_adj`,
  );
  const [command, keeper, engine] = output.split('\n');
  expect([command, keeper]).toEqual(['1000', engine]);
});

function meterWithClock() {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const meter = new UsageMeter(1);
  /** A second later: the shell's own and reaped time, and a child's. */
  const look = ([cpuMs, reapedCpuMs]: number[], childMs?: number, leftSilentMs = 0) => {
    now += 1000;
    const child = childMs === undefined ? [] : [{ pid: 2, started: '2', name: 'child', cpuMs: childMs }];
    return meter.add([{ pid: 1, started: '1', name: 'bash', cpuMs, reapedCpuMs }, ...child], 0, leftSilentMs)
      .cpuPercent;
  };
  return { meter, look };
}

test("CPU leaves out the shell's earlier commands, and counts children that came and went", () => {
  const { look } = meterWithClock();
  expect([look([9000, 9000], 300), look([9000, 9000], 1300), look([9000, 10_800]), look([9000, 10_800])]).toEqual([
    30, 100, 50, 0,
  ]);
});

test('a job that neither prints nor computes is looked at once a minute, until it does either', () => {
  const { meter, look } = meterWithClock();
  const delayAfter = (childMs: number, quietMs = 4000) => {
    look([0, 0], childMs);
    return portLookDelayMs(10_000, quietMs, meter.asleepMs);
  };
  expect([delayAfter(50), delayAfter(50), delayAfter(50)]).toEqual([8000, 8000, 60_000]);
  expect([delayAfter(50, 0), delayAfter(50), delayAfter(60)]).toEqual([2000, 60_000, 8000]);
});

test('figures that hardly move stand for half a minute, so that rows are not redrawn at every look', () => {
  const { look } = meterWithClock();
  expect([100, 220, 300, 500].map((childMs) => look([0, 0], childMs))).toEqual([10, 10, 10, 20]);
  const later = Array.from({ length: 31 }, (_, second) => look([0, 0], 500 + 180 * (second + 1)));
  expect(later).toEqual([...Array(30).fill(20), 18]);
});

test('a child spins once it has computed in silence for a while after its command', () => {
  const { meter, look } = meterWithClock();
  const spins = (childMs: number, leftSilentMs: number) => (look([0, 0], childMs, leftSilentMs), meter.spinning?.name);
  const seen = [
    spins(1000, 0),
    spins(2000, 0),
    spins(3000, 1000),
    spins(4000, 2000),
    spins(4000, 3000),
    spins(5000, 10),
  ];
  expect(seen).toEqual([undefined, undefined, undefined, 'child', undefined, undefined]);
});

test('a child that was left spinning is noted once', { tags: 'full' }, async () => {
  const { exec, call } = await startJobs();
  const { job } = await exec('python3 -c "while 1: pass" &');
  const note = new RegExp(`job ${job} left python3 \\(pid \\d+\\) spinning, with CPU \\d+%`);
  await expect.poll(() => call('exec_list', {}), { ...SOON, timeout: 90_000, interval: 300 }).toMatch(note);
  expect((await exec('true')).notes).toEqual([]);
});
