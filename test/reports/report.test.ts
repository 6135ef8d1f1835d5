import { expect, test } from 'vitest';
import { headlineOf } from '../../src/reports/knownFailures';
import { reportOf } from '../../src/reports/report';
import { ReportReader } from '../../src/reports/reader';
import { outputOf, readerOf, reportIn } from '../support/reports';
import { numbered } from '../support/transcripts';

const at = (file: string, line: number, column?: number) => ({
  file: expect.stringMatching(new RegExp(`(^|/)${file}$`)),
  line,
  ...(column && { column }),
});

test.each([
  [
    'go-test',
    { passed: 273, failed: 3 },
    3,
    { name: 'TestFormatSigned/units_-1', expected: '"-1.50"', actual: '"-1.-50"', ...at('money_test.go', 17) },
  ],
  [
    'go-test',
    {},
    3,
    { name: 'TestZeroValueBook', message: expect.stringMatching(/^panic: assignment/), ...at('journal.go', 5) },
  ],
  ['oss-go-json', { failed: 9 }, 2, { name: 'TestCornerCases' }],
  [
    'mocha',
    { passed: 240, failed: 21 },
    4,
    {
      name: 'cart multiplies by quantity',
      expected: '750',
      actual: '250',
      transcriptLine: 300,
      ...at('cart.spec.js', 5, 53),
    },
  ],
  ['mocha', {}, 4, { message: 'Error: store is not initialised: call openStore() first', count: 18 }],
  [
    'jest',
    { passed: 15, failed: 16 },
    3,
    { name: 'slots › counts nights', expected: '3', actual: '4', ...at('slots.test.js', 4, 50) },
  ],
  [
    'vitest',
    { passed: 31, failed: 3 },
    3,
    { name: 'src/table.test.js > offers a CSV export', ...at('table.test.js', 8, 12) },
  ],
  ['node-spec', { passed: 180, failed: 3 }, 3, { name: 'finds the zone of a pickup', ...at('lib/shop.js', 3, 24) }],
  ['node-tap', { passed: 180, failed: 3 }, 3, { expected: '750', actual: '250', ...at('m.test.js', 4, 10) }],
  ['pytest', { passed: 119, failed: 62 }, 3, { message: "KeyError: 'unit_price'", count: 60, ...at('etl/rows.py', 3) }],
  ['pytest-no-tb', { failed: 3 }, 3, { name: 'Cart.test_multiplies', message: 'AssertionError: 250 != 750' }],
  [
    'unittest-v',
    { passed: 180, failed: 3 },
    3,
    { message: 'RuntimeError: the tariff cannot be read', ...at('shop.py', 8) },
  ],
  [
    'cargo-test',
    { passed: 180, failed: 3 },
    3,
    { name: 'tests::multiplies', expected: '750', actual: '250', ...at('lib.rs', 6) },
  ],
  ['cargo-build', { errors: 3, warnings: 75 }, 3, { message: 'mismatched types', ...at('src/wal.rs', 6, 5) }],
  ['gxx', { warnings: 216 }, 4, { message: expect.stringMatching(/^no match for/), ...at('src/index.cpp', 5, 12) }],
  ['clang', { warnings: 88 }, 5, { message: expect.stringMatching(/^invalid operands/), ...at('order.cpp', 3, 30) }],
  ['make', { errors: 1 }, 1, { message: "undefined reference to `crc32_update'", ...at('coupon_hash.c', 3) }],
  [
    'tsc',
    { errors: 153 },
    4,
    { message: 'TS2554: Expected 2 arguments, but got 1.', count: 150, ...at('address.ts', 2, 34) },
  ],
  [
    'eslint',
    { errors: 3, warnings: 240 },
    3,
    { message: 'Unreachable code  no-unreachable', ...at('session.js', 43, 3) },
  ],
  ['mypy', { errors: 108 }, 4, { message: expect.stringContaining('amount_due'), ...at('refund.py', 17) }],
  ['ruff', { errors: 121 }, 9, { message: 'F821 Undefined name `amount_due`', ...at('refund.py', 17, 12) }],
  [
    'javac',
    { errors: 2, warnings: 60 },
    2,
    { message: 'cannot find symbol: variable percent', ...at('Coupon.java', 5) },
  ],
  ['maven', { passed: 15, failed: 2 }, 2, { expected: '750', actual: '250', ...at('CartTest.java', 3) }],
  ['java-trace', {}, 1, { message: 'java.lang.RuntimeException: nightly billing run aborted', ...at('Main.java', 12) }],
  ['server-python', {}, 3, { message: "KeyError: 'email'", ...at('server.py', 4) }],
  ['rspec', { failed: 2 }, 2, { name: 'cart multiplies by quantity', expected: '750', actual: '250' }],
  ['gtest', { passed: 119, failed: 3 }, 3, { name: 'Cart.Multiplies', ...at('shop_test.cc', 3) }],
  [
    'unity',
    { passed: 170, failed: 2 },
    2,
    { name: 'test_total_has_tax', expected: '750', actual: '250', ...at('test_cart.c', 174) },
  ],
  [
    'test-unit',
    { failed: 2 },
    2,
    { name: 'test_free_shipping(CartTest)', message: '<true> expected but was', ...at('test_cart.rb', 10) },
  ],
  ['prove-die', { passed: 241 }, 3, { message: expect.stringContaining("Can't locate Shop"), ...at('t/ledger.t', 2) }],
])('%s has the totals %j and %i distinct failures', (name, totals, distinct, failure) => {
  const report = reportIn(outputOf(name));
  expect(report).toMatchObject({ totals, round: 1, complete: true });
  expect(report.failures).toContainEqual(expect.objectContaining(failure));
  expect(report.failures).toHaveLength(distinct);
});

