// A terminal's bytes to clean text. Plain text takes the fast path; every other byte goes the long way round.
//
//   bytes ─→ plainText ───────────────────────────────────────────────────────────────────→ lineBuffer ─→ commit
//     └─→ utf8Decoder ─→ binary (left out) ─→ sequenceParser ─→ screens ─→ interpreter ─→ screen ─┘
//                                                  (main or alternate)         (the rows being redrawn)
import type { TerminalSize } from '../common/terminalSize';
import { BinaryRun, isOdd, MIN_TEXT_BESIDE_BINARY, OddDensity } from './clean/binary';
import type { LineBuffer } from './clean/lineBuffer';
import { Screens } from './clean/screens';
import { SequenceParser } from './clean/sequenceParser';
import { MALFORMED, Utf8Decoder } from './clean/utf8Decoder';
import { NO_BYTES } from './log/bytes';

/** A large write is committed in slices of this size. Larger means fewer commits and a larger buffer. */
const SLICE_BYTES = 64 * 1024;

/**
 * Gives the text that a person would finally see, and what a terminal would have hidden, however the bytes were split.
 * `commit` receives well-formed UTF-8 that it may keep: whole lines, but for the pieces of an enormous one.
 */
export class CleanText {
  private readonly screens: Screens;
  private readonly parser: SequenceParser;
  private readonly decoder = new Utf8Decoder((code) => this.accept(code));
  private readonly density = new OddDensity();
  private bytesRead = 0;
  /** Where the text is cut if the current burst of odd bytes proves to be binary. */
  private burstStart: { buffer: LineBuffer; position: number } | undefined;
  private binaryRun: BinaryRun | undefined;
  private earlierBinaryLines = 0;
  /** Code points that passed as binary output, any of which may have ended a sequence for the terminal. */
  private unparsed = 0;

  constructor(
    private size: TerminalSize,
    commit: (text: Buffer) => void,
  ) {
    this.screens = new Screens(size, commit);
    this.parser = new SequenceParser(this.screens);
  }

  /** How many lines were left out as binary output, whole or in part. */
  get binaryLines(): number {
    return this.earlierBinaryLines + (this.binaryRun?.lines ?? 0);
  }

  /** Whether a program is drawing on the alternate screen, which is no part of the tail. */
  get fullScreen(): boolean {
    return this.screens.fullScreen;
  }

  /** While a pager or an editor is showing, the offset from which the text is what it scrolled past. */
  get pagedFrom(): number | undefined {
    return this.screens.pagedFrom;
  }

  /** Grows with each write that may have ended a control sequence other than a colour. */
  get sequences(): number {
    return this.parser.sequences + this.unparsed;
  }

  write(bytes: Buffer): void {
    const source = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
      this.read(source, start, Math.min(bytes.length, start + SLICE_BYTES));
      this.screens.flush();
    }
  }

  resize(size: TerminalSize): void {
    this.size = size;
    this.screens.resize(size);
    this.screens.flush();
  }

  /**
   * The live lines after the committed text. The last may be unfinished. They stay bytes, since a chatty job's are read
   * ten times a second, and strings of that size keep the garbage collector copying.
   */
  tail(): Buffer {
    if (!this.binaryRun) return this.screens.liveText();
    const committed: Buffer[] = [];
    const preview = new CleanText(this.size, (text) => committed.push(text));
    preview.write(Buffer.from(this.binaryRun.text));
    preview.finish();
    return Buffer.from(Buffer.concat(committed).toString().split('\n').slice(-this.size.rows).join('\n'));
  }

  /** Commits the tail; an unfinished last line is committed without a newline. */
  finish(): void {
    this.decoder.end();
    this.leaveBinary();
    this.screens.finish();
  }

  private read(source: DataView, start: number, end: number): void {
    const origin = this.bytesRead - start;
    let at = start;
    while (at < end) {
      const { current } = this.screens;
      if (!this.binaryRun && current.appending && this.parser.idle && this.decoder.idle) {
        at = current.buffer.appendPlain(source, at, end);
        if (at === end) break;
      }
      this.bytesRead = origin + at;
      this.decoder.push(source.getUint8(at++));
    }
    this.bytesRead = origin + end;
  }

  private accept(code: number): void {
    if (this.binaryRun) {
      this.unparsed++;
      if (this.binaryRun.push(code, this.size.rows)) this.leaveBinary();
      return;
    }
    if (isOdd(code)) {
      const verdict = this.density.add(code, this.bytesRead, this.screens.current.buffer.lines);
      if (verdict === 'binary') return this.enterBinary();
      if (verdict === 'first') this.markBurstStart();
    }
    this.parser.push(code === MALFORMED ? 0xfffd : code);
  }

  private markBurstStart(): void {
    const { buffer, appending } = this.screens.current;
    const position = buffer.position - (buffer.lineBytes < MIN_TEXT_BESIDE_BINARY ? buffer.lineBytes : 0);
    // Rows being redrawn have no position yet, and a few characters of noise are better than losing them.
    this.burstStart = appending ? { buffer, position } : undefined;
  }

  private enterBinary(): void {
    const { current } = this.screens;
    const { buffer } = current;
    this.binaryRun = new BinaryRun();
    this.parser.reset();
    current.settle();
    current.sealUnreachable();
    const { lines } = buffer;
    if (this.burstStart?.buffer === buffer) buffer.truncate(this.burstStart.position);
    this.earlierBinaryLines += lines - buffer.lines;
    buffer.commitWith(NO_BYTES);
  }

  private leaveBinary(): void {
    const text = this.binaryRun?.text ?? '';
    this.earlierBinaryLines = this.binaryLines;
    this.binaryRun = undefined;
    for (const character of text) this.parser.push(character.codePointAt(0)!);
  }
}
