import { expect, test } from 'vitest';
import { startHostedEngine } from '../../support/hostedEngine';
test('runs', async () => {
  const { exec } = await startHostedEngine();
  expect((await exec('echo hi')).text).toContain('hi');
});
