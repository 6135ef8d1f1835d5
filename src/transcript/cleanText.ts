import type { TerminalSize } from '../common/terminalSize';
import { BinaryRun, isOdd, MIN_TEXT_BESIDE_BINARY, OddDensity } from './clean/binary';
import { Interpreter } from './clean/interpreter';
import { LineBuffer } from './clean/lineBuffer';
import { SequenceParser } from './clean/sequenceParser';
import { MALFORMED, Utf8Decoder } from './clean/utf8Decoder';

/** A large write is committed in slices of this size. Larger means fewer commits and a larger buffer. */
const SLICE_BYTES = 64 * 1024;

/**
 * Turns a terminal's bytes into the text that a person would finally see, however the bytes were split.
 * `commit` receives well-formed UTF-8 that it may keep: whole lines, but for the pieces of an enormous one.
 */
export class CleanText {
  private readonly buffer: LineBuffer;
  private readonly interpreter: Interpreter;
  private readonly parser: SequenceParser;
  private readonly decoder = new Utf8Decoder((code) => this.accept(code));
  private readonly density = new OddDensity();
  private bytesRead = 0;
  /** Where the text will be cut if the current burst of odd bytes proves to be binary. */
  private burstStart = 0;
  private binaryRun: BinaryRun | undefined;
  private sawBinary = false;
  private unparsed = 0;

  constructor(
    private size: TerminalSize,
    commit: (text: Buffer) => void,
  ) {
    this.buffer = new LineBuffer(commit);
    this.interpreter = new Interpreter(this.buffer, size);
    this.parser = new SequenceParser(this.interpreter);
  }

  /** Whether binary output was seen, and left out. */
  get binary(): boolean {
    return this.sawBinary;
  }

  /** Whether the alternate screen is on. What is drawn there is left out. */
  get fullScreen(): boolean {
    return this.interpreter.fullScreen;
  }

  /** Grows with each write that may have ended a control sequence other than a colour. */
  get sequences(): number {
    return this.parser.sequences + this.unparsed;
  }

  write(bytes: Buffer): void {
    const source = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
      this.read(source, start, Math.min(bytes.length, start + SLICE_BYTES));
      this.flush();
    }
  }

  resize(size: TerminalSize): void {
    this.size = size;
    this.interpreter.resize(size);
    this.flush();
  }

  /** The live lines after the committed text. The last is the unfinished line ('' when output ended in a newline). */
  tail(): string[] {
    if (!this.binaryRun) return this.interpreter.liveText().split('\n');
    const committed: Buffer[] = [];
    const preview = new CleanText(this.size, (text) => committed.push(text));
    preview.write(Buffer.from(this.binaryRun.text));
    preview.finish();
    return Buffer.concat(committed).toString().split('\n').slice(-this.size.rows);
  }

  /** Commits the tail; an unfinished last line is committed without a newline. */
  finish(): void {
    this.decoder.end();
    this.leaveBinary();
    this.interpreter.settle();
    this.buffer.sealAll();
    this.buffer.flush();
  }

  private read(source: DataView, start: number, end: number): void {
    const origin = this.bytesRead - start;
    let at = start;
    while (at < end) {
      if (!this.binaryRun && this.interpreter.appending && this.parser.idle && this.decoder.idle) {
        at = this.buffer.appendPlain(source, at, end);
        if (at === end) break;
      }
      this.bytesRead = origin + at;
      this.decoder.push(source.getUint8(at++));
    }
    this.bytesRead = origin + end;
  }

  private flush(): void {
    this.interpreter.sealUnreachable();
    this.buffer.flush();
  }

  private accept(code: number): void {
    if (this.binaryRun) {
      this.unparsed++;
      if (this.binaryRun.push(code, this.size.rows)) this.leaveBinary();
      return;
    }
    if (isOdd(code)) {
      const verdict = this.density.add(code, this.bytesRead);
      if (verdict === 'binary') return this.enterBinary();
      if (verdict === 'first') this.burstStart = this.endOfText();
    }
    this.parser.push(code === MALFORMED ? 0xfffd : code);
  }

  private endOfText(): number {
    // Rows being redrawn have no position yet, and a few characters of noise are better than losing them.
    if (!this.interpreter.appending) return Infinity;
    const { position, lineBytes } = this.buffer;
    return lineBytes < MIN_TEXT_BESIDE_BINARY ? position - lineBytes : position;
  }

  private enterBinary(): void {
    this.sawBinary = true;
    this.binaryRun = new BinaryRun();
    this.parser.reset();
    this.interpreter.settle();
    this.interpreter.sealUnreachable();
    this.buffer.truncate(this.burstStart);
    if (this.buffer.lineBytes > 0) this.buffer.append('\n');
    this.buffer.sealAll();
  }

  private leaveBinary(): void {
    const text = this.binaryRun?.text ?? '';
    this.binaryRun = undefined;
    for (const character of text) this.parser.push(character.codePointAt(0)!);
  }
}
