import { mkdtempSync, realpathSync, rmSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { LocalEngine } from '../../src/engine/localEngine';
import { runCase } from '../support/cases';
import { callerOn, settingsWith } from '../support/engine';
import { loadShCases, shPrograms } from '../support/shPrograms';

const { dash, busybox } = shPrograms();

describe.each(Object.entries({ dash, busybox }))('the case files on %s', (_, path) => {
  test.concurrent.for(['exec', 'jobs'].flatMap(loadShCases))('$name', async (testCase, { onTestFinished }) => {
    const root = realpathSync(mkdtempSync(join(tmpdir(), 'agent-exec-test-')));
    const workspace = join(root, 'workspace');
    mkdirSync(workspace);
    const engine = new LocalEngine({ stateRoot: join(root, 'state') });
    onTestFinished(() => engine.dispose().finally(() => rmSync(root, { recursive: true, force: true })));
    await engine.configure({
      folders: [workspace],
      environment: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      settings: settingsWith({ shell: { path }, jobs: { stopGraceSeconds: 0.3 } }),
    });
    await runCase(testCase, callerOn(engine));
  });
});
