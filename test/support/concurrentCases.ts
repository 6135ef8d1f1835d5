import { test, type TestContext } from 'vitest';
import type { TestCase } from './cases';

const isBrief = ({ wait_ms, timeout_ms, background, until, port }: Record<string, unknown>) =>
  !until && !port && Boolean(wait_ms || timeout_ms || background);

/** Its command must get going within a set time, which other engines that are starting can use up. */
const hasDeadline = ({ steps }: TestCase) => steps.some((step) => 'input' in step && isBrief(step.input));

/** Several at once, and then those with a deadline one by one. */
export function testCases(cases: TestCase[], run: (testCase: TestCase, context: TestContext) => Promise<void>): void {
  test.concurrent.for(cases.filter((testCase) => !hasDeadline(testCase)))('$name', run);
  test.for(cases.filter(hasDeadline))('$name', run);
}
