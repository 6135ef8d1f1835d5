import { describe, test } from 'vitest';
import { loadCases, runCase } from '../support/cases';
import { startEngine } from '../support/engine';

describe.each(['exec', 'jobs'])('%s.json', (file) => {
  test.for(loadCases(file))('$name', async (testCase) => {
    await runCase(testCase, await startEngine({ settings: { jobs: { stopGraceSeconds: 0.3 } } }));
  });
});
