// Hostile bytes through the marker scanner and the byte-to-text pass. FUZZ_SCALE and FUZZ_SEED make a longer run.
import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MarkerScanner } from '../../src/shell/markers';
import { CleanText } from '../../src/transcript/cleanText';

const { FUZZ_SCALE = '1', FUZZ_SEED = '1' } = process.env;
const runs = (count: number) => ({ seed: Number(FUZZ_SEED), numRuns: count * Number(FUZZ_SCALE) });
const UNHURRIED = { timeout: 30_000 * Number(FUZZ_SCALE) };

const bytesOf = (text: string) => Buffer.from(text, 'latin1');
const utf8 = (text: string) => Buffer.from(text).toString('latin1');
const many = <T>(part: fc.Arbitrary<T>, maxLength: number) => fc.array(part, { maxLength, size: 'max' });
const chunkSizes = fc.array(fc.constantFrom(1, 1, 2, 3, 7, 50, 4095), { minLength: 1, maxLength: 5 });
const anyByte = fc.nat(255).map((code) => String.fromCharCode(code));

function feed(text: string, sizes: number[], write: (chunk: Buffer) => void): void {
  const bytes = bytesOf(text);
  for (let at = 0, turn = 0; at < bytes.length; turn++) write(bytes.subarray(at, (at += sizes[turn % sizes.length])));
}

describe('the byte-to-text pass', () => {
  const count = fc.constantFrom('', '0', '1', '2', '3', '9', '65536', '4294967296', '9'.repeat(400), '-1', '1:2', '?');
  const sequence = fc
    .tuple(fc.array(count, { maxLength: 3 }), fc.constantFrom(...'ABCDEFGHJKLMPSTX@`bdfhlmrsu'))
    .map(([counts, final]) => `\x1b[${counts.join(';')}${final}`);
  const fragment = fc.oneof(
    sequence,
    anyByte,
    fc.constantFrom('a', 'some words ', '\r', '\n', '\r\n', '\b', '\t', '\0', '\x07', '\x18'),
    fc.constantFrom(...['日', '🚀', '\u0301', '\u200d', '\ufeff', '\u202e', '\x9b', '\u{10ffff}'].map(utf8)),
    fc.constantFrom(...['', ...'[]P_(78cDEM\\', '[?1049h', '[?1049l'].map((rest) => `\x1b${rest}`)),
    // Cut short, overlong, a surrogate, and past the last code point.
    fc.constantFrom('\xf0\x9f\x9a', '\xc0\x9b', '\xed\xa0\x80', '\xf4\x90\x80\x80'),
  );
  const repeated = fc.tuple(fragment, fc.constantFrom(1, 1, 1, 1, 2, 9, 70)).map(([text, times]) => text.repeat(times));
  const size = fc.record({ columns: fc.constantFrom(1, 2, 3, 9, 80), rows: fc.constantFrom(1, 2, 5, 24) });
  const stretch = fc.record({ size, text: many(repeated, 40).map((parts) => parts.join('')) });

  /** The terminal is resized before each stretch, and the tail is looked at after each chunk. */
  function clean(stretches, sizes: number[]) {
    const commits: Buffer[] = [];
    const pass = new CleanText(stretches[0].size, (text) => commits.push(text));
    const tails = stretches.map(({ size, text }) => {
      pass.resize(size);
      let chunks = 0;
      feed(text, sizes, (chunk) => {
        pass.write(chunk);
        if (chunks++ % 50 === 0) assert(isUtf8(pass.tail()));
      });
      return pass.tail().toString().split('\n');
    });
    pass.finish();
    assert(commits.every((text) => isUtf8(text)));
    const text = Buffer.concat(commits).toString();
    assert.doesNotMatch(text + tails.flat().join(''), /[\0-\x08\x0b-\x1f\x7f-\x9f]/);
    return { text, tails, binary: pass.binaryLines > 0, fullScreen: pass.fullScreen };
  }

  test('gives well-formed text, the same however hostile bytes are split, also across resizes', UNHURRIED, () => {
    const property = fc.property(fc.array(stretch, { minLength: 1, maxLength: 3 }), chunkSizes, (stretches, sizes) => {
      expect(clean(stretches, sizes)).toEqual(clean(stretches, [Infinity]));
    });
    fc.assert(property, runs(200));
  });

  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  function liveBytes(): number {
    // Buffers that the first collection frees are counted off by the second.
    collect();
    collect();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
  }

  test('holds a bounded amount of an endless stream', UNHURRIED, () => {
    const streams = [
      ['\x1b]0;', 'x'],
      ['\x1b[', '1;'],
      ['\x1b]7799;', '1'],
      ['a', '\u0301'],
      ['a\rb', '\u0301'],
      ['a\rb', 'no end to this line'],
      ['a\n\x1b[A', 'x\x1b[L\x1b[@'],
      ['\0'.repeat(20), 'text\x01'],
    ];
    const before = liveBytes();
    const held = streams.map(([start, unit]) => {
      const pass = new CleanText({ columns: 80, rows: 24 }, () => undefined);
      const scanner = new MarkerScanner(() => true, assert.fail, pass.write.bind(pass));
      const chunk = Buffer.from(unit.repeat(8192 / unit.length));
      scanner.write(Buffer.from(start));
      for (let turn = 0; turn < 64 * Math.sqrt(Number(FUZZ_SCALE)); turn++) scanner.write(chunk);
      return { pass, scanner };
    });
    expect(liveBytes() - before).toBeLessThan(3 * 2 ** 20);
    for (const { pass } of held) expect(pass.tail().toString().length).toBeLessThan(140_000);
  });
});

describe('the marker scanner', () => {
  const TOKEN = '7264036333';
  const GENUINE = new RegExp(`\x1b\\]7799;${TOKEN};(start|end|forked|saved|gone);(-?\\d{1,10})\x07`, 'gi');
  const marker = fc
    .tuple(fc.constantFrom('start', 'end', 'forked', 'saved', 'gone'), fc.integer())
    .map(([kind, value]) => `\x1b]7799;${TOKEN};${kind};${value}\x07`);
  const insertion = fc.oneof(anyByte, marker, fc.constantFrom('', '0', ';', '-', '\n', '\x1b\\', '9'.repeat(70)));
  const damaged = fc
    .tuple(marker, fc.nat(36), fc.constantFrom(0, 1, 1, 5, 99), insertion)
    .map(([whole, at, removed, inserted]) => whole.slice(0, at) + inserted + whole.slice(at + removed));

  test('finds exactly the markers that one search of the whole stream does, and passes on the rest', UNHURRIED, () => {
    const property = fc.property(many(fc.oneof(marker, damaged, damaged, anyByte), 15), chunkSizes, (parts, sizes) => {
      const text = `${parts.join('')}\n`;
      let passed = '';
      let heldBack = 0;
      const scanner = new MarkerScanner(
        (token) => token === TOKEN,
        ({ kind, value }) => (passed += `«${kind} ${value}»`),
        (bytes) => (passed += bytes.toString('latin1')),
      );
      feed(text, sizes, (chunk) => {
        const before = passed.length;
        scanner.write(chunk);
        heldBack = passed.length > before ? 0 : heldBack + chunk.length;
        assert(heldBack <= 80, 'Held back more than a marker');
      });
      expect(passed).toBe(text.replace(GENUINE, (_, kind, value) => `«${kind.toLowerCase()} ${Number(value)}»`));
    });
    fc.assert(property, runs(500));
  });
});