test('every diagnostic is listed with its severity, repeats included', () => {
  const { diagnostics } = reportIn(outputOf('eslint'));
  expect(diagnostics).toHaveLength(243);
  expect(
    diagnostics.filter(({ severity }) => severity === 'error').map(({ transcriptLine }) => transcriptLine),
  ).toEqual([73, 128, 201]);
  expect(reportIn(outputOf('tsc')).diagnostics).toHaveLength(153);
});

test('an error that is printed again under another path to its file is one error', () => {
  expect(reportIn('cart.c:1:2: error: no\ntests/../cart.c:1:2: error: no\n').failures).toMatchObject([{ count: 1 }]);
});

test("a failure's one line has its test's own name, and its line as well as its file", () => {
  const failure = ' FAIL  src/cart.test.ts > cart > adds\nError: no\n ❯ src/cart.test.ts:8:12\n';
  expect(headlineOf(readerOf(failure).view('whole').round.failures[0])).toBe('adds: Error: no (src/cart.test.ts:8)');
});

test('warnings cannot crowd errors out of the list, which says that it is cut', () => {
  const { diagnostics, complete } = reportIn(
    `${numbered(3000, (line) => `a.c:${line}:1: warning: unused`)}a.c:1:1: error: no\n`,
  );
  expect([diagnostics.length, diagnostics.at(-1)?.severity, complete]).toEqual([1001, 'error', false]);
});

test.each([
  'Found 0 errors. Watching for file changes.',
  'Tests run: 4, Failures: 0, Errors: 0, Skipped: 0',
  'test result: ok. 2 passed; 0 failed; 0 ignored',
  '✖ 2 problems (0 errors, 2 warnings)',
  '# fail 0',
  '  error handling\n    ✔ throws an error (3ms)',
  ' ✓ v.test.js > fails with TypeError: bad input 0ms',
  'ok 1 - throws an error',
  'test handles_error ... ok',
  'test_a.py::T::test_handles_error PASSED',
  'gcc -Wall -Werror -Wno-error=unused -c error.c -o src/errors/error.o',
  '   Compiling thiserror v1.0.0',
  'a.c:2:7: warning: ignoring the error [-Wunused-result]',
  '    3 |   puts("error: bad input");',
  '[ERROR] Re-run Maven using the -X switch to enable full debug logging.',
  'GET /api/orders/500 200 500 ms',
  'Use of uninitialized value $total in addition (+) at lib/Cart.pm line 3.',
])('%j is no failure, and is not suspected of being one', (text) => {
  const { round } = readerOf(text).view('whole');
  expect([round.failureCount, round.verdicts.length, round.groups.suspect.total]).toEqual([0, 0, 0]);
});

test('failures of an unknown tool that follow each other each keep their details', () => {
  const failure = (name: string, line: number) =>
    `  Failed ${name} [2 ms]\n  Error Message:\n   System.Exception : no\n  Stack Trace:\n     at Shop.Cart.Zone() in /p/Cart.cs:line ${line}\n`;
  expect(reportIn(failure('Adds', 7) + failure('Zone', 9)).failures).toMatchObject([
    { name: 'Adds', message: 'System.Exception : no', line: 7 },
    { name: 'Zone', line: 9 },
  ]);
});

