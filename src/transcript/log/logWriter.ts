import { codeOf, messageOf } from '../../common/errors';
import { oneLine } from '../../common/format';
import { NEWLINE, NO_BYTES, advance, wholeLines } from './bytes';
import { segmentName } from './fileNames';
import { removeFile, sizeOf } from './files';
import { isSaved, saveSegment } from './segmentFile';
import { SideFiles, type Uncommitted } from './sideFiles';
import { Spool } from './spool';
import { DROPPED, MAX_SEGMENT_BYTES, type SavedFile, type Segment, type TextLog, lengthOf } from './textLog';

/** The first segment stays in memory while the job lives: enough for a result's head. Outgrowing it starts the saving. */
const FIRST_SEGMENT_BYTES = 64 * 1024;
/** Keeps a tiny size limit from making a file of every line. */
const MIN_SEGMENT_BYTES = 1024;
/** How much of the size limit goes to the head. The end of a long log is the more useful part. */
const HEAD_SHARE = 0.25;

/** A segment that fills within this time is part of a flood. Slower output loses little by being compressed at once. */
const FLOOD_SEGMENT_MS = 100;
/** A job that ends with no more than this in its spool has it compressed before its result, which takes about 10 ms. */
const SMALL_SPOOL_BYTES = 2 * 1024 * 1024;

/** This much committed text may stay in the tail's file. Less makes a chatty job write its whole tail anew more often. */
const MAX_LEFT_IN_TAIL_BYTES = 16 * 1024;

export interface WriterListener {
  onFilesMade(): void;
  /** The spool is done with, so a save would now put all of the text in the job's folder. */
  onSaveDue(): void;
}

const CAUSES: Record<string, string> = {
  ENOSPC: 'the disk is full (ENOSPC)',
  EDQUOT: 'the disk quota is used up (EDQUOT)',
  EROFS: 'the folder is read-only (EROFS)',
  EACCES: 'the folder is read-only (EACCES)',
  EPERM: 'the folder is read-only (EPERM)',
};

/**
 * Appends to a log and saves it. The first segment and the last two stay in memory, so a head and a tail
 * outlast any trouble with the folder. No file is held open, since writes to a deleted one would vanish unnoticed.
 */
export class LogWriter {
  /** Whether the log is meant to be on disk. */
  persistent = false;
  /** Why the last attempt to save failed. */
  failure: string | undefined;

  private readonly segmentBytes: number;
  private readonly first: Segment;
  private previous: Segment | undefined;
  private current: Segment;
  private segmentCount = 0;
  private segmentBegunAt = 0;
  /** Present from the start of a flood until all of it is in the job's folder. */
  private spool: Spool | undefined;
  /** Whether new text goes to the spool. */
  private spooling = false;
  private ended = false;
  private sideFiles = new SideFiles();
  /** Each segment's file in the crash copy. */
  private readonly copied = new WeakMap<Segment, SavedFile | undefined>();

  constructor(
    private readonly log: TextLog,
    private readonly maxBytes: number,
    private readonly listener: WriterListener,
  ) {
    this.segmentBytes = Math.max(MIN_SEGMENT_BYTES, Math.min(MAX_SEGMENT_BYTES, Math.floor(maxBytes / 8)));
    this.first = this.current = this.addSegment(NO_BYTES);
  }

  append(text: Buffer): void {
    this.persistent ||= this.log.end.offset + text.length > Math.min(FIRST_SEGMENT_BYTES, this.maxBytes);
    for (let rest = text; rest.length > 0;) {
      const limit = this.current === this.first ? Math.min(FIRST_SEGMENT_BYTES, this.segmentBytes) : this.segmentBytes;
      const room = limit - lengthOf(this.current);
      if (rest.length <= room) return this.store(rest, limit);
      const part = wholeLines(rest.subarray(0, room));
      // A segment ends between lines, unless that would leave it mostly empty.
      const fills = part.at(-1) === NEWLINE || this.log.endsMidLine || room > limit / 2;
      if (fills && part.length > 0) {
        this.store(part, limit);
        rest = rest.subarray(part.length);
      }
      this.startSegment();
    }
  }

  /** Brings the files up to date. A failure is kept for a note. Without `rest`, the tail last saved stays. */
  save(rest?: Uncommitted): void {
    if (!this.persistent) return;
    this.ended ||= rest?.ended ?? false;
    if (this.ended && (this.spool?.bytes ?? 0) <= SMALL_SPOOL_BYTES) this.spooling = false;
    this.spooling &&= this.spool?.save(rest) ?? false;
    let made = false;
    try {
      if (rest && !rest.ended && this.extendTail(rest.tail)) return;
      const path = this.log.folder.ensure();
      if (sizeOf(path, this.first.name) !== this.first.file?.size) this.log.checkFiles();
      made = !this.first.file;
      if (made) this.sideFiles = new SideFiles();
      this.dropMiddle(path);
      this.saveSegments(path);
      // A tail in the job's folder would follow a hole.
      this.sideFiles.save(path, this.log, this.spooling && rest ? { ...rest, tail: NO_BYTES } : rest);
      if (rest && !this.spooling) this.removeSpool();
      this.failure = undefined;
    } catch (error) {
      this.failure = CAUSES[codeOf(error) ?? ''] ?? oneLine(messageOf(error), 160);
      if (this.ended && this.log.folder.existing() === undefined) this.giveUpSpool();
    }
    if (made && this.first.file) this.listener.onFilesMade();
  }

