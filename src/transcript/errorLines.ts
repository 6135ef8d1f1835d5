export interface ErrorMatch {
  /** 2: a diagnostic or failure in a known tool's own form; 1: merely reads like an error. Rank 2 is kept first when room is short. */
  rank: 1 | 2;
  /** Neighbouring lines that belong to it, such as ESLint's file name or rustc's location. At most 3 each. */
  before: number;
  after: number;
}

type Rule = readonly [pattern: RegExp, before: number, after: number];

/** Lines that may quote any error without being one: passing or merely announced tests, warnings, source excerpts. */
const HARMLESS: readonly RegExp[] = [
  /^\s*(?:[✓✔√○↓▶﹣] |ok\s|PASS(?:ED)?\b|Passed |# Subtest: |=== (?:RUN|PAUSE|CONT)\b|--- (?:PASS|SKIP):)/,
  / \.\.\. (?:ok|ignored|skipped|expected failure)\b| (?:PASSED|SKIPPED|XFAIL)\b|^not ok .*# TODO\b/,
  /^\s*(?:\d+:\d+ +|npm )?\[?(?:warn|warning|note|help)[\]:\s]/i,
  /[\d)](?::| -) (?:warning|note)[: ]|^(?:\S+ )?\w*Warning: /,
  /^\s*(?:> *)?(?:\d+ ?)?\|/,
];

