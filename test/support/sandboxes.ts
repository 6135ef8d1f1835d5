// What every kind of sandbox must pass. Each kind's test file calls `describeSandbox`.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describe, test, vi } from 'vitest';
import { LocalEngine } from '../../src/engine/localEngine';
import { type CaseRoute, loadCases, runCase, type TestCase } from './cases';
import { callerOn, settingsWith, type SomeSettings } from './engine';
import { SOON } from './processes';
import { testBoundaries } from './sandboxBoundaries';

export interface SandboxSuite {
  /** Which cases it can run. Those that delete `.agent-exec/` are always left out. */
  cases?: (testCase: TestCase) => boolean;
  /** Added to the client's environment, which is otherwise this process's. */
  environment?: () => Record<string, string>;
}

const deletesTranscripts = (testCase: TestCase) => /rm [^"]*\.agent-exec|git clean/.test(JSON.stringify(testCase));

/** A case pauses to let its job end, and a sandbox can take longer than that to start a shell. So the end is awaited. */
function routeFor({ steps }: TestCase, engine: LocalEngine): CaseRoute {
  const { call } = callerOn(engine);
  if (!steps.some((step) => 'pauseMs' in step)) return { call };
  const allEnded = async () =>
    (await engine.watchJobs({ revision: 0 })).changed.every(({ state }) => state.kind === 'exited');
  return { call: (tool, input) => call(tool, input).finally(() => vi.waitUntil(allEnded, SOON)) };
}

/** `getSettings` is called in each test, so it may use what `beforeAll` prepared. */
export function describeSandbox(name: string, getSettings: () => SomeSettings, suite: SandboxSuite = {}): void {
  const { cases = () => true, environment = () => ({}) } = suite;

  describe(`the boundary of ${name}`, () => testBoundaries(getSettings, environment));

  describe.concurrent.each(['exec', 'jobs'])(`%s.json in ${name}`, (file) => {
    const chosen = loadCases(file).filter((testCase) => !deletesTranscripts(testCase) && cases(testCase));
    test.for(chosen)('$name', async (testCase, { onTestFinished }) => {
      const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'agent-exec-test-')));
      const workspace = path.join(root, 'workspace');
      mkdirSync(workspace);
      const engine = new LocalEngine({ stateRoot: path.join(root, 'state') });
      onTestFinished(() => engine.dispose().finally(() => rmSync(root, { recursive: true, force: true })));
      await engine.configure({
        folders: [workspace],
        environment: { ...process.env, ELECTRON_RUN_AS_NODE: '1', ...environment() },
        settings: settingsWith({ jobs: { stopGraceSeconds: 0.3 }, ...getSettings() }),
      });
      await runCase(testCase, routeFor(testCase, engine));
    });
  });
}
