// The POSIX shells that the tests run, and the cases that hold for them.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { loadCases, type TestCase } from './cases';
import { BASH } from './shells';

/** Text that only bash is sure to understand. */
const NEEDS_BASH = /declare |shopt |pipefail|\{\d+\.\.\d+\}|\[\[ |\$'|\bread -\w*[sp]|<\(|<<<|\bsource /;

/** The cases of a file that any POSIX shell should pass. */
export function loadShCases(file: string): TestCase[] {
  return loadCases(file).filter(({ steps }) => !steps.some(({ input }) => NEEDS_BASH.test(String(input?.command))));
}

/** Values for `shell.path`. Busybox and bash go by the name that they are called by, so they are links. */
export function shPrograms() {
  const folder = mkdtempSync(join(tmpdir(), 'agent-exec-sh-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const link = (program: string, name: string) => {
    symlinkSync(execFileSync('which', [program], { encoding: 'utf8' }).trim(), join(folder, name));
    return join(folder, name);
  };
  return { dash: 'dash', busybox: link('busybox', 'ash'), bash: link(BASH, 'sh') };
}
