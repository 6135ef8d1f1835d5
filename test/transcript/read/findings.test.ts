import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ReportReader } from '../../../src/reports/reader';
import { ERROR_HINTS } from '../../../src/transcript/read/floodSearch';
import { LiteralSearch } from '../../../src/transcript/read/literalSearch';
import { Transcript } from '../../../src/transcript/transcript';
import { RUNS, missing, outputOf, reportIn } from '../../support/reports';
import { URI, ended, live, numbered, print, scratchFolder } from '../../support/transcripts';

const never = new AbortController().signal;
const units = (count: number) => numbered(count, (number) => `compiled unit ${number}`);
const CRASH = "TypeError: Cannot read properties of null (reading 'email')\n    at receipt (/app/orders.js:3:30)\n";
const round = (...lines: string[]) =>
  ['[10:00:01 AM] File change detected. Starting incremental compilation...', ...lines, ''].join('\n');
const TS_ERROR = "a.ts(1,1): error TS2304: Cannot find name 'x'.";

test('a report is the same while running, after the last result, and reopened', async () => {
  const folder = scratchFolder();
  const transcript = live(outputOf('jest'), folder);
  const expected = reportIn(outputOf('jest'));
  expect(await transcript.report()).toEqual(expected);
  transcript.finish();
  const { text } = await transcript.takeUnseen(8000, URI);
  for (const source of [transcript, Transcript.open(folder)]) {
    expect(await source.report()).toEqual(expected);
    expect((await source.read({}, 8000, URI)).text).toBe(text);
  }
});

test('a later digest has only what is new, and of a watcher only the latest round', async () => {
  const transcript = live(outputOf('mocha'));
  await transcript.takeUnseen(8000, URI);
  print(transcript, outputOf('jest'));
  expect((await transcript.takeUnseen(8000, URI)).notes[1]).toMatch(/^3 distinct failures of 16;/);
  print(transcript, round(outputOf('tsc')) + round(units(500), TS_ERROR, units(500)));
  const { text, notes } = await transcript.takeUnseen(8000, URI);
  expect(notes[1]).toMatch(/^1 failure; the latest round, from line [\d,]+; left out: 153 earlier failures$/);
  expect(text).not.toContain('TS2322');
});

test.each(['go-test', 'jest', 'pytest', 'server-node'])('the failures of %s are found inside a flood', async (name) => {
  const flood = units(70_000);
  const { text, notes } = await ended(flood + outputOf(name) + flood).takeUnseen(8000, URI);
  expect(missing(RUNS.find((run) => run.name === name)!.needs, text)).toEqual([]);
  expect(notes[1]).toMatch(/failure/);
});

test('a few new lines under a long tail are given without a report being read', async () => {
  const transcript = live(units(3000));
  await transcript.takeUnseen(8000, URI);
  const view = vi.spyOn(ReportReader.prototype, 'view');
  onTestFinished(() => view.mockRestore());
  print(transcript, 'linked\n');
  expect((await transcript.takeUnseen(8000, URI)).text).toBe('linked');
  expect(view).not.toHaveBeenCalled();
});

describe('new errors', () => {
  test('are given once, though the tail commits and the error recurs', () => {
    const transcript = live('listening\n');
    expect(transcript.newErrors()).toBeUndefined();
    print(transcript, CRASH);
    const headline = "TypeError: Cannot read properties of null (reading 'email') (/app/orders.js:3)";
    expect(transcript.newErrors()).toEqual({ headline, count: 1 });
    transcript.markErrorsTold();
    print(transcript, units(3000) + CRASH);
    expect(transcript.newErrors()).toBeUndefined();
    print(transcript, 'Error: the queue is closed\n');
    expect(transcript.newErrors()?.headline).toBe('Error: the queue is closed');
  });

  test('leave out what a result has shown, an unfinished line, and the frames of a known error', async () => {
    const transcript = live(`${CRASH.split('\n')[0]}\n`);
    await transcript.takeUnseen(8000, URI);
    print(transcript, `${CRASH.split('\n')[1]}\nError: the qu`);
    expect(transcript.newErrors()).toBeUndefined();
  });

  test('are looked for under a flood without reading the lines that wait, unless those could mend one', () => {
    const flood = 'y\n'.repeat(1_000_000);
    const transcript = live(flood);
    const add = vi.spyOn(ReportReader.prototype, 'add');
    onTestFinished(() => add.mockRestore());
    expect(transcript.newErrors()).toBeUndefined();
    expect(add).not.toHaveBeenCalled();
    print(transcript, CRASH + flood);
    expect(transcript.newErrors()?.headline).toMatch(/^TypeError: Cannot read/);
    transcript.markErrorsTold();
    print(transcript, round(TS_ERROR) + flood + round('compiled'));
    expect(transcript.newErrors()).toBeUndefined();
  });

  test('of a watcher are new again after a round without them, and gone once they are mended', () => {
    const transcript = live(round(TS_ERROR));
    transcript.markErrorsTold();
    print(transcript, round(TS_ERROR));
    expect(transcript.newErrors()).toBeUndefined();
    print(transcript, round('Found 0 errors.') + round(TS_ERROR));
    expect(transcript.newErrors()?.headline).toBe(TS_ERROR);
    print(transcript, round('Found 0 errors.'));
    expect(transcript.newErrors()).toBeUndefined();
  });
});

