import { LINE_SLOTS, copyPlainText } from './plainText';

/** A longer line is committed in pieces. Larger keeps more lines whole; a job may hold a screenful of them. */
export const MAX_LINE_BYTES = 64 * 1024;

/**
 * The most text that stays redrawable, unless the screen alone holds more. Larger folds taller and wider blocks,
 * but the live tail is saved, searched and sent to the editor anew at each change.
 */
const MAX_LIVE_BYTES = 64 * 1024;

/** Holds a terminal's chunk and an ordinary screenful without growing, and costs a short command little. */
const INITIAL_BYTES = 16 * 1024;

/**
 * Clean text as UTF-8. Sealed text is final; the lines after it may still be taken back and redrawn.
 *
 *     | committed | sealed | finished lines | unfinished line |
 *     0        flushed   sealed         lineStart           length
 */
export class LineBuffer {
  private bytes = Buffer.alloc(INITIAL_BYTES);
  view = new DataView(this.bytes.buffer);
  length = 0;
  lineStart = 0;
  /** The position in the whole text of the buffer's first byte. */
  base = 0;
  /** How many lines are finished, and a ring of the positions at which the latest of them end. */
  lines = 0;
  readonly lineEnds = new Float64Array(LINE_SLOTS);
  private sealedLines = 0;
  private sealed = 0;
  private flushed = 0;

  constructor(private readonly commit: (text: Buffer) => void) {}

  /** The end of the text, counted from the start of the output. */
  get position(): number {
    return this.base + this.length;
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
    for (let from = 0; from < text.length;) {
      const lineEnd = text.indexOf('\n', from) + 1;
      this.length += this.bytes.write(text.slice(from, lineEnd || undefined), this.length);
      if (lineEnd === 0) return;
      this.lineStart = this.length;
      this.lineEnds[this.lines++ % LINE_SLOTS] = this.position;
      from = lineEnd;
    }
  }

  /** Ends the unfinished line, if there is one, and commits all the text and then `text`. */
  commitWith(text: Buffer): void {
    if (this.lineBytes > 0) this.append('\n');
    this.sealAll();
    this.flush();
    this.base += text.length;
    if (text.length > 0) this.commit(text);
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
    let end = Math.max(this.sealed, position - this.base);
    if (end >= this.length) return;
    while ((this.view.getUint8(end) & 0xc0) === 0x80) end--; // A redraw may have moved a character across it.
    this.length = end;
    while (this.lines > this.sealedLines && this.endOfLine(this.lines) > end) this.lines--;
    this.lineStart = this.lines > this.sealedLines ? this.endOfLine(this.lines) : this.sealed;
  }

  /** Seals all but the last `most` finished lines, and more while those are large, but leaves `least`. */
  sealAllBut(least: number, most = least): void {
    const surplus = this.lines - Math.min(LINE_SLOTS - 1, Math.max(0, least, most));
    if (surplus > this.sealedLines) this.sealThrough(surplus);
    while (this.lineStart - this.sealed > MAX_LIVE_BYTES && this.lines - this.sealedLines > least) {
      this.sealThrough(this.sealedLines + 1);
    }
  }

  sealAll(): void {
    this.sealed = this.lineStart = this.length;
    this.sealedLines = this.lines;
  }

  /** Valid until the next change. */
  liveText(): Buffer {
    return this.bytes.subarray(this.sealed, this.length);
  }

  /** Commits the sealed text. */
  flush(): void {
    if (this.sealed === this.flushed) return;
    const text = Buffer.allocUnsafe(this.sealed - this.flushed);
    this.bytes.copy(text, 0, this.flushed, this.sealed);
    this.flushed = this.sealed;
    this.commit(text);
  }

  private endOfLine(line: number): number {
    return this.lineEnds[(line - 1) % LINE_SLOTS]! - this.base;
  }

  private sealThrough(line: number): void {
    this.sealed = this.endOfLine(line);
    this.sealedLines = line;
  }

  /** Committed text is dropped only when its room is needed, so the live lines are not moved at every write. */
  private reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const dropped = this.flushed;
    const size = 2 * (this.length - dropped + count);
    const target = size > this.bytes.length ? Buffer.alloc(Math.ceil(size * 1.5)) : this.bytes;
    this.length = this.bytes.copy(target, 0, dropped, this.length);
    this.bytes = target;
    this.view = new DataView(target.buffer);
    this.base += dropped;
    this.lineStart -= dropped;
    this.sealed -= dropped;
    this.flushed = 0;
  }
}
