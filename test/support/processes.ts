import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';

/** For conditions that come true in moments. The limit only ends a test that has failed. */
export const SOON = { timeout: 30_000, interval: 10 };

export function isRunning(pid: number): boolean {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' })
      .trim()
      .startsWith('Z');
  } catch {
    return false;
  }
}

/** Waits for a command to write a pid into this file. */
export async function pidIn(file: string): Promise<number> {
  const read = () => (existsSync(file) ? readFileSync(file, 'utf8') : '');
  await expect.poll(read, SOON).toMatch(/^\d+\n$/);
  return Number(read());
}

/** Shell text that holds a command until the test makes this file. */
export function untilFile(name: string): string {
  return `until [ -e ${name} ]; do sleep 0.01; done`;
}
