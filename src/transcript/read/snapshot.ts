import { NEWLINE, NO_BYTES, type Position, advance, countNewlines, strayBytes, wholeCharacters } from '../log/bytes';
import { type TextLog, seekWithin } from '../log/textLog';

export interface Line {
  number: number;
  /** Of the first byte of `text`. */
  offset: number;
  text: string;
  /** The line goes on beyond what was read. */
  partial: boolean;
}

/** A transcript at one moment: the text committed by then, and the live tail after it. */
export class Snapshot {
  readonly committed: Position;
  /** The end, less a final newline. */
  readonly textEnd: number;
  private readonly endOffset: number;
  private readonly endsMidLine: boolean;
  private countedEnd: Position | undefined;

  constructor(
    private readonly log: TextLog,
    readonly tail: Buffer,
  ) {
    this.committed = log.end;
    this.endOffset = log.end.offset + tail.length;
    this.endsMidLine = tail.length === 0 ? log.endsMidLine : tail.at(-1) !== NEWLINE;
    this.textEnd = this.endsMidLine ? this.endOffset : Math.max(0, this.endOffset - 1);
  }

  /** The tail's lines are counted on demand: each call takes a snapshot of each of its caller's jobs, and few need it. */
  get end(): Position {
    return (this.countedEnd ??= advance(this.committed, this.tail));
  }

  get lines(): number {
    return this.endsMidLine ? this.end.line : this.end.line - 1;
  }

  /** Stops short at text that is gone. Valid until the next write. */
  bytesFrom(offset: number, maxBytes: number): Buffer {
    const parts: Buffer[] = [];
    const end = Math.min(this.endOffset, offset + maxBytes);
    for (let at = offset; at < end;) {
      const part = this.part(at, end);
      if (part.length === 0) break;
      parts.push(part);
      at += part.length;
    }
    return parts.length > 1 ? Buffer.concat(parts) : (parts[0] ?? NO_BYTES);
  }

  /** `from` itself, unless the text there is gone. */
  resume(from: Position): Position {
    while (from.offset < this.committed.offset && this.log.read(from.offset, 1).length === 0) {
      const next = this.log.segmentAfter(from.offset)?.start;
      from = next && next.offset < this.committed.offset ? next : this.committed;
    }
    return from;
  }

  /** The lines that start in the live tail. */
  tailLines(): string[] {
    const lines = splitLines(this.tail, this.committed).map(({ text }) => text);
    return lines.length === 0 || this.startsLine(this.committed.offset) ? lines : lines.slice(1);
  }

  startsLine(offset: number): boolean {
    return offset === 0 || (this.bytesFrom(offset - 1, 1)[0] ?? NEWLINE) === NEWLINE;
  }

  seek(line: number): Position {
    if (line > this.committed.line) return seekWithin(this.tail, this.committed, line);
    const found = this.log.seek(line);
    return found.offset > this.committed.offset ? this.committed : found;
  }

  linesFrom(from: Position, maxBytes: number, maxLines?: number): Line[] {
    const bytes = wholeCharacters(this.bytesFrom(from.offset, maxBytes));
    const lines = splitLines(bytes, from, maxLines);
    const last = lines.at(-1);
    const end = from.offset + bytes.length;
    if (last && last.offset + Buffer.byteLength(last.text) === end) last.partial = end < this.textEnd;
    return lines;
  }

  /** The lines that end at `end` and start no earlier than `floor`. */
  linesBefore(end: Position, maxBytes: number, floor = 0): Line[] {
    let from = Math.max(floor, end.offset - maxBytes);
    let bytes = this.bytesFrom(from, end.offset - from);
    while (from + bytes.length < end.offset) {
      from = Math.max(from + 1, this.resume({ offset: from + bytes.length, line: 0 }).offset);
      bytes = this.bytesFrom(from, end.offset - from);
    }
    bytes = bytes.subarray(strayBytes(bytes));
    const start = { offset: end.offset - bytes.length, line: end.line - countNewlines(bytes) };
    const lines = splitLines(bytes, start);
    if (lines[0]) lines[0].partial = start.offset > floor && !this.startsLine(start.offset);
    return lines;
  }

  private part(from: number, to: number): Buffer {
    const { offset } = this.committed;
    return from < offset
      ? this.log.read(from, Math.min(to, offset) - from)
      : this.tail.subarray(from - offset, to - offset);
  }
}

function splitLines(bytes: Buffer, start: Position, maxLines?: number): Line[] {
  if (bytes.length === 0) return [];
  const end = bytes.at(-1) === NEWLINE ? bytes.length - 1 : bytes.length;
  let next = start.offset;
  return bytes
    .toString('utf8', 0, end)
    .split('\n', maxLines)
    .map((text, index) => {
      const offset = next;
      next += Buffer.byteLength(text) + 1;
      return { number: start.line + index, offset, text, partial: false };
    });
}

/** UTF-8 spends at most three bytes on a UTF-16 unit, so this many hold more than `characters`. */
export function bytesFor(characters: number): number {
  return characters * 3 + 8;
}
