// The way of macOS, with no /proc, on whichever system this is.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describe, test } from 'vitest';
import { LocalEngine } from '../../src/engine/localEngine';
import { posixSystem } from '../../src/process/posix/posixSystem';
import { loadCases, runCase } from '../support/cases';
import { callerOn, settingsWith } from '../support/engine';

/** A question that cannot be seen makes a plain command sit out its whole wait, which is 30 s unless given. */
const UNSEEN_QUESTION_MS = 3000;

function withShortWaits(step) {
  const sitsOut = step.expect?.status?.startsWith('waiting') && !step.tool && !step.input.interactive;
  return sitsOut ? { ...step, input: { wait_ms: UNSEEN_QUESTION_MS, ...step.input } } : step;
}

describe.concurrent.each(['exec', 'jobs'])('%s.json through ps and lsof', (file) => {
  test.for(loadCases(file, { cannotTellInput: true }))('$name', async (testCase, { onTestFinished }) => {
    const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'agent-exec-test-')));
    const engine = new LocalEngine({ stateRoot: path.join(root, 'state'), system: posixSystem });
    onTestFinished(() => engine.dispose().finally(() => rmSync(root, { recursive: true, force: true })));
    await engine.configure({
      folders: [mkdtempSync(path.join(root, 'workspace-'))],
      environment: process.env,
      settings: settingsWith({ jobs: { stopGraceSeconds: 0.3 } }),
    });
    const steps = testCase.steps.map(withShortWaits);
    await runCase({ ...testCase, steps }, { ...callerOn(engine), cannotTellInput: true });
  });
});
