import { setImmediate as nextTurn } from 'node:timers/promises';
import { JUDGED_CHARS } from '../../reports/lines';
import { ReportReader } from '../../reports/reader';
import type { IsNew, Tally } from '../../reports/tally/tally';
import { NEWLINE, type Position, countNewlines } from '../log/bytes';
import { FloodSearch } from './floodSearch';

/** The newest text waits unread until someone asks, so a short command costs nothing and the end is always read. */
const WAITING_BYTES = 96 * 1024;
/**
 * Reading a line costs about ten times what the rest of the engine spends on it, so only this many are read as they
 * come. Faster text waits, up to a burst's size. More than that is a flood, which is only searched for errors.
 */
const LINES_PER_MS = 2;
const BURST = { lines: 25_000, bytes: 3 * 1024 * 1024 };
/** The most allowance that is saved up. A flood is read again only with all of it, since each break may cut a failure. */
const SAVED_LINES = 4000;
/** A long line counts as several. */
const LINE_BYTES = 100;
/** How far a flood's errors may overdraw the allowance: doubtful ones, sure ones, and sure ones without surroundings. */
const OVERDRAFT = { doubtful: -5000, sure: -20_000, bare: -40_000 };
const BYTES_BEFORE = 2048;
const BYTES_AFTER = 8192;
/** Waiting text is read in pieces of this size, and other work runs after each `TURN_MS` of that. */
const PIECE_BYTES = 4096;
const TURN_MS = 2;

/** Whole lines, but that the last may be the start of an enormous one. */
interface Chunk {
  bytes: Buffer;
  start: Position;
}

/** Gives a transcript's text to a report's reader, no faster than is affordable. */
export class ReportFeed {
  private startedReader: ReportReader | undefined;
  private readonly search = new FloodSearch();
  private readonly waiting: Chunk[] = [];
  private waitingBytes = 0;
  private allowance = SAVED_LINES / 2;
  private allowedAt = performance.now();
  private flooded = false;
  private previous: Chunk | undefined;
  /** The offsets up to which text has been read, and up to which it belongs to an error's surroundings. */
  private readTo = 0;
  private wantedTo = 0;
  private turnEndsAt: number | undefined;
  private finishing: Promise<void> | undefined;

  add(text: Buffer, { offset, line }: Position, startsMidLine: boolean): void {
    const skipped = startsMidLine ? text.indexOf(NEWLINE) + 1 || text.length : 0;
    if (skipped === text.length) return;
    const start = { offset: offset + skipped, line: line + Number(startsMidLine) };
    this.waiting.push({ bytes: text.subarray(skipped), start });
    this.waitingBytes += text.length - skipped;
    while (this.waitingBytes - this.waiting[0]!.bytes.length >= WAITING_BYTES) {
      const affordable = this.affordable();
      const isBurst = this.waitingBytes <= BURST.bytes && line - this.waiting[0]!.start.line <= BURST.lines;
      if (affordable && isBurst) {
        if (!this.turnHasTime()) return;
        this.readPiece();
        continue;
      }
      if (!affordable) this.flooded ||= !isBurst;
      if (!affordable && !this.flooded) return;
      const chunk = this.waiting.shift()!;
      this.waitingBytes -= chunk.bytes.length;
      if (affordable) this.read(chunk);
      else this.skim(chunk);
      this.previous = chunk;
    }
  }

  private catchUp(): void {
    while (this.catchUpOnPiece());
  }

  /** Reads the text that waits now, a little at a time, so that a view then holds up no other work for long. */
  async catchUpInTurns(): Promise<void> {
    const last = this.waiting.at(-1);
    const end = last ? last.start.offset + last.bytes.length : 0;
    await (this.finishing ?? inTurns(() => this.catchUpOnPiece(end)));
  }

  /** There is no more text, so none need be kept. */
  finish(): void {
    this.finishing ??= inTurns(() => this.catchUpOnPiece() || this.reader.readOn()).then(() => this.reader.flush());
  }

