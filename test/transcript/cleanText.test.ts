import { gzipSync } from 'node:zlib';
import { Terminal } from '@xterm/headless';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { INTERACTIVE_SIZE } from '../../src/common/terminalSize';
import sequences from '../fixtures/sequences.json';
import { CSI, SIZE, clean, join, noise, play, rowsOf, seeded, start } from '../support/cleanText';
import { numbered } from '../support/transcripts';

test.each(sequences)('$name', ({ input, text }) => {
  expect(clean(input)).toMatchObject({ text, binary: false });
  expect(clean(input, [1])).toEqual(clean(input));
});

describe('the tail', () => {
  test('is the last 500 lines, and the rest is committed', () => {
    const { pass, write, committed } = start();
    write(`${numbered(502)}name? `);
    expect([committed(), pass.tail().toString()]).toEqual(['1\n2\n', `${numbered(502).slice(4)}name? `]);
  });

  test.each([
    [1000, 65],
    [30_000, SIZE.rows - 1],
  ])('of lines of %i bytes is 64 KiB or a screenful', (bytes, lines) => {
    const { pass, write } = start();
    write(numbered(100, () => 'x'.repeat(bytes - 1)));
    expect(pass.tail().toString().split('\n')).toHaveLength(lines + 1);
  });

  test('follows a resize', () => {
    const { pass, write } = start();
    write('1\r\n2\r\n3\r\n');
    pass.resize({ columns: 40, rows: 2 });
    write(`${'x'.repeat(30)}${CSI}Gy${CSI}Hz`);
    expect(pass.tail().toString().split('\n')).toEqual(['1', '2', 'z', `y${'x'.repeat(29)}`]);
  });

  test('stands still while the alternate screen is on', () => {
    const { pass, write } = start();
    write(`a${CSI}?1049hdrawn`);
    expect([pass.fullScreen, pass.tail().toString().split('\n')]).toEqual([true, ['a']]);
    write(`${CSI}?1049l`);
    expect(pass.fullScreen).toBe(false);
  });
});

describe('bounds', () => {
  test.each([
    ['plain', ''],
    ['redrawn', 'y\b'],
  ])('an enormous %s line is committed in pieces', (_, prefix) => {
    const line = `x${'🚀'.repeat(200_000)}`;
    const result = clean(prefix + line, [4095]);
    expect(result.text === line).toBe(true);
    expect(result.tail[0].length).toBeLessThan(70_000);
    expect(clean(prefix + line).tail).toEqual(result.tail);
  });

  test('an unterminated string gives way', () => {
    expect(clean(`\x1b]0;${'x'.repeat(200_000)}end`).text).toMatch(/xend$/);
  });

  test('huge counts stay on the screen', () => {
    const input = [...'BC@LXPMd'].map((final) => `x${CSI}${'9'.repeat(500)}${final}`).join('');
    expect(clean(input).text.length).toBeLessThan(SIZE.rows * (SIZE.columns + 1));
  });
});

describe('binary output', () => {
  // Noise is taken back from the tail, so its first few lines must fit on the screen.
  const onRealScreen = (input) => clean(input, [4095], INTERACTIVE_SIZE);

  test.each([
    ['zeros', Buffer.alloc(5000)],
    ['gzip', gzipSync(noise(0, 5000))],
    ['an executable', join('\x7fELF\x02\x01\x01', Buffer.alloc(9), '/lib/ld.so\0', noise(1, 500), '\0')],
    ['UTF-16', Buffer.from('some text from another system', 'utf16le')],
  ])('%s is left out, and the text around it is kept', (_, bytes) => {
    const result = onRealScreen(join('before\r\n', bytes, '\r\nafter\r\n'));
    expect(result).toEqual({ text: 'before\nafter\n', tail: ['after', ''], binary: true });
  });

  test('random bytes leave next to nothing', () => {
    for (let seed = 0; seed < 50; seed++) {
      const { text, binary } = onRealScreen(join(noise(seed, 20_000), '\r\ndone\r\n'));
      expect(text).toMatch(/done\n$/);
      expect(binary).toBe(true);
      expect(text.length).toBeLessThan(40);
    }
  });

  test('a log that follows is whole', () => {
    const log = Array.from({ length: 500 }, (_, index) => `line ${index}\n`).join('');
    expect(onRealScreen(join(Buffer.alloc(100), log)).text).toBe(log);
  });

  test('stray bytes are not binary', () => {
    const result = clean(Buffer.from('café à côté\nthe end é', 'latin1'));
    expect(result).toMatchObject({ text: 'caf� � c�t�\nthe end �', binary: false });
  });

  test.each([
    ['CP1251', '\xcd\xe5 \xf3\xe4\xe0\xeb\xee\xf1\xfc \xed\xe0\xe9\xf2\xe8 \xf4\xe0\xe9\xeb'],
    ['GBK', '\xd5\xd2\xb2\xbb\xb5\xbd\xd6\xb8\xb6\xa8\xb5\xc4\xce\xc4\xbc\xfe'.repeat(4)],
    ['Shift JIS', '\x83\x74\x83\x40\x83\x43\x83\x8b\x82\xaa\x82\xa0\x82\xe8\x82\xdc\x82\xb9\x82\xf1'],
  ])('text in %s keeps all but its bad bytes, also beside binary output and as a list of names', (_, words) => {
    const log = Buffer.from(
      numbered(30, (line) => `main.c:${line}: ${words}\nFAIL test_${line}`),
      'latin1',
    );
    const text = log.toString();
    expect(onRealScreen(log)).toMatchObject({ text, binary: false });
    expect(onRealScreen(log.map((byte) => (byte === 0x0a ? 0 : byte)))).toMatchObject({ text, binary: false });
    expect(onRealScreen(join(log, Buffer.alloc(100), '\n', log))).toMatchObject({ text: text + text, binary: true });
  });

  test('a long list of NUL-separated names is not binary', () => {
    expect(clean('./a\0'.repeat(500))).toMatchObject({ text: './a\n'.repeat(500), binary: false });
  });
});

