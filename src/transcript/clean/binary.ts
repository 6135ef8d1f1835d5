import { MALFORMED } from './utf8Decoder';

/** Ordinary bytes that make up for one odd one. Higher catches sparser binary, but also text in a legacy encoding. */
const ODD_WEIGHT = 6;

/** About eight odd bytes close together. Lower drops a short word in a legacy encoding; higher lets small files by. */
const BINARY_SCORE = 40;

/** A run of text this long, or with this many lines, ends binary output. Shorter lets an executable's strings by. */
const RECOVERY_LENGTH = 512;
const RECOVERY_LINES = 8;

/** Fewer characters than this, next to binary on the same line, are taken as part of it. */
export const MIN_TEXT_BESIDE_BINARY = 4;
const LEFTOVER = new RegExp(`^[^\\r\\n]{0,${MIN_TEXT_BESIDE_BINARY - 1}}(?:\\r*\\n|\\r*$)`, 'u');

/** Whether a code point has no place in text or in a terminal's everyday controls. */
export function isOdd(code: number): boolean {
  if (code >= 0x20) return code === 0x7f;
  return code === MALFORMED || code < 0x07 || (code > 0x0f && code !== 0x1b);
}

/** Tells a dense burst of odd bytes from strays. */
export class OddDensity {
  private score = 0;
  private lastOffset = -Infinity;

  add(code: number, offset: number): 'first' | 'more' | 'binary' {
    const gap = offset - this.lastOffset;
    this.lastOffset = offset;
    this.score = Math.max(0, this.score - gap);
    const first = this.score === 0 && gap > 2;
    // A NUL after text is a separator, unless it follows every character, as in UTF-16.
    if (code !== 0 || gap <= 2) this.score += ODD_WEIGHT;
    if (this.score < BINARY_SCORE) return first ? 'first' : 'more';
    this.score = 0;
    return 'binary';
  }
}

/** Follows binary output, holding what came since the last odd byte in case it proves to be text again. */
export class BinaryRun {
  private held: number[] = [];
  private lines = 0;

  /** Returns whether the binary output is over. */
  push(code: number, maxLines: number): boolean {
    if (isOdd(code)) {
      if (this.held.length > 0) this.held = [];
      this.lines = 0;
      return false;
    }
    this.held.push(code);
    if (code === 0x0a) this.lines++;
    return this.held.length >= RECOVERY_LENGTH || this.lines >= Math.min(RECOVERY_LINES, maxLines);
  }

  get text(): string {
    return String.fromCodePoint(...this.held).replace(LEFTOVER, '');
  }
}
