import { headOf } from '../../common/format';
import { ERROR_HINTS, type ErrorMatch, recogniseError } from '../errorLines';
import { NEWLINE, type Position, countNewlines, wholeCharacters } from '../log/bytes';
import { LiteralSearch } from './literalSearch';

export interface ErrorLine extends ErrorMatch {
  at: Position;
  text: string;
  /** Lower is shown first. */
  tier: number;
}

/** What the recogniser is promised. Errors announce themselves early in a line. */
const JUDGED_BYTES = 1000;
/** Enough for a compiler's message, without one line using up a result. */
const KEPT_CHARACTERS = 400;
/** Kept from each end of each tier: about what the largest result has room for. */
const KEPT_PER_END = 150;
/** Lines that differ only in their numbers count as distinct errors up to here, and as a flood after. */
const FEW_REPEATS = 10;
const MAX_REPEATS = 100;
/** Verdicts remembered, so that a flood of like lines is not judged line by line. */
const MAX_SHAPES = 4096;

const hints = new LiteralSearch(ERROR_HINTS);

/** Collects the lines that report errors as text goes by, in bounded memory. */
export class ErrorScanner {
  private found: ErrorLine[] = [];
  private readonly shapes = new Map<number, { match: ErrorMatch | undefined; repeats: number }>();

  get errors(): ErrorLine[] {
    return this.found;
  }

  scan(text: Buffer, start: Position, startsMidLine: boolean): void {
    let counted = 0;
    let line = start.line;
    let hit = hints.find(text, startsMidLine ? text.indexOf(NEWLINE) + 1 || text.length : 0);
    while (hit >= 0) {
      const first = text.lastIndexOf(NEWLINE, hit) + 1;
      const newline = text.indexOf(NEWLINE, hit);
      const last = newline < 0 ? text.length : newline;
      const error = this.judge(text, first, Math.min(last, first + JUDGED_BYTES));
      if (error) {
        line += countNewlines(text.subarray(counted, first));
        counted = first;
        this.found.push({ ...error, at: { offset: start.offset + first, line } });
        if (this.found.length > KEPT_PER_END * 12) this.found = thinErrors(this.found);
      }
      hit = hints.find(text, last + 1);
    }
  }

  private judge(text: Buffer, from: number, to: number): Omit<ErrorLine, 'at'> | undefined {
    const key = shapeOf(text, from, to);
    let shape = this.shapes.get(key);
    if (shape && (!shape.match || shape.repeats >= MAX_REPEATS)) return undefined;
    const line = wholeCharacters(text.subarray(from, to)).toString();
    if (!shape) {
      if (this.shapes.size >= MAX_SHAPES) this.shapes.clear();
      this.shapes.set(key, (shape = { match: recogniseError(line), repeats: 0 }));
    }
    if (!shape.match) return undefined;
    const kept = line.length > KEPT_CHARACTERS ? `${headOf(line, KEPT_CHARACTERS)}…` : line;
    return { ...shape.match, text: kept, tier: tierOf(shape.match, shape.repeats++) };
  }
}

function tierOf({ rank }: ErrorMatch, repeats: number): number {
  if (rank === 2) return repeats === 0 ? 0 : repeats < FEW_REPEATS ? 1 : 3;
  return repeats === 0 ? 2 : 4;
}

/** A hash that sees of each number only whether it is zero, since "0 errors" is not "3 errors". */
function shapeOf(text: Buffer, from: number, to: number): number {
  let hash = 0x811c9dc5 | 0;
  let number = 0;
  for (let index = from; index < to; index++) {
    const byte = text[index]!;
    if (byte >= 0x30 && byte <= 0x39) {
      number |= byte === 0x30 ? 0x100 : 0x300;
    } else {
      hash = Math.imul(hash ^ byte ^ number, 0x01000193);
      number = 0;
    }
  }
  return Math.imul(hash ^ number, 0x01000193) >> 1;
}

/** The earliest and the latest of each tier. */
export function thinErrors(errors: ErrorLine[]): ErrorLine[] {
  return [...new Set(errors.map(({ tier }) => tier))].flatMap((tier) =>
    errors
      .filter((error) => error.tier === tier)
      .filter((_, index, { length }) => index < KEPT_PER_END || index >= length - KEPT_PER_END),
  );
}
