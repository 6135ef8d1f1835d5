import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseResult } from '../support/cases';
import { SOON } from '../support/processes';
import { installOnWindows, PATIENTLY, runNode, stillRunning, windowsPath } from './machine';

const { serve, folder, runProgram } = installOnWindows();

/** Prints the pid of a process that has no console, and whose parent ends at once. */
const DETACH = `node -p 'c = child_process.spawn(process.execPath, ["-e", "setTimeout(() => {}, 3e5)"], { detached: true, stdio: "ignore" }); c.unref(); c.pid + ""'`;

/** A server's prelude that makes the engine which it starts run `script` first. */
function inEngineFirst(script: string): string {
  const first = JSON.stringify(`${script}; require(process.argv[1])`);
  return `const { spawn } = child_process; child_process.spawn = (node, args, options) =>
    spawn(node, args.toSpliced(args.findIndex((arg) => arg.endsWith('engine.js')), 0, '-e', ${first}), options)`;
}

const expectGone = (pid: number) => vi.waitFor(async () => expect(await stillRunning([pid])).toEqual([]), SOON);

test('a detached child ends with a stop, and with an engine that is killed', async () => {
  const { run, call, close } = await serve();
  onTestFinished(close);
  const stopped = await run(DETACH);
  expect(stopped.details).toContain('1 child running');
  expect(await stillRunning([Number(stopped.output)])).toHaveLength(1);
  await call('exec_stop', { job: stopped.job }, PATIENTLY);
  expect(await stillRunning([Number(stopped.output)])).toEqual([]);

  const [engine, child] = (await run(`(Get-Process -Id $PID).Parent.Id; ${DETACH}`)).output.split('\n').map(Number);
  expect(await stillRunning([engine, child])).toHaveLength(2);
  await runNode(['-e', `process.kill(${engine})`]);
  await expectGone(child);
});

test('a shell that is not PowerShell gets a job object too, with what it has started already', async () => {
  const { shell, detached, listed } = JSON.parse(await runProgram(path.join(import.meta.dirname, 'otherShell.ts')));
  expect(listed).toEqual(expect.arrayContaining([shell, detached]));
  await expectGone(detached);
});

test("a client that ends its server with all its descendants leaves the engine, and another's job, running", async () => {
  const pidFile = path.join(folder('server'), 'pid');
  const first = await serve({ prelude: `fs.writeFileSync(${JSON.stringify(windowsPath(pidFile))}, process.pid + '')` });
  onTestFinished(first.close);
  // Once this is answered, it is the first server that has started the engine.
  await first.call('exec_list', {}, PATIENTLY);
  const second = await serve({ workspace: first.workspace });
  onTestFinished(second.close);
  const { job } = await second.run(`'up'; Start-Sleep 300`, { until: 'up' });

  const server = Number(readFileSync(pidFile, 'utf8'));
  // .NET refuses to end a tree that it is in, as this shell would be if the engine descended from the server.
  const kill = await second.run(`(Get-Process -Id ${server}).Kill($true)`);
  expect(kill.state, kill.output).toBe('exit 0');
  await expectGone(server);
  expect(parseResult(await second.call('exec_wait', { job, wait_ms: 0 }, PATIENTLY)).state).toBe('running');
});

test('an engine that fails as it starts is reported with its exit code', async () => {
  const { run, close } = await serve({ prelude: inEngineFirst('process.exit(7)') });
  onTestFinished(close);
  await expect(run('1')).rejects.toThrow('engine did not start (exit 7)');
});

test('where processes cannot be listed, results say so, and a stop still ends a child', async () => {
  // The engine looks for Windows PowerShell under SystemRoot.
  const { run, call, close } = await serve({ prelude: inEngineFirst('process.env.SystemRoot = "C:/absent"') });
  onTestFinished(close);
  const ended = await run('cmd /c exit 3');
  expect(ended.state, ended.output).toBe('exit 3');
  expect(ended.notes.join()).toMatch(/processes could not be listed \(.*ENOENT/);

  const { job, output } = await run(`${DETACH}; Start-Sleep 300`, { until: '\\d+' });
  const stop = parseResult(await call('exec_stop', { job }, PATIENTLY));
  expect(stop.notes.join()).toContain('processes could not be listed');
  await expectGone(Number(output));
});

test("programs are found though the client passes no PATHEXT or ComSpec, and no pager needs Unix's cat", async () => {
  const { run, close } = await serve({ prelude: 'delete process.env.PATHEXT; delete process.env.ComSpec' });
  onTestFinished(close);
  const command = `Set-Content tool.cmd '@echo found'; ./tool; & $env:ComSpec /c echo again; node -p 'process.env.PAGER'`;
  expect(await run(command)).toMatchObject({ state: 'exit 0', output: 'found\nagain\nfindstr "^"' });
});
