import { codeOf, messageOf } from '../../common/errors';
import { oneLine } from '../../common/format';
import { NEWLINE, NO_BYTES, advance, wholeLines } from './bytes';
import { BINARY_FILE, DROPPED_FILE, TAIL_FILE, removeFile, saveFile, segmentName, sizeOf } from './files';
import { DROPPED, MAX_SEGMENT_BYTES, type Segment, type TextLog, lengthOf } from './textLog';

/** The first segment stays in memory while the job lives: enough for a result's head. Outgrowing it starts the saving. */
const FIRST_SEGMENT_BYTES = 64 * 1024;
/** Keeps a tiny size limit from making a file of every line. */
const MIN_SEGMENT_BYTES = 1024;
/** How much of the size limit goes to the head. The end of a long log is the more useful part. */
const HEAD_SHARE = 0.25;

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
  /** The files beside the segments, as last written. */
  private readonly extras = new Map<string, string>();
  /** How much of each segment is in the draft. */
  private readonly drafted = new WeakMap<Segment, number>();

  constructor(
    private readonly log: TextLog,
    private readonly maxBytes: number,
    private readonly onFilesMade: () => void,
  ) {
    this.segmentBytes = Math.max(MIN_SEGMENT_BYTES, Math.min(MAX_SEGMENT_BYTES, Math.floor(maxBytes / 8)));
    this.first = this.current = { start: log.end, end: log.end, memory: NO_BYTES };
    log.segments.push(this.first);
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

  /** Brings the files up to date, with `tail` as the uncommitted text. A failure is kept for a note. */
  save(tail: string): void {
    if (!this.persistent) return;
    let made = false;
    try {
      const path = this.log.folder.ensure();
      if (sizeOf(path, segmentName(this.first.start)) !== this.first.saved) this.log.checkFiles();
      made = this.first.saved === undefined;
      if (made) this.extras.clear();
      this.dropMiddle(path);
      for (const segment of this.log.segments) saveSegment(path, segment);
      this.saveExtras(path, tail);
      this.failure = undefined;
    } catch (error) {
      this.failure = CAUSES[codeOf(error) ?? ''] ?? oneLine(messageOf(error), 160);
    }
    if (made && this.first.saved !== undefined) this.onFilesMade();
  }

  /** Copies a log that is not yet meant to be on disk, and so is small and all in memory, to a folder of the same form. */
  saveDraft(path: string, tail: string): void {
    try {
      for (const segment of this.log.segments) {
        const copy = { ...segment, saved: this.drafted.get(segment) };
        saveSegment(path, copy);
        this.drafted.set(segment, lengthOf(segment));
      }
      this.saveExtras(path, tail);
    } catch {
      // Only a crash would have needed it.
    }
  }

  /** For an ended log: frees the memory of whatever is still in its file. */
  release(): void {
    if (!this.persistent) return;
    const path = this.log.folder.existing();
    for (const segment of this.log.segments) {
      if (segment.memory && sizeOf(path, segmentName(segment.start)) === lengthOf(segment)) segment.memory = undefined;
    }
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
  }

  private startSegment(): void {
    this.save('');
    const retired = this.persistent && this.previous !== this.first ? this.previous : undefined;
    const memory = retired?.memory ?? NO_BYTES;
    if (retired) {
      retired.memory = undefined;
      if (retired.saved !== lengthOf(retired)) this.log.lose(retired, `not saved: ${this.failure}`);
    }
    this.previous = this.current;
    this.current = { start: this.log.end, end: this.log.end, memory };
    this.log.segments.push(this.current);
  }

  private dropMiddle(path: string): void {
    let excess = this.log.segments.reduce((sum, segment) => sum + lengthOf(segment), -this.maxBytes);
    for (const segment of this.log.segments) {
      if (excess <= 0 || segment === this.previous || segment === this.current) return;
      if (segment === this.first || segment.end.offset <= this.maxBytes * HEAD_SHARE) continue;
      removeFile(path, segmentName(segment.start));
      this.log.lose(segment, DROPPED);
      excess -= lengthOf(segment);
    }
  }

  private saveExtras(path: string, tail: string): void {
    this.saveExtra(path, TAIL_FILE, tail === '' ? undefined : `${this.log.end.offset}\n${tail}`);
    this.saveExtra(path, BINARY_FILE, this.log.binary ? '' : undefined);
    this.saveExtra(path, DROPPED_FILE, this.log.losses.has(DROPPED) ? '' : undefined);
  }

  private saveExtra(path: string, name: string, content: string | undefined): void {
    if (this.extras.get(name) === content) return;
    if (content === undefined) {
      removeFile(path, name);
      this.extras.delete(name);
    } else {
      saveFile(path, name, Buffer.from(content));
      this.extras.set(name, content);
    }
  }
}

function saveSegment(path: string, segment: Segment): void {
  const length = lengthOf(segment);
  if (!segment.memory || segment.saved === length) return;
  saveFile(path, segmentName(segment.start), segment.memory.subarray(0, length), segment.saved);
  segment.saved = length;
}
