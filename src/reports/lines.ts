import { headOf } from '../common/format';

/** How far a rule may look each way: over a long traceback or a dump of a page, at a cost in memory and in rereading. */
export const REACH = 1500;
/** Trouble announces itself early in a line, and this bounds the work of every pattern. */
export const JUDGED_CHARS = 1000;

/** What runners of other programs put before each line: CI, BuildKit, Compose, concurrently, Turborepo, pnpm, a box's side. */
const PREFIX =
  /^(?:│(?: |$)|\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}Z |#\d+ \d+\.\d+(?: |$)|[a-z][\w.-]*[-_]\d+ +\|(?: |$)|\[\d\](?: |$)|[@a-z][\w/-]*[: ](?:build|test|lint|dev|typecheck|check):(?: |$))/;

/** Python draws a gutter beside an exception group's tracebacks, and a rule between them. */
const GROUP_START = /^ +(?:\+ Exception Group Traceback |\| \S.* \(\d+ sub-exceptions?\)$)/;
const GROUP_GUTTER = /^ +(?:[+|] Exception Group (?=Traceback)|\|(?: |$)|\+-.*)/;

/** The lines near the one being read, by their numbers in the transcript. */
export class Lines {
  private texts: string[] = [];
  private bodies: string[] = [];
  private inGroup: boolean[] = [];
  first = 1;
  /** The highest line that has been asked for since this was last set. */
  furthest = 0;

  /** The number of the next line to come. */
  get end(): number {
    return this.first + this.texts.length;
  }

  /** The line as rules see it, without a runner's prefix, a gutter or trailing space. Empty if it is out of reach. */
  at(line: number): string {
    if (line > this.furthest) this.furthest = line;
    return this.bodies[line - this.first] ?? '';
  }

  /** The line as it was printed, or its start and `…`. */
  printed(line: number): string | undefined {
    if (line > this.furthest) this.furthest = line;
    return this.texts[line - this.first];
  }

  /** The first line from `from` on that meets `test`, or else the first that is out of reach. */
  until(from: number, test: (text: string, line: number) => boolean, reach = REACH): number {
    const end = Math.min(this.end, from + reach);
    let line = from;
    while (line < end && !test(this.at(line), line)) line++;
    if (line > this.furthest) this.furthest = line;
    return line;
  }

  /** The nearest line before `from` that meets `test`. */
  before(from: number, test: (text: string, line: number) => boolean, reach = REACH): number | undefined {
    for (let line = from - 1; line >= Math.max(this.first, from - reach); line--) {
      if (test(this.at(line), line)) return line;
    }
    return undefined;
  }

  /** The first line from `from` on that is not empty, if one is near. */
  nextFilled(from: number): number {
    return this.until(from, (text) => text !== '', 3);
  }

  push(text: string): void {
    const kept = text.length > JUDGED_CHARS ? `${headOf(text, JUDGED_CHARS)}…` : text;
    this.texts.push(kept);
    const body = bodyOf(kept).trimEnd();
    // Elsewhere the same gutter marks a compiler's excerpt of source, so it is removed only within a group.
    const inGroup = (this.inGroup.at(-1) === true && GROUP_GUTTER.test(body)) || GROUP_START.test(body);
    this.inGroup.push(inGroup);
    this.bodies.push(inGroup ? body.replace(GROUP_GUTTER, '') : body);
  }

  /** Forgets the lines outside this range. */
  keep(first: number, end: number): void {
    const range = [Math.max(0, first - this.first), end - this.first] as const;
    this.texts = this.texts.slice(...range);
    this.bodies = this.bodies.slice(...range);
    this.inGroup = this.inGroup.slice(...range);
    this.first = Math.max(first, this.first);
  }
}

function bodyOf(text: string): string {
  if (!text.startsWith('{"Time":') || !text.includes('"Action":')) return text.slice(PREFIX.exec(text)?.[0].length);
  // An event of go test -json, which holds a line of the plain report. A long one has been cut, so it is not parsed.
  const output = /"Output":"((?:[^"\\]|\\.)*)/.exec(text)?.[1] ?? '';
  return output.replace(/\\(u\w{4}|.)/g, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : ({ n: '', t: '\t' }[code] ?? code),
  );
}

export function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}
