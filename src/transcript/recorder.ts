import type { Disposable } from '../common/lifecycle';
import type { TerminalSize } from '../common/terminalSize';
import { CleanMask } from '../secrets/cleanMask';
import type { SecretSet } from '../secrets/secretSet';
import { CleanText } from './cleanText';
import { countNewlines, NEWLINE, NO_BYTES, type Position } from './log/bytes';
import { LogWriter } from './log/logWriter';
import type { TextLog } from './log/textLog';

/** The most output that a crash can lose, against the cost of a write for every line of a chatty job. */
const SAVE_DELAY_MS = 100;
/** How long an ended job's text stays in memory: its result should not depend on files that may have just gone. */
const RELEASE_DELAY_MS = 5000;

export interface RecorderListener {
  onCommit(text: Buffer, start: Position, startsMidLine: boolean): void;
  onFilesMade(): void;
}

/** The writing side of a transcript: raw bytes in, clean and masked text into the log and, in good time, onto disk. */
export class Recorder implements Disposable {
  private readonly writer: LogWriter;
  private readonly mask: CleanMask;
  private cleaner: CleanText | undefined;
  private cachedTail: Buffer | undefined;
  private timer: NodeJS.Timeout | undefined;
  private crashCopyPath: string | undefined;
  /** The tail at the time of the previous save, and the number of its first line. */
  private atLastSave = { tail: NO_BYTES, line: 1 };
  /** How much the cleaner has committed. Masks make the log's offsets differ from this. */
  private cleanBytes = 0;
  /** Where in the log the text of the last pager or editor starts. */
  private pagedAt = 0;
  private hasNewFiles = false;

  constructor(
    private readonly log: TextLog,
    size: TerminalSize,
    maxBytes: number,
    secrets: () => SecretSet,
    private readonly listener: RecorderListener,
  ) {
    this.writer = new LogWriter(log, maxBytes, {
      onFilesMade: () => (this.hasNewFiles = true),
      onSaveDue: () => this.save(),
    });
    this.mask = new CleanMask(secrets);
    this.cleaner = new CleanText(size, (text) => {
      if (this.cleaner?.pagedFrom === this.cleanBytes) this.pagedAt = log.end.offset;
      this.cleanBytes += text.length;
      this.append(this.mask.commit(text, this.cleaner?.pagedFrom !== undefined));
    });
  }

  get live(): boolean {
    return this.cleaner !== undefined;
  }

  get fullScreen(): boolean {
    return this.cleaner?.fullScreen ?? false;
  }

  get pagedFrom(): number | undefined {
    return this.cleaner?.pagedFrom === undefined ? undefined : this.pagedAt;
  }

  get hasMasks(): boolean {
    // The tail is masked as it is read.
    void this.tail;
    return this.mask.used;
  }

  get sequences(): number {
    return this.cleaner?.sequences ?? 0;
  }

  get failure(): string | undefined {
    return this.writer.failure;
  }

  /** The text after the log's end, which may still be redrawn. */
  get tail(): Buffer {
    return (this.cachedTail ??= this.mask.tail(this.cleaner?.tail() ?? NO_BYTES));
  }

  write(bytes: Buffer): void {
    this.cleaner?.write(bytes);
    this.noteChange();
  }

  resize(size: TerminalSize): void {
    this.cleaner?.resize(size);
    this.noteChange();
  }

  finish(): void {
    this.cleaner?.finish();
    this.append(this.mask.end());
    this.noteChange();
    this.cleaner = undefined;
    this.cachedTail = NO_BYTES;
    this.save();
  }

  persist(): void {
    // An ended transcript is saved once: its files may since have been cleared away on purpose.
    if (!this.live && this.writer.persistent) return;
    this.writer.persistent = true;
    this.save();
  }

  keepCrashCopyIn(path: string | undefined): void {
    this.crashCopyPath = path;
    if (path !== undefined) this.save();
  }

  releaseIfEnded(): void {
    if (!this.live) this.writer.release();
  }

  dispose(): void {
    this.writer.finishSpool();
    clearTimeout(this.timer);
  }

  private append(text: Buffer): void {
    if (text.length === 0) return;
    this.listener.onCommit(text, this.log.end, this.log.endsMidLine);
    this.writer.append(text);
  }

  private noteChange(): void {
    this.cachedTail = undefined;
    if (this.cleaner?.binaryLines) this.log.binary = { lines: this.cleaner.binaryLines };
    if (this.onDisk) this.saveSoon();
    this.announceFiles();
  }

  /** Files are often made in the midst of a write, when the tail does not follow the log, and a listener may save it. */
  private announceFiles(): void {
    if (!this.hasNewFiles) return;
    this.hasNewFiles = false;
    this.listener.onFilesMade();
  }

  private get onDisk(): boolean {
    return this.writer.persistent || this.crashCopyPath !== undefined;
  }

  private saveSoon(): void {
    this.timer ??= setTimeout(() => this.save(), SAVE_DELAY_MS).unref();
  }

  private save(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.onDisk) return;
    if (!this.live) this.timer = setTimeout(() => this.writer.release(), RELEASE_DELAY_MS).unref();
    const rest = { tail: this.tailToSave(), ended: !this.live };
    if (this.writer.persistent) this.writer.save(rest);
    else if (this.crashCopyPath !== undefined) this.writer.saveCrashCopy(this.crashCopyPath, rest);
    this.announceFiles();
  }

  /** Amid other output, an unfinished line is only where a read happened to end. It is saved once no line follows. */
  private tailToSave(): Buffer {
    const { tail, atLastSave: before } = this;
    const { line } = this.log.end;
    this.atLastSave = { tail, line };
    const finished = tail.subarray(0, tail.lastIndexOf(NEWLINE) + 1);
    if (finished.length === tail.length) return tail;
    if (line + countNewlines(tail) === before.line + countNewlines(before.tail)) return tail;
    this.saveSoon();
    return finished;
  }
}
