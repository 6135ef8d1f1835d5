import { setTimeout as delay } from 'node:timers/promises';

/** Covers a window's start on a busy two-core machine; only a failing test waits this long. */
export const PATIENCE_MS = 120_000;

/** Polls until `probe` gives something truthy. Not vitest's own, since the benchmark runs without vitest. */
export async function waitUntil<T>(what: string, probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const value = await probe();
    if (value) return value;
    await delay(50);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
