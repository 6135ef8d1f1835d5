import { copyPlainText } from './plainText';

const LF = 0x0a;

/** A longer line is committed in pieces. Larger keeps more lines whole; a job may hold a screenful of them. */
export const MAX_LINE_BYTES = 64 * 1024;

/** Holds a terminal's chunk and an ordinary screenful without growing, and costs a short command little. */
const INITIAL_BYTES = 16 * 1024;

/** Clean text as UTF-8: first what is sealed and awaits the next flush, then the lines that may still be redrawn. */
export class LineBuffer {
  private bytes = Buffer.alloc(INITIAL_BYTES);
  view = new DataView(this.bytes.buffer);
  length = 0;
  lineStart = 0;
  private sealed = 0;
  private flushed = 0;

  constructor(private readonly commit: (text: Buffer) => void) {}

  /** The end of the text, counted from the start of the output. */
  get position(): number {
    return this.flushed + this.length;
  }

  get lineBytes(): number {
    return this.length - this.lineStart;
  }

  /** Takes as much as is plain text and returns where it stopped. */
  appendPlain(source: DataView, start: number, end: number): number {
    const count = Math.min(end - start, MAX_LINE_BYTES - this.lineBytes);
    this.reserve(count);
    return copyPlainText(source, start, start + count, this);
  }

  appendCharacter(character: string): void {
    if (character !== '\n' && this.lineBytes + Buffer.byteLength(character) > MAX_LINE_BYTES) this.sealAll();
    this.append(character);
  }

  append(text: string): void {
    this.reserve(text.length * 3);
    const start = this.length;
    this.length += this.bytes.write(text, start);
    if (text.includes('\n')) this.lineStart = this.bytes.lastIndexOf(LF, this.length - 1) + 1;
  }

  takeUnfinishedLine(): string {
    const line = this.bytes.toString('utf8', this.lineStart, this.length);
    this.length = this.lineStart;
    return line;
  }

  /** Removes the last finished line, unless it is sealed. There must be no unfinished one. */
  takeFinishedLine(): string | undefined {
    if (this.length === this.sealed) return undefined;
    this.truncate(this.position - 1);
    return this.takeUnfinishedLine();
  }

  /** Drops what follows a position, as far as it is not sealed. */
  truncate(position: number): void {
    let end = Math.max(this.sealed, position - this.flushed);
    if (end >= this.length) return;
    while ((this.view.getUint8(end) & 0xc0) === 0x80) end--; // A redraw may have moved a character across it.
    this.length = end;
    this.lineStart = this.startOfLine(end);
  }

  /** Makes all but the last `count` finished lines final. */
  sealAllBut(count: number): void {
    let start = this.lineStart;
    for (let kept = 0; kept < count && start > this.sealed; kept++) start = this.startOfLine(start - 1);
    this.sealed = start;
  }

  sealAll(): void {
    this.sealed = this.lineStart = this.length;
  }

  liveText(): string {
    return this.bytes.toString('utf8', this.sealed, this.length);
  }

  flush(): void {
    const count = this.sealed;
    if (count === 0) return;
    const text = Buffer.allocUnsafe(count);
    this.bytes.copy(text, 0, 0, count);
    this.bytes.copyWithin(0, count, this.length);
    this.length -= count;
    this.lineStart -= count;
    this.flushed += count;
    this.sealed = 0;
    this.commit(text);
  }

  private startOfLine(end: number): number {
    return end <= this.sealed ? this.sealed : Math.max(this.sealed, this.bytes.lastIndexOf(LF, end - 1) + 1);
  }

  private reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const larger = Buffer.alloc(2 * (this.length + count));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }
}