/** Advice and padding that follow a failure under the same prefix. They would crowd out the failure itself. */
const BOILERPLATE: readonly RegExp[] = [
  /^\[ERROR\]\s*(?:$|To see the full|Re-run Maven|For more information|(?:-> )?\[Help \d|After correcting|mvn <|Please refer to|See )/,
  /^npm (?:error|ERR!)\s*(?:$|A complete log|To see a list|npm run$)/,
];

/**
 * The first match wins. To stay linear, a pattern is either anchored or starts at a literal that bounds its scan,
 * and no two neighbouring repeats can take the same characters.
 */
const KNOWN_FORMS: readonly Rule[] = [
  // Maven and npm prefix every line of a report, so only javac's details need fetching.
  [/^\[ERROR\] .*:\[\d+,\d+\] /, 0, 2],
  [/^\[(?:ERROR|FATAL)\] |^\[INFO\] BUILD FAILURE|^npm (?:error|ERR!) /, 0, 0],

  // Compilers and linters.
  [/\.java:\d+: error: /, 0, 3], // The source, a caret, the symbol.
  [/(?:^|\s)error TS\d+: /, 0, 2],
  [/:\d+: (?:fatal |internal compiler )?error: /, 0, 2], // gcc, clang, mypy
  [/: (?:fatal )?error [A-Z]+\d+ ?: /, 0, 0], // MSVC, dotnet
  [/^\s+\d+:\d+ +error /, 3, 0], // ESLint names the file once, above all its problems.
  [/^error(?:\[E\d+\])?: /, 0, 3], // rustc: the location, a gutter, the source.
  [/^\S+\.go:\d+:\d+: /, 0, 0],
  [/: undefined reference to /, 1, 0],
  [/^[\w./+-]+: (?:fatal )?error: |^fatal(?: error)?: /, 0, 0],
  [/^g?make(?:\[\d+\])?: \*\*\* (?!Waiting)/, 0, 0],
  [/^CMake Error\b|^\s*(?:✘ )?\[ERROR\] \S|^FAILURE: /, 0, 3],

  // Test runners.
  [/^\s*not ok \d/, 0, 3],
  [/^ *✖ \S|^ +[×✕] \S/, 0, 1],
  [/^\s+● (?!Console$)\S/, 0, 3], // Jest; systemd's bullet is not indented.
  [/^\s*(?:--- FAIL: |Failed \S+ \[)/, 0, 3], // go, dotnet
  [/^\s*FAIL(?:ED)?(?:[:\s]|$)|^ERROR(?:: \w+ \([\w.]+\)| \S+\.py\b)/, 0, 0],
  [/ \.\.\. (?:FAIL|FAILED|ERROR)$|^test result: FAILED|^\S+::\S+ (?:FAILED|ERROR)\b|<<< (?:FAILURE|ERROR)!/, 0, 0],
  [/^E {3,}(?:assert |[\w.]*(?:Error|Exception)\b)/, 1, 2], // pytest
  [/^\S+\.py:\d+: \w*(?:Error|Exception)$/, 0, 0],
  [/^\s+error: (?:\|-$|['"])/, 0, 3], // TAP

  // Exceptions and crashes.
  [/^thread '.* panicked at |^panic: /, 0, 3],
  [/^\s*Traceback \(most recent call last\):/, 0, 2],
  [/^(?:Exception in thread "|Unhandled exception\. |Caused by: [\w.$]*(?:Error|Exception)\b)/, 0, 2],
  // Python's frame precedes the exception and JavaScript's follows it, and the line does not say which it is.
  [/^\s*(?:Uncaught )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?: |^[\w.$]*(?:Error|Exception)$/, 3, 3],
  [/(?:^|\d |: )(?:Segmentation fault|Bus error|Aborted|Killed)(?:$|: \d| \(core dumped\)| {2})/, 0, 0],
  [/^FATAL ERROR: |: Killed process \d|ERROR: \w{1,20}Sanitizer|^\S+ \S+:\d+: .* failed\.$/, 0, 0],

  // The shell, and the utilities that report as it does.
  [/^\S+: (?:.*: )?(?:command not found|not found$|No such file or directory|Permission denied)/, 0, 0],
  [/: unbound variable$/, 0, 0],
  [/: line \d+: syntax error/, 0, 1],
];

/** A word that stands alone, and so is no part of a path, flag, package name or identifier. */
const ERROR_WORD =
  /(?<![^\s[("'])(?:[Ee]rrors?|ERRORS?|[Ff]ail(?:ed|ures?)|FAIL(?:ED|URES?)?|fatal|FATAL|[Ee]xception)(?=$|[\s:,;!\])]|\.(?!\S))/;
const OTHER_SIGNS = /[a-z](?:Error|Exception): |: (?:No such file|Permission denied)|^[#ℹ] fail [1-9]|level=error\b/;

/** "0 errors", "no tests failed", "Failures: 0". In "Failures: 0 Errors: 1" the zero belongs to the word before it. */
const NONE_COUNTED =
  /\b(?:errors?|failed|failures?)(?:: {0,8}|=| )(?:0|none|null|false)(?![\w.])|(?<![\w.])(?:0|no|zero|without) (?:\w{1,20} )?(?:errors?|failed|failures?)\b/gi;

/** Judges one line of clean text (no colours, no newline), already cut to 1,000 characters. */
export function recogniseError(line: string): ErrorMatch | undefined {
  const matches = (pattern: RegExp): boolean => pattern.test(line);
  if (HARMLESS.some(matches) || BOILERPLATE.some(matches)) return undefined;
  if (/^\s*✖ \d+ problems? \(0 errors/.test(line)) return undefined; // ESLint, with warnings only.

  const rule = KNOWN_FORMS.find(([pattern]) => matches(pattern));
  if (rule) return { rank: 2, before: rule[1], after: rule[2] };

  const readsLikeError = ERROR_WORD.test(line.replace(NONE_COUNTED, '_')) || matches(OTHER_SIGNS);
  return readsLikeError ? { rank: 1, before: 0, after: 0 } : undefined;
}

/** Every line that recogniseError accepts has one of these, so a log can be scanned without decoding or splitting it. */
export const ERROR_HINTS: readonly string[] = [
  ...['rror', 'ERRO', 'ERR!', 'fail', 'Fail', 'FAIL', 'fatal', 'FATAL', 'xception', 'panic', 'Traceback', 'not ok '],
  ...['not found', 'No such file', 'Permission denied', 'undefined reference', 'unbound variable'],
  ...['Segmentation fault', 'Aborted', 'Killed', '.go:', ': *** ', '✕ ', '✖ ', '● ', ' × '],
];