describe('properties', () => {
  const chunkSizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  const counted = (finals) =>
    fc.tuple(fc.nat(7), fc.constantFrom(...finals)).map(([count, final]) => `${CSI}${count}${final}`);
  const many = (...parts) => fc.array(fc.oneof(...parts), { maxLength: 80, size: 'max' });

  test('plain text comes out byte for byte', () => {
    const character = fc.string({ unit: 'binary' }).map((text) => text.replace(/\p{Cc}/gu, ''));
    const texts = many(character, fc.string(), fc.constantFrom('\n', '\t', ' ')).map((parts) => parts.join(''));
    fc.assert(
      fc.property(texts, chunkSizes, (text, sizes) => {
        expect(clean(text.replaceAll('\n', '\r\n'), sizes).text).toBe(text);
      }),
      seeded(300),
    );
  });

  test('malformed UTF-8 is replaced as the standard says', () => {
    const edges = fc.constantFrom(0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5);
    fc.assert(
      fc.property(fc.array(edges, { maxLength: 5 }), (bytes) => {
        const input = join('text', bytes, 'more');
        expect(clean(input).text).toBe(input.toString());
      }),
      seeded(3000),
    );
  });

  test('any bytes give well-formed text, the same however they are split', () => {
    const inputs = many(
      fc.constantFrom(...sequences.map(({ input }) => input)),
      fc.constantFrom('\r', '\n', '\r\n', '\b', '\t', '\0', '日', '\u0301', '\x1b', '\x1bM', '\x1bD', '\x1b7', '\x1b8'),
      counted('ABCDEFGHJKLMPX@dm'),
      fc.string({ maxLength: 50, size: 'max' }),
      fc.uint8Array({ maxLength: 16, size: 'max' }),
    );
    const sizes = fc.record({ columns: fc.integer({ min: 1, max: 30 }), rows: fc.integer({ min: 1, max: 12 }) });
    fc.assert(
      fc.property(inputs, chunkSizes, sizes, (parts, chunks, size) => {
        expect(clean(join(...parts), chunks, size)).toEqual(clean(join(...parts), [Infinity], size));
      }),
      seeded(1500),
    );
  });

  test('redraws end as they do in xterm.js', () => {
    const redraws = many(
      fc.stringMatching(/^[a-z]{1,12}$/),
      fc.constantFrom(
        // With an erase, since a carriage return alone may be data.
        `\r${CSI}X`,
        '\r\n',
        '\r\n',
        '\b',
        'e\u0301',
        ...['K', '1K', '2K', '31m', '2;3H'].map((end) => CSI + end),
      ),
      counted('ABCDEFGPX'),
    );
    // Where rows were joined, blanks and erased cells cannot be told apart, so the wide terminal checks the layout.
    const layouts = [
      { columns: 1000, normalise: (text) => text.replace(/ +$/gm, '').trimEnd() },
      { columns: 10, normalise: (text) => text.replace(/\s/g, '') },
    ];
    fc.assert(
      fc.property(redraws, fc.constantFrom(...layouts), (parts, { columns, normalise }) => {
        const terminal = new Terminal({ cols: columns, rows: SIZE.rows, allowProposedApi: true, logLevel: 'off' });
        let input = '';
        for (const part of parts) {
          // Past the top of the screen the transcript differs on purpose, to fold tall blocks.
          const up = /^\x1b\[(\d)[AF]$/.exec(part);
          if (up && Math.max(1, Number(up[1])) > terminal.buffer.active.cursorY) continue;
          play(terminal, part);
          input += part;
        }
        const rows = rowsOf(terminal.buffer.active);
        terminal.dispose();
        expect(normalise(clean(input, [Infinity], { ...SIZE, columns }).text)).toBe(normalise(rows.join('\n')));
      }),
      seeded(300),
    );
  });
});
