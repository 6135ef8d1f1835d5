// What a mount proves about who replaced its file. guardedHolds.ts has the whole race, which a run seldom loses.
import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { coverOf, Covers } from '../../src/sandbox/guarded/covers';
import type { Sandbox } from '../../src/sandbox/sandbox';

function covered() {
  const folder = mkdtempSync(path.join(tmpdir(), 'agent-exec-covers-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = path.join(folder, '.mcp.json');
  writeFileSync(file, 'first');
  // Only a change of the mounts would reach the sandbox.
  const covers = new Covers({} as Sandbox, [coverOf({ path: file, access: 'readOnly' })], undefined);
  const replace = () => {
    writeFileSync(`${file}.new`, 'second');
    renameSync(`${file}.new`, file);
  };
  return { file, covers, replace, seal: () => covers.seal(covers.unsealed(), false) };
}

test.each(['before', 'after'])('what follows a file that the guard took %s the seal is exposed', async (moment) => {
  const { file, covers, replace, seal } = covered();
  if (moment === 'after') await seal();
  replace();
  covers.noteTaken(file);
  await seal();
  expect(covers.shieldOf(file)).toBe('exposed');
});

test('a file that the guard rewrote in place stays shielded, until someone outside replaces it', async () => {
  const { file, covers, replace, seal } = covered();
  await seal();
  writeFileSync(file, 'mended');
  covers.noteTaken(file);
  expect(covers.shieldOf(file)).toBe('shielded');
  replace();
  expect(covers.shieldOf(file)).toBe('replaced');
});
