import { describe, test } from 'vitest';
import { linuxSystem } from '../../src/process/linux/linuxSystem';
import { loadCases, runCase } from '../support/cases';
import { startEngine } from '../support/engine';

describe.each(['exec', 'jobs'])('%s.json', (file) => {
  test.for(loadCases(file))('$name', async (testCase) => {
    await runCase(testCase, await startEngine({ settings: { jobs: { stopGraceSeconds: 0.3 } } }));
  });
});

describe('jobs.json, where the system cannot tell who waits for input', () => {
  const system = { ...linuxSystem, inputState: async () => ({ kind: 'unknown' }) as const };
  const cases = loadCases('jobs', { cannotTellInput: true });
  // The others do not depend on it, but for one that is not interactive, and so sits out its whole wait.
  test.for(cases.filter(({ name }) => /REPL|plain question|full-screen|ctrl\+c/.test(name)))(
    '$name',
    async (testCase) => {
      await runCase(testCase, { ...(await startEngine({ system })), cannotTellInput: true });
    },
  );
});
