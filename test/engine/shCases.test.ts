import { describe, test } from 'vitest';
import { runCaseOnEngine } from '../support/caseEngine';
import { loadShCases, shPrograms } from '../support/shPrograms';

const { dash, busybox } = shPrograms();

describe.each(Object.entries({ dash, busybox }))('the case files on %s', (_, path) => {
  test.concurrent.for(['exec', 'jobs'].flatMap(loadShCases))('$name', (testCase, context) =>
    runCaseOnEngine(testCase, context, { settings: { shell: { path } } }),
  );
});
