import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FIXED_SIZE, INTERACTIVE_SIZE } from '../../../src/common/terminalSize';
import { CSI, clean, start } from '../../support/cleanText';
import { numbered } from '../../support/transcripts';

const [ON, OFF, CURSOR_KEYS] = [`${CSI}?1049h`, `${CSI}?1049l`, `${CSI}?1h`];

function textOf(input, size = FIXED_SIZE) {
  const { text } = clean(input, [Infinity], size);
  expect(clean(input, [7], size).text).toBe(text);
  return text;
}

describe('the alternate screen', () => {
  const log = numbered(300);

  test.each([
    ['left on', ON + log],
    ['left on by a pager that was killed', ON + CURSOR_KEYS + log],
    ['switched off at last', ON + log + OFF],
    ['switched on again', `${ON}${log}${ON}${CSI}2;2Hmenu${OFF}`],
    ['cleared', `${ON}${log}${CSI}H${CSI}2J${OFF}`],
    ['reset', `${ON}${log}\x1bc`],
  ])('keeps a log when it is %s', (_, input) => {
    expect(textOf(`before\nunfinished${input}`)).toBe(`before\nunfinished\n${' '.repeat(10)}${log}`);
  });

  test('keeps the wrapped lines that scrolled away', () => {
    const line = (number) => `${number} ${'x'.repeat(600)}`;
    expect(textOf(ON + numbered(20, line) + OFF)).toBe(numbered(4, line));
  });

  test('keeps the lines that leave a scrolling region', () => {
    expect(textOf(`${ON}${CURSOR_KEYS}${CSI}Htitle${CSI}2;4r${CSI}2H${numbered(10)}${OFF}`)).toBe(numbered(8));
  });

  test('is a log while text scrolls on it, and a picture once it is addressed', () => {
    const { pass, write, committed } = start();
    write(ON + numbered(6));
    expect([pass.fullScreen, committed(), pass.tail().toString().split('\n')]).toEqual([
      false,
      '1\n2\n',
      ['3', '4', '5', '6', ''],
    ]);
    write(`${CSI}2;2Hmenu`);
    expect([pass.fullScreen, pass.tail().toString().split('\n')]).toEqual([true, ['']]);
  });

  test.each([
    ['a log', '', false],
    ['pages, each after a prompt', `:\r${CSI}K`, true],
  ])('with the cursor keys taken and much text that is %s', (_, prompt, fullScreen) => {
    const { pass, write } = start();
    write(ON + CURSOR_KEYS + (prompt + numbered(1000)).repeat(20));
    expect(pass.fullScreen).toBe(fullScreen);
  });

  test.each([
    ['less', /^1\n2\n[^]*\n41\n[^]*closed\n$/],
    ['vim', /^1\n2\n962\nclosed\n$/],
  ])('of %s leaves the lines that were scrolled past', (name, expected) => {
    const bytes = readFileSync(new URL(`../../fixtures/terminal/${name}.raw`, import.meta.url));
    expect(textOf(bytes, INTERACTIVE_SIZE)).toMatch(expected);
  });
});

describe('a block taller than the screen', () => {
  const frame = (height, number) => numbered(height, (line) => `svc ${line} frame ${number}`);

  describe.each([70, 480])('of %i lines', (height) => {
    test.each([
      ['one move', `${CSI}${height}A`],
      ['a move and an erase', `${CSI}${height}F${CSI}J`],
      ['a move for each line', `${CSI}1A${CSI}2K`.repeat(height)],
    ])('redrawn with %s leaves its last frame', (_, back) => {
      const frames = [1, 2, 3].map((number) => frame(height, number));
      expect(textOf(`${numbered(600)}${frames.join(back)}end\n`)).toBe(`${numbered(600)}${frames[2]}end\n`);
    });
  });

  test('may shrink', () => {
    expect(textOf(`kept\n${frame(70, 1)}${CSI}70A${CSI}Jdone\n`)).toBe('kept\ndone\n');
  });

  test.each([`${CSI}99A`, `${CSI}999A`, `${CSI}H${CSI}5A`])('%j still means the top of the screen', (up) => {
    expect(textOf(`${numbered(1200)}${up}${CSI}Jtop\n`)).toBe(`${numbered(1151)}top\n`);
  });
});

test.each([
  ['inserted above a pinned prompt', (line) => `${CSI}1;3r${CSI}3H\r\n${line}${CSI}r${CSI}5H>`],
  ['made room for by scrolling', (line) => `${CSI}S${CSI}5H${line}`],
  ['printed below a scrolling region', (line) => `${CSI}1;3r${CSI}5H${line}\r\n${CSI}H`],
])('lines %s are all kept', (_, print) => {
  const lines = Array.from({ length: 20 }, (_, index) => `line-${index}`);
  expect(clean(lines.map(print).join('')).text.match(/line-\d+/g)).toEqual(lines);
});
