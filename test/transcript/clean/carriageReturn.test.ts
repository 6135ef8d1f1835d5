import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FIXED_SIZE } from '../../../src/common/terminalSize';
import { CSI, clean, start } from '../../support/cleanText';

function textOf(input) {
  const { text } = clean(input, [Infinity], FIXED_SIZE);
  expect(clean(input, [1], FIXED_SIZE).text).toBe(text);
  return text;
}

test.each([
  'connecting to db.local\r:5432',
  'db\r:5432/orders is a longer ending',
  '10.0.0.1\r:5432',
  '5432\r:5432',
  's.sh: line 1: set: -\r: invalid option',
  "cat: 'notes.txt\r': No such file or directory",
  '/usr/bin/env: ‘bash\r’: No such file or directory',
  'HOST=db\r PORT=54',
  'user=ann\r user=bob',
  'https://example.test\r/v1/users',
  'id,name\r1,ann\r2,bob\r3,eve',
  'line one\rline two\rline three',
  'ann\r\t31',
  'value\r ',
  `${'x'.repeat(300)}\r is too long`,
  'Downloading 99%\rDone',
  '1,100\r2,250\r3,975',
  '100\r250\r975',
  '1\r2\r3',
  '0.5 1.5\r0.7 1.2',
  'row 1\rrow 2',
  'ann,10%\rann,20%',
  '7\tshipped\r8\tshipped',
  '1/2/2024 5\r1/3/2024 6',
  '10.0.0.1\r10.0.0.2',
  'apples 5%\rpears 10%\rplums 20%',
  '1|10%\r2|20%',
  'if a == b:\r  return c\rprint(c, d)',
  'a == b\rreturn c',
  '## Title\rA longer line',
])('%j is data, and keeps both sides', (line) => {
  expect(textOf(`${line}\r\nnext\r\n`)).toBe(`${line.replaceAll('\r', '␍')}\nnext\n`);
});

test.each([
  ['10%\r50%\r100%', '100%'],
  ['100%\r 0%', ' 0%'],
  ['10\r9\r8', '8'],
  ['\r1\r2\r3', '3'],
  ['copied 1,000\rcopied 2,000', 'copied 2,000'],
  ['frame=1 fps=30\rframe=2 fps=30', 'frame=2 fps=30'],
  ['ETA 10s\rETA 9s\r', 'ETA 9s'],
  ['|\r/\r-\r\\', '\\'],
  ['| working\r/ working\r- working', '- working'],
  ['[#   ] 1/4\r[##  ] 2/4', '[##  ] 2/4'],
  ['Processing a.txt\rProcessing bc.txt', 'Processing bc.txt'],
  ['working...\rdone      ', 'done      '],
  ['Loading...\rLoaded 5 things', 'Loaded 5 things'],
  ['\rfirst.c\rx.c\rsecond.c', 'second.c'],
  ['1%\r2%\rcomplete', 'complete'],
  ['busy\r    \rnext', 'next'],
  ['  * test saves [L#4]\r  * test saves (0.1ms) [L#4]', '  * test saves (0.1ms) [L#4]'],
  [`a long status\rok${CSI}K`, 'ok'],
  [`a long status\r${CSI}Kok`, 'ok'],
  ['warning: slow\r10%\r20%\r30%', 'warning: slow␍30%'],
  ['\r1%\r2%\rError: no room', 'Error: no room'],
  ['\rDownloading 1%\rDownloading 2%\rFailed', 'Downloading 2%␍Failed'],
  [`⠙\r${CSI}Kconnecting to db\r:5432`, 'connecting to db␍:5432'],
])('%j is a redraw that leaves %j', (line, text) => {
  expect(textOf(`${line}\r\n`)).toBe(`${text}\n`);
});

test('a redrawn line does not make the next one a redraw', () => {
  expect(textOf('\r1%\r2%\r\n\rplain\r\nann\rbobby\r\n')).toBe('2%\nplain\nann␍bobby\n');
});

test.each([
  ['step 1\rstep 2', 'step 2'],
  ['\rwaiting\rok', 'okiting'],
  ['host\r:54', 'host␍:54'],
])('the tail shows %j before its line ends', (input, line) => {
  const { pass, write } = start();
  write(input);
  expect(pass.tail().toString().split('\n')).toEqual([line]);
});

// Each fixture is what the program wrote to a terminal of 250 columns.
test.each([
  ['curl', /^ +% Total .*\n +Dload .*\n100 2929k +100 2929k .*\n$/],
  ['curl-bar', /^#+ 100\.0%\n$/],
  ['wget', /Saving to: ‘o’\n\no +100%\[=+>\] .* in 2\.3s +\n\n.* saved .*\n\n$/],
  ['pip', /\(3\.0 MB\)\n +━+ 3\.0\/3\.0 MB \S+ MB\/s eta 0:00:00\n+$/],
  ['git-clone', /^Cloning .*\n(remote: .*\n){4}Receiving objects: 100% .*done\.\nResolving deltas: 100% .*done\.\n$/],
  ['dd', /^6000128 bytes .*\n17577\+3 records in\n/],
  ['npm', /^\nadded 1 package in 3s\n$/],
  ['cargo', /^ +Compiling r .*\n +Finished .*\n$/],
])('the progress of %s leaves its last frame', (name, expected) => {
  const text = textOf(readFileSync(new URL(`../../fixtures/terminal/${name}.raw`, import.meta.url)));
  expect(text).toMatch(expected);
  expect(text).not.toContain('␍');
});