  /** Saves what waits in the spool at once, on this thread. */
  finishSpool(): void {
    if (!this.spool) return;
    this.spool.pause();
    this.spooling = false;
    // A save would bring back an ended job that was cleared away.
    if (this.ended && this.log.folder.existing() === undefined) this.removeSpool();
    else this.listener.onSaveDue();
  }

  /** Copies a log that is not yet meant to be on disk, and so is small and all in memory, to a folder of the same form. */
  saveCrashCopy(path: string, rest: Uncommitted): void {
    try {
      for (const segment of this.log.segments) {
        this.copied.set(segment, saveSegment(path, segment, this.copied.get(segment)));
      }
      this.sideFiles.save(path, this.log, rest);
    } catch {
      // Only a crash would have needed the copy, so its failure is no news for the caller.
    }
  }

  /** For an ended log: frees the memory of whatever is still in its file. */
  release(): void {
    if (!this.persistent) return;
    const path = this.log.folder.existing();
    for (const segment of this.log.segments) {
      if (segment.memory && isSaved(segment) && sizeOf(path, segment.name) === segment.file?.size)
        segment.memory = undefined;
    }
  }

  /** Saves output that has only grown by one append, where a new tail costs a new file and 500 lines' compression. */
  private extendTail(tail: Buffer): boolean {
    const { start, file, memory = NO_BYTES } = this.current;
    const length = lengthOf(this.current);
    const isPlain = !this.spool && this.failure === undefined && !this.log.binary;
    if (!isPlain || !file || length - file.textBytes > MAX_LEFT_IN_TAIL_BYTES) return false;
    const path = this.log.folder.existing();
    const text = Buffer.concat([memory.subarray(file.textBytes, length), tail]);
    return path !== undefined && this.sideFiles.extendTail(path, start.offset + file.textBytes, text);
  }

  private store(text: Buffer, limit: number): void {
    const segment = this.current;
    const used = lengthOf(segment);
    let memory = segment.memory ?? NO_BYTES;
    if (used + text.length > memory.length) {
      const grown = Buffer.allocUnsafeSlow(Math.min(limit, Math.max(used + text.length, memory.length * 4)));
      memory.copy(grown, 0, 0, used);
      memory = segment.memory = grown;
    }
    memory.set(text, used);
    this.log.end = segment.end = advance(segment.end, text);
    this.log.endsMidLine = text.at(-1) !== NEWLINE;
    // A flood is saved at each half of a segment, without waiting for the timer, so that a crash costs less than one.
    if (segment !== this.first && used < limit / 2 && lengthOf(segment) >= limit / 2) this.save();
  }

  private startSegment(): void {
    this.save();
    const retired = this.persistent && this.previous !== this.first ? this.previous : undefined;
    const memory = retired?.memory ?? NO_BYTES;
    if (retired) {
      retired.memory = undefined;
      if (!isSaved(retired) && !this.spool?.holds(retired)) this.log.lose(retired, `not saved: ${this.failure}`);
    }
    this.previous = this.current;
    this.current = this.addSegment(memory);
    this.watchForFlood();
  }

  /** Decides where the segment that has just begun is saved. */
  private watchForFlood(): void {
    const { spool: folder } = this.log.folder;
    const now = performance.now();
    const isFast = now - this.segmentBegunAt < FLOOD_SEGMENT_MS;
    this.segmentBegunAt = now;
    if (folder && isFast && this.log.end.offset > MAX_SEGMENT_BYTES && this.failure === undefined) {
      this.spool ??= new Spool(this.log, folder, () => this.finishSpool());
      this.spooling = true;
    }
    this.current.spooled = this.spooling;
  }

  private saveSegments(path: string): void {
    for (const segment of this.log.segments) {
      if (!segment.spooled) segment.file = saveSegment(path, segment, segment.file);
      else if (!this.spooling) this.spool?.move(path, segment);
    }
  }

  /** The spool of an ended job that has no folder is soon removed, so its text is reported as lost now, in the result. */
  private giveUpSpool(): void {
    for (const segment of this.log.segments.filter(({ spooled }) => spooled)) {
      this.spool?.drop(segment);
      if (!segment.memory) this.log.lose(segment, `not saved: ${this.failure}`);
    }
    this.spooling = false;
    this.removeSpool();
  }

  private removeSpool(): void {
    this.spool?.remove();
    this.spool = undefined;
  }

  private addSegment(memory: Buffer): Segment {
    const { end } = this.log;
    const segment = { name: segmentName(end, this.segmentCount++), start: end, end, memory };
    this.log.segments.push(segment);
    return segment;
  }

  private dropMiddle(path: string): void {
    let excess = this.log.segments.reduce((sum, segment) => sum + lengthOf(segment), -this.maxBytes);
    for (const segment of this.log.segments) {
      if (excess <= 0 || segment === this.previous || segment === this.current) return;
      if (segment === this.first || segment.end.offset <= this.maxBytes * HEAD_SHARE) continue;
      removeFile(path, segment.name);
      this.spool?.drop(segment);
      this.log.lose(segment, DROPPED);
      excess -= lengthOf(segment);
    }
  }
}
