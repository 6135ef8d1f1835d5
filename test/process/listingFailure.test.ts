import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { bundle } from '../../scripts/bundle.mjs';
import { currentSystem } from '../../src/process/currentSystem';
import { ListingFailure } from '../../src/process/listingFailure';
import { scratchFolders, startEngine } from '../support/engine';
import { freePort, httpServer, startJobs } from '../support/jobs';
import { isRunning, pidIn, SOON } from '../support/processes';

describe('while processes cannot be listed', () => {
  async function startBlindable() {
    const system = currentSystem();
    const listing = { fails: true };
    const tree = (root, known) =>
      listing.fails ? Promise.reject(new ListingFailure('no ps')) : system.tree(root, known);
    return { listing, ...(await startEngine({ system: { ...system, tree }, settings: { shell: { init: 'A=1' } } })) };
  }

  test('a command keeps its status, and its result does not claim that it left nothing', async () => {
    const { exec } = await startBlindable();
    const { state, notes, output } = await exec('/bin/sh -c "echo $A; exit 3"');
    expect({ state, output }).toEqual({ state: 'exit 3', output: '1' });
    expect(notes.join()).toContain('processes could not be listed (no ps)');
  });

  test("a stop says that it could not check, and still ends the shell's process group", async () => {
    const { exec, ask, workspace } = await startBlindable();
    const { job } = await exec('nohup sleep 60 >/dev/null 2>&1 & echo $! >pid; wait', { wait_ms: 0 });
    const pid = await pidIn(path.join(workspace, 'pid'));
    expect((await ask('exec_stop', { job })).notes.join()).toMatch(/could not be listed.*may still run/);
    await vi.waitFor(() => expect(isRunning(pid)).toBe(false), SOON);
  });

  test('children that were seen are still waited for', async () => {
    const { exec, ask, listing } = await startBlindable();
    listing.fails = false;
    const { job } = await exec('sleep 60 &');
    listing.fails = true;
    expect((await ask('exec_wait', { job, wait_ms: 600 })).details).toContain('1 child running');
    listing.fails = false;
  });
});

describe('while ports cannot be listed', () => {
  const FAILURE = 'ports could not be listed (no lsof)';

  async function startBlindable() {
    const system = currentSystem();
    const listing = { fails: true, failures: 0 };
    const listeningPorts = (processes) =>
      listing.fails
        ? (listing.failures++, Promise.reject(new ListingFailure('no lsof')))
        : system.listeningPorts(processes);
    return { listing, ...(await startJobs({ system: { ...system, listeningPorts } })) };
  }

  test('a wait that runs out, the list and the opening of a port say so, until a look succeeds', async () => {
    const { exec, ask, call, engine, listing } = await startBlindable();
    const [port, other] = [await freePort(), await freePort()];
    const { job, state } = await exec(httpServer(port), { port });
    expect(state).toBe('ready');
    const missed = `port ${other} does not accept on loopback yet`;
    const waitNotes = async () => (await ask('exec_wait', { job, port: other, wait_ms: 0 })).notes;
    expect(await waitNotes()).toEqual([missed, `${FAILURE}, so this job's are not known`]);
    expect(await call('exec_list', {})).toContain(FAILURE);
    await expect(engine.openPort({ job: job!, port })).rejects.toThrow(FAILURE);

    listing.fails = false;
    expect(await waitNotes()).toEqual([missed, `this job listens on ${port}`]);
    expect(await call('exec_list', {})).not.toContain(FAILURE);
  });

  test("a port that another job may hold is not said to be a stranger's", async () => {
    const { exec } = await startBlindable();
    const port = await freePort();
    await exec(httpServer(port), { port });
    const taken = `port ${port} was already accepting before this command started`;
    const notes = [`${taken}; ${FAILURE}, so its holder is not known`];
    expect(await exec('sleep 600', { port })).toMatchObject({ state: 'running', notes });
    expect(await exec('true', { port })).toMatchObject({ state: 'exit 0', notes });
  });

  test('a GET to a port that was only seen earlier asks', async () => {
    const { exec, engine, caller, listing } = await startBlindable();
    listing.fails = false;
    const port = await freePort();
    await exec(httpServer(port), { port });
    const verdict = () => engine.judge({ kind: 'command', command: `curl http://127.0.0.1:${port}/`, caller });
    expect((await verdict()).kind).toBe('run');
    listing.fails = true;
    expect((await verdict()).kind).toBe('ask');
  });

  test('an unattended job is not taken to serve nothing', async () => {
    const { start, configure, details, reaches, listing } = await startBlindable();
    const job = await start('sleep 600');
    await configure({ jobs: { unattendedMinutes: 0.01 } });
    // The job's own looks come half a second apart, so this many show that it is overdue and has been reviewed.
    await expect.poll(() => listing.failures, SOON).toBeGreaterThan(30);
    expect(await details(job)).toMatchObject({ state: { kind: 'running' }, endsUnattendedAt: undefined });
    listing.fails = false;
    await reaches(job, 'timedOut');
  });
});

test('with no descriptor left, a system fails to list, and takes no process for ended', async () => {
  const outfile = path.join(scratchFolders().root, 'probe.js');
  const contents = `
    import { openSync } from 'node:fs';
    import { currentSystem } from './currentSystem';
    import { posixSystem } from './posix/posixSystem';
    const probes = [currentSystem(), posixSystem].map((system) => ({ system, known: system.identify(process.ppid) }));
    const { stdout } = process;
    try { for (;;) openSync('/dev/null', 'r'); } catch {}
    const outcome = (look) => look.then(() => 'answered', ({ message, found }) => [message.split(' (')[0], found.length]);
    Promise.all(probes.map(async ({ system, known }) => ({
      tree: await outcome(system.tree({ pid: 1, device: '', tag: 'A=b' }, [known])),
      orphans: await outcome(system.findOrphans({ tagName: 'A', terminals: [], known: [], justDied: true })),
      ports: await outcome(system.portsInUse()),
      living: (await system.living([known])).length,
      mayRun: system.mayRun(known),
    }))).then((answers) => stdout.write(JSON.stringify(answers)));`;
  await bundle({ stdin: { contents, resolveDir: path.join(import.meta.dirname, '../../src/process') }, outfile });
  const probe = spawnSync('sh', ['-c', 'ulimit -n 64; exec "$@"', 'sh', process.execPath, outfile], {
    encoding: 'utf8',
  });
  expect(probe.stderr).toBe('');
  const failed = (found: number) => ['processes could not be listed', found];
  const expected = { tree: failed(1), orphans: failed(0), ports: failed(0), living: 1, mayRun: true };
  expect(JSON.parse(probe.stdout)).toEqual([expected, expected]);
});
