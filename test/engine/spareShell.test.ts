import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { scratchFolders, startEngine } from '../support/engine';
import { isRunning } from '../support/processes';

/** The shells of engines in this process, each of which is the child of its terminal's keeper. */
function shells(): number[] {
  const lines = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  const parents = new Map(lines.map((line) => line.trim().split(/\s+/).map(Number)));
  return [...parents.keys()].filter((pid) => parents.get(parents.get(pid)) === process.pid);
}

async function prepareSpare(engine): Promise<number> {
  const before = shells();
  await engine.prepareSpareShell({});
  const started = shells().filter((pid) => !before.includes(pid));
  expect(started).toHaveLength(1);
  return started[0];
}

const shellOf = async (caller) => Number((await caller.exec('echo $$')).output);

test('the first new caller takes the spare shell, and no other does', async () => {
  const { engine, as } = await startEngine();
  const known = await shellOf(as('known'));
  const spare = await prepareSpare(engine);
  expect((await engine.callers({})).map(({ id }) => id)).toEqual(['known']);
  expect(await shellOf(as('known'))).toBe(known);
  expect(await shellOf(as('first'))).toBe(spare);
  expect(await shellOf(as('second'))).not.toBe(spare);
});

test('a caller that takes the spare is told of state that it lost, then and later', async () => {
  const folders = scratchFolders();
  let { engine, exec } = await startEngine({ folders });
  await exec('A=1');
  for (const next of ['echo "[$A]"; A=2', 'echo "[$A]"']) {
    // The state is merged after the result, and before the next command.
    await exec('true');
    await engine.dispose();
    ({ engine, exec } = await startEngine({ folders }));
    await prepareSpare(engine);
    expect((await exec(next)).text).toMatch(/this is a new shell[^]*\[\]$/);
  }
});

test('a spare from before a change of settings is not used', async () => {
  const { engine, configure, exec } = await startEngine({ settings: { shell: { path: 'sh' } } });
  await prepareSpare(engine);
  await configure();
  expect((await exec('echo ${BASH_VERSION:+bash}')).text).toBe('[exit 0]\n\nbash');
});

test('an unused spare ends with the engine, and so does one that was replaced', async () => {
  const { engine } = await startEngine();
  const spares = [await prepareSpare(engine), await prepareSpare(engine)];
  await engine.dispose();
  expect(spares.filter(isRunning)).toEqual([]);
});