test("an entry's own level counts, not one that its message names", () => {
  expect(reportIn('2025-01-01 10:00:00 INFO the ERROR counter was reset').failures).toEqual([]);
});

/** Forms that no fixture has, written from memory of each tool. */
test.each([
  'E       assert 2 == 3',
  'main.go:3:2: undefined: x',
  '    ✕ adds (2 ms)',
  'a.cs(1,2): error CS1002: ; expected [/p/a.csproj]',
  '  Failed Shop.CartTests.Adds [12 ms]\n  Error Message:\n   Assert.Equal() Failure\nExpected: 3\nActual:   4',
  'CartTest > adds() FAILED\n    org.opentest4j.AssertionFailedError at CartTest.java:12',
  'e: file:///p/Cart.kt:3:9 Unresolved reference: total',
  'CMake Error at CMakeLists.txt:3 (project):',
  'npm ERR! code E404',
  '* What went wrong:\nCould not resolve all files.\n> Could not find com.acme:ledger:9.9.',
  'make[1]: *** No rule to make target',
  'sh: 1: nope: not found',
  'Killed',
  'Bus error (core dumped)',
  'ERROR: failed to solve: process "/bin/sh -c make" did not complete successfully',
  '10:00:00 AM [vite] Internal server error: Failed to resolve import "./a"',
  '{"level":50,"time":1,"msg":"the queue is closed"}',
  'time=2025-01-01T10:00:00Z level=error msg="the queue is closed"',
  '[GIN] 2025/01/01 - 10:00:00 | 502 | 1ms | 127.0.0.1 | GET "/a"',
])('%j is one failure', (text) => expect(reportIn(text).failures).toHaveLength(1));

test.each([
  ['tsc', '[10:00:01 AM] File change detected. Starting incremental compilation...\n', ''],
  ['vitest', ' RERUN  src/a.ts x1\n', ''],
  ['nodemon', '[nodemon] restarting due to changes...\n', ''],
  ['Jest', '', 'Watch Usage: Press w to show more.\n'],
  ['webpack', '', 'webpack 5.1.0 compiled with 1 error in 20 ms\n'],
])("a new round of %s replaces the last one's failures", (_, start, end) => {
  const round = (name: string) => `${start}a.ts(1,1): error TS2304: Cannot find name '${name}'.\n${end}`;
  const { failures, diagnostics, round: number, roundLine } = reportIn(round('old') + round('fresh'));
  expect([...failures, ...diagnostics].map(({ message }) => message)).toEqual(
    Array(2).fill("TS2304: Cannot find name 'fresh'."),
  );
  expect([number, roundLine]).toEqual([start ? 3 : 2, 3]);
});

test("of tsc's real rounds, only the latest is reported", () => {
  expect(reportIn(outputOf('tsc-watch'))).toMatchObject({
    totals: { errors: 1 },
    round: 2,
    diagnostics: [{ line: 1, column: 21 }],
  });
});

test('asking on the way, with a tail that then changes, leaves no trace', () => {
  const output = `${numbered(1700, (line) => `step ${line}`)}${outputOf('pytest')}${outputOf('tsc')}`;
  const reader = new ReportReader();
  for (const [index, line] of output.split('\n').entries()) {
    reader.add(index + 1, line);
    if (index % 700 === 0) reader.view('whole', ['Error: soon redrawn']);
  }
  reader.flush();
  expect(reportOf(reader.view('whole'))).toEqual(reportIn(output));
  expect(reportIn(output).failures).toHaveLength(7);
});

test('what is kept is bounded, however many different failures there are', () => {
  const word = (number: number) => number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[Number(digit)]!);
  const { round, others } = readerOf(
    numbered(5000, (number) => `error: ${word(number)}\n\nthen ${word(number)}\n`),
  ).view('whole');
  expect([round.failureCount, round.failures.length]).toEqual([5000, 200]);
  expect(others.rare.length).toBeLessThanOrEqual(600);
});

test.each(['', 'web-1  | '])("each member of Python's exception group is a failure, behind the prefix %j", (prefix) => {
  expect(reportIn(outputOf('python-group.piped.txt').replace(/^(?=[^])/gm, prefix)).failures).toMatchObject([
    { message: "KeyError: 'tenant'", ...at('store.py', 2) },
    { message: "ValueError: invalid literal for int() with base 10: 'ten'", ...at('store.py', 4) },
  ]);
});