test.each([0, 3000, 30_000])('until gives the newest match, with %i lines after it', async (after) => {
  const transcript = live(`Found 0 errors\n${units(100)}Found 2 errors\n${units(after)}`);
  expect(await transcript.match('Found \\d+ errors', never)).toBe('Found 2 errors');
});

describe('rulers', () => {
  const title = ' test_a '.padStart(129, '_').padEnd(250, '_');

  test.each([
    [title, '____ test_a ____'],
    ['⎯'.repeat(250), '⎯⎯⎯⎯'],
    ['_ '.repeat(125), '_ _ _ _ '],
    [`${'a.py ..F'.padEnd(243)}[ 50%]`, 'a.py ..F    [ 50%]'],
    ['='.repeat(251), '='.repeat(251)],
    ['='.repeat(249), '='.repeat(249)],
    ['0'.repeat(250), '0'.repeat(250)],
    [`${' '.repeat(16)}x = `.padEnd(250, 'a'), `${' '.repeat(16)}x = `.padEnd(250, 'a')],
  ])('%# is shortened only if it is stretched to the terminal', async (line, shown) => {
    const transcript = ended(`${line}\n2 passed\n`);
    expect(await transcript.takeUnseen(8000, URI)).toEqual({ text: `${shown}\n2 passed`, notes: [], clipped: false });
    expect((await transcript.read({ lines: 1 }, 8000, URI)).text).toBe(`1:${line}`);
  });

  test('output that fits once they are short is whole', async () => {
    expect((await ended(`${title}\n`.repeat(400) + '2 passed\n').takeUnseen(8000, URI)).clipped).toBe(false);
  });

  test('follow a resize', async () => {
    const transcript = live();
    transcript.resize({ columns: 100, rows: 30 });
    print(transcript, `${'='.repeat(100)}\n2 passed\n`);
    expect((await transcript.takeUnseen(8000, URI)).text).toBe('====\n2 passed');
  });

  test.each([
    ['text that no tool reports in', `${title}\nnotes`, undefined],
    ['a file that was asked for', `${title}\n2 passed`, 'text'],
  ] as const)('are kept in %s', async (_, text, printing) => {
    expect((await ended(text).takeUnseen(8000, URI, { printing: () => printing })).text).toBe(text);
  });
});

test('the search for hints finds the first line that has one, wherever it starts and the text ends', () => {
  const hints = new LiteralSearch(ERROR_HINTS);
  const hint = fc.constantFrom(...ERROR_HINTS);
  const piece = fc.oneof(
    hint,
    hint.map((text) => text.slice(1)),
    hint.map((text) => text.slice(0, -1)),
    fc.constantFrom('\n', 'x', 'é'),
  );
  const property = fc.property(fc.array(piece, { maxLength: 6 }), fc.nat(8), (pieces, from) => {
    const bytes = Buffer.from(pieces.join(''));
    const starts = ERROR_HINTS.map((literal) => bytes.indexOf(literal, from)).filter((start) => start >= 0);
    const found = hints.find(bytes, from);
    if (starts.length === 0) return void expect(found).toBe(-1);
    expect(starts).toContain(found);
    expect(bytes.subarray(Math.min(...starts), found).includes('\n')).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test('a literal that the search could step over is refused', () => {
  expect(() => new LiteralSearch(['ERR'])).toThrow('ERR is too short');
});
