import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { expect } from 'vitest';
import { MAX_REDRAWN_LINES } from '../../src/transcript/clean/interpreter';
import { CleanText } from '../../src/transcript/cleanText';

export const SIZE = { columns: 20, rows: 5 };
export const CSI = '\x1b[';
export const seeded = (numRuns) => ({ seed: 1, numRuns });
export const noise = (seed, outputLength) => createHash('shake256', { outputLength }).update(`${seed}`).digest();
export const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

export function start(size = SIZE) {
  const commits: Buffer[] = [];
  const pass = new CleanText(size, (text) => commits.push(text));
  const committed = () => Buffer.concat(commits).toString();
  return { pass, commits, committed, write: (text) => pass.write(Buffer.from(text)) };
}

/** Writes the input in chunks of the given sizes, and checks what must hold for any input. */
export function clean(input, chunkSizes = [Infinity], size = SIZE) {
  const bytes = Buffer.from(input);
  const { pass, commits, committed } = start(size);
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    pass.write(bytes.subarray(at, (at += chunkSizes[turn % chunkSizes.length])));
  }
  const tail = pass.tail().toString().split('\n');
  pass.finish();
  expect(tail.length).toBeLessThanOrEqual(MAX_REDRAWN_LINES + 2 * size.rows);
  expect(commits.every((text) => isUtf8(text))).toBe(true);
  expect(committed()).not.toMatch(/[\0-\x08\x0b-\x1f\x7f-\x9f]/);
  return { text: committed(), tail, binary: pass.binaryLines > 0 };
}

/** xterm.js as the reference for what a terminal shows. */
export function play(terminal, bytes): void {
  // The public `write` waits for a timer, which a test of thousands of steps cannot afford.
  terminal._core.writeSync(bytes);
}

export function rowsOf(buffer): string[] {
  return Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row).translateToString(true));
}