  /** Reads a piece on request. False if no text waits before the offset `end`. */
  private catchUpOnPiece(end = Infinity): boolean {
    if ((this.waiting[0]?.start.offset ?? Infinity) >= end) return false;
    // This is not charged, or a caller that keeps asking would leave no allowance for a flood's errors.
    const { allowance } = this;
    this.readPiece();
    this.allowance = allowance;
    return true;
  }

  private readPiece(): void {
    const { bytes, start } = this.waiting[0]!;
    this.read({ bytes, start }, 0, Math.min(bytes.length, Math.max(0, this.readTo - start.offset) + PIECE_BYTES));
    if (this.readTo < start.offset + bytes.length) return;
    this.waiting.shift();
    this.waitingBytes -= bytes.length;
    this.previous = undefined;
  }

  /** Text that would be read as it comes waits once this turn of the event loop has had its share. */
  private turnHasTime(): boolean {
    if (this.turnEndsAt === undefined) setImmediate(() => (this.turnEndsAt = undefined));
    return performance.now() < (this.turnEndsAt ??= performance.now() + TURN_MS);
  }

  startRecent(isNew: IsNew): void {
    this.reader.startRecent(isNew);
  }

  view(which: 'whole' | 'recent', tail: readonly string[]): Tally {
    this.catchUp();
    return this.reader.view(which, tail);
  }

  /** The offset of the text that waits, if any does. */
  get waitingFrom(): number | undefined {
    return this.waiting[0]?.start.offset;
  }

  /** A tally of all but the text that waits. */
  viewSoFar(): Tally {
    return this.reader.view('whole');
  }

  /** Made at its first use, which a short command never comes to. */
  private get reader(): ReportReader {
    return (this.startedReader ??= new ReportReader());
  }

  private affordable(): boolean {
    const now = performance.now();
    this.allowance = Math.min(SAVED_LINES, this.allowance + (now - this.allowedAt) * LINES_PER_MS);
    this.allowedAt = now;
    this.flooded &&= this.allowance < SAVED_LINES;
    return !this.flooded && this.allowance > 0;
  }

  private skim(chunk: Chunk): void {
    const { bytes, start } = chunk;
    // Nothing is saved up while the flood keeps its pace, so reading starts again only once it slows.
    this.allowance = Math.max(Math.min(0, this.allowance), this.allowance - bytes.length / LINE_BYTES);
    this.read(chunk, 0, this.wantedTo - start.offset);
    for (const { from, to, sure } of this.allowance > OVERDRAFT.bare ? this.search.hitsIn(bytes) : []) {
      if (this.allowance > (sure ? OVERDRAFT.sure : OVERDRAFT.doubtful)) {
        const { previous } = this;
        if (previous && from < BYTES_BEFORE) this.read(previous, previous.bytes.length + from - BYTES_BEFORE);
        this.wantedTo = start.offset + to + BYTES_AFTER;
        this.read(chunk, from - BYTES_BEFORE, to + BYTES_AFTER);
      } else if (sure) {
        this.read(chunk, from, to);
      }
    }
  }

  /** Reads the lines of a chunk that lie between these offsets in it, less any that have been read. */
  private read({ bytes, start }: Chunk, from = 0, to = bytes.length): void {
    const first = Math.max(from > 0 ? bytes.lastIndexOf(NEWLINE, from - 1) + 1 : 0, this.readTo - start.offset);
    if (first >= Math.min(to, bytes.length)) return;
    const part = bytes.subarray(first, bytes.indexOf(NEWLINE, to - 1) + 1 || bytes.length);
    const texts = part.toString('utf8', 0, part.length - Number(part.at(-1) === NEWLINE)).split('\n');
    let line = start.line + countNewlines(bytes.subarray(0, first));
    for (const text of texts) this.reader.add(line++, text);
    this.readTo = start.offset + first + part.length;
    this.allowance -= Math.max(texts.length, Math.min(part.length, texts.length * JUDGED_CHARS) / LINE_BYTES);
  }
}

/** Repeats `step` until it gives false. */
async function inTurns(step: () => boolean): Promise<void> {
  for (let turnAt = performance.now(); step();) {
    if (performance.now() - turnAt < TURN_MS) continue;
    await nextTurn();
    turnAt = performance.now();
  }
}
