// Transcripts: each job's output as clean text, which results, patterns and documents all read.
//
//   raw bytes ─→ recorder ─→ cleanText (clean/) ─→ log/ (committed text, in memory and in files) ─→ read/
//                                └─→ the live tail, which can still be redrawn ─────────────────────────┘
//   store/ decides where a job's files are kept, and for how long.
import { Emitter, type Event, when } from '../common/events';
import type { Disposable } from '../common/lifecycle';
import type { Report } from '../common/report';
import { FIXED_SIZE, type TerminalSize } from '../common/terminalSize';
import { hasRulers } from '../reports/digest/rulers';
import { isToolsOutput } from '../reports/digest/situation';
import type { Printing } from '../reports/origin';
import type { Outcome } from '../reports/outcome';
import type { Tally } from '../reports/tally/tally';
import { NO_SECRETS, type SecretSet } from '../secrets/secretSet';
import { advance, NO_BYTES, START } from './log/bytes';
import { openLog } from './log/openLog';
import { TextLog } from './log/textLog';
import { Findings, type NewErrors, tallyOf } from './read/findings';
import { conditionNotes, costOf } from './read/notes';
import { NO_WIDTHS, type Stretch, holdsReport, showClipped, showWhole } from './read/overview';
import { type Page, readCommitted, readOffset } from './read/pages';
import { selectLines } from './read/select';
import { Snapshot } from './read/snapshot';
import { UnseenCursor } from './read/unseen';
import { type Watch, waitForMatch } from './read/until';
import { Recorder } from './recorder';
import { type Room, type Show, withinRoom } from './room';
import type { Excerpt, Reading, Selector, TranscriptFolder } from './types';

export interface TranscriptOptions {
  size: TerminalSize;
  maxBytes: number;
  /** Gives the secrets to mask in what has just been printed. */
  secrets?: () => SecretSet;
  folder: TranscriptFolder;
}

/** Less text than this is read for a report in a few milliseconds. */
const LONG_BYTES = 16 * 1024;

/** One job's clean text, and every way of reading it. */
export class Transcript implements Disposable {
  private readonly changed = new Emitter();
  /** The cursor has moved back, so the findings that were noted since its last move do not cover all that is unseen. */
  private wasRewound = false;
  private readonly persisted = new Emitter();
  readonly onChange: Event<void> = this.changed.event;
  /** Files were first made, or made again after the folder was deleted. */
  readonly onPersist: Event<void> = this.persisted.event;

  private readonly folder: TranscriptFolder;
  private readonly cursor = new UnseenCursor();
  private readonly findings: Findings;
  private readonly widths: Set<number>;
  private failed = false;
  /** Absent from a transcript that was opened from its files. */
  private readonly recorder: Recorder | undefined;
  private cutShort = false;
  private loadedLog: TextLog | undefined;
  private changes = 0;
  /** Kept so that the live tail's lines are counted once, however many snapshots a call takes. */
  private latest: Snapshot | undefined;

  /** Given only a folder, it is the ended transcript that was saved there. */
  constructor(options: TranscriptOptions | Pick<TranscriptOptions, 'folder'>) {
    this.folder = options.folder;
    this.findings = new Findings('size' in options);
    this.widths = new Set([('size' in options ? options.size : FIXED_SIZE).columns]);
    if (!('size' in options)) return;
    this.loadedLog = new TextLog(options.folder);
    this.recorder = new Recorder(
      this.loadedLog,
      options.size,
      options.maxBytes,
      options.secrets ?? (() => NO_SECRETS),
      {
        onCommit: (text, start, startsMidLine) => this.findings.noteCommit(text, start, startsMidLine),
        onFilesMade: () => this.persisted.fire(),
      },
    );
  }

  /** Touches no file until it is first read. What is missing or damaged becomes a note. `cutShort`: its writer died. */
  static open(folder: TranscriptFolder, cutShort = false): Transcript {
    const transcript = new Transcript({ folder });
    transcript.cutShort = cutShort;
    return transcript;
  }

  /** A text that is no job's output, such as a diff, to be read in the same ways. */
  static ofText(text: string): Transcript {
    const transcript = new Transcript({ folder: { ensure: () => '', existing: () => undefined } });
    const log = (transcript.loadedLog = new TextLog(transcript.folder));
    const memory = Buffer.from(text);
    log.end = advance(START, memory);
    log.endsMidLine = !/(^|\n)$/.test(text.slice(-1));
    if (memory.length > 0) log.segments.push({ name: '', start: START, end: log.end, memory });
    return transcript;
  }

  get revision(): number {
    return this.changes;
  }

  get lines(): number {
    return this.snapshot().lines;
  }

  get bytes(): number {
    return this.snapshot().end.offset;
  }

  get fullScreen(): boolean {
    return this.recorder?.fullScreen ?? false;
  }

  /** Grows with each write that may have ended a control sequence other than a colour. */
  get sequences(): number {
    return this.recorder?.sequences ?? 0;
  }

  /** Whether lines have scrolled off the screen of the pager or editor that is showing. */
  get hasPagedText(): boolean {
    return this.recorder?.pagedFrom !== undefined;
  }

  /** Whether a secret has been masked in the text. */
  get hasMasks(): boolean {
    return this.recorder?.hasMasks ?? false;
  }

  get hasUnseen(): boolean {
    return this.cursor.hasUnseen(this.snapshot());
  }

  write(bytes: Buffer): void {
    this.change((recorder) => recorder.write(bytes));
  }

  resize(size: TerminalSize): void {
    this.widths.add(size.columns);
    this.change((recorder) => recorder.resize(size));
  }

  finish(): void {
    this.change((recorder) => {
      recorder.finish();
      this.findings.noteEnd(this.log.end.offset);
    });
  }

  /** Its command ended badly, so a digest that finds no cause shows more. */
  markFailed(): void {
    this.failed = true;
  }

  /** Keeps it on disk from now on. That also starts by itself once it is large, or has been clipped. */
  persist(): void {
    this.recorder?.persist();
  }

  /** Keeps a copy in another folder, until the result is disposed of or the transcript reaches its own. */
  keepCrashCopy(path: string): Disposable {
    this.recorder?.keepCrashCopyIn(path);
    return { dispose: () => this.recorder?.keepCrashCopyIn(undefined) };
  }

  /** Counts as seen the lines that a pager or an editor has scrolled past, unless other unseen text comes first. */
  skipPagedText(): void {
    const snapshot = this.snapshot();
    const { from, sent } = this.cursor.stretch(snapshot);
    const seenTo = from.offset + sent.reduce((bytes, line) => bytes + Buffer.byteLength(line) + 1, 0);
    if (seenTo >= (this.recorder?.pagedFrom ?? Infinity)) this.take(snapshot);
  }

  /** Does ahead, in turns with other work, the reading that a digest of a long unseen stretch would do at one go. */
  async prepareUnseen(): Promise<void> {
    const { snapshot, from } = this.cursor.stretch(this.snapshot());
    if (snapshot.committed.offset - from.offset > LONG_BYTES) await this.findings.catchUp();
  }

  /** Gives a function that makes whatever is taken from now on unseen again. */
  checkpointUnseen(): () => void {
    const rewind = this.cursor.checkpoint();
    return () => void (rewind() && (this.wasRewound = true));
  }

  /** What the caller has not seen. The cursor moves before this returns, so racing takers get each line once. */
  async takeUnseen(budget: number, documentUri: string, reading: Reading & { room?: Room } = {}): Promise<Excerpt> {
    const snapshot = this.snapshot();
    const [unseen, half] = [this.cursor.stretch(snapshot), Math.floor(budget / 2)];
    // The stretch's size alone will not do, since it includes the live tail, which the caller may have seen.
    const isLong = snapshot.end.offset - unseen.from.offset > half && !showWhole(unseen, half, [], this.widths);
    const tally = isLong && !this.wasRewound ? this.findings.inMemory('recent', snapshot) : undefined;
    const stretch = this.take(snapshot);
    const show: Show = (chars, wholeChars) =>
      this.overview(stretch, tally, chars, documentUri, { ...reading, wholeChars });
    const excerpt = await withinRoom(budget, reading.room, show, reading.wholeChars);
    // A caller that takes the last output has no more need of the copy in memory.
    this.recorder?.releaseIfEnded();
    return excerpt;
  }

  /**
   * The newest line, unseen at the time of the call, that matches. Undefined on abort or if it ends without one.
   * `onSearched` is told of each revision that had none.
   */
  match(source: string, signal: AbortSignal, onSearched?: (revision: number) => void): Promise<string | undefined> {
    const watch: Watch = {
      now: () => ({ snapshot: this.snapshot(), revision: this.changes, live: this.recorder?.live ?? false }),
      changeFrom: (revision) => when(() => this.changes !== revision, [this.onChange], signal),
      onSearched,
    };
    return waitForMatch(source, this.cursor.stretch(this.snapshot()), watch, signal);
  }

  async read(
    selector: Selector,
    budget: number,
    documentUri: string,
    signal?: AbortSignal,
    reading: Reading = {},
  ): Promise<Excerpt> {
    for (;;) {
      const { damageFound } = this.log;
      const excerpt = await this.select(selector, budget, documentUri, reading, signal);
      // Damage shows only when its file is read, by which time the notes may have been worded without it.
      if (this.log.damageFound === damageFound) return excerpt;
    }
  }

  private async select(
    selector: Selector,
    budget: number,
    documentUri: string,
    reading: Reading,
    signal?: AbortSignal,
  ): Promise<Excerpt> {
    const snapshot = this.snapshot();
    const conditions = (): string[] => this.conditions();
    if (selector.offset !== undefined) return readOffset(snapshot, selector.offset, budget, conditions);
    if ((selector.grep ?? selector.fromLine ?? selector.lines) !== undefined) {
      return selectLines(snapshot, selector, { budget, wholeChars: reading.wholeChars }, conditions, signal);
    }
    const tally = this.findings.inMemory('whole', snapshot);
    this.findings.learn(snapshot, tally);
    return this.overview({ snapshot, from: START, sent: [] }, tally, budget, documentUri, reading, signal);
  }

  /** The totals, failures and diagnostics so far. Each call takes some milliseconds, so ask once for a `revision`. */
  async report(signal?: AbortSignal, printing?: Printing): Promise<Report> {
    await this.findings.catchUp();
    return this.findings.report(this.snapshot(), { failed: this.failed, printing }, signal);
  }

  /** Which tests and diagnostics failed. Undefined unless all of them are known. */
  outcome(): Promise<Outcome | undefined> {
    return this.findings.outcome(this.snapshot(), this.failed);
  }

  /** Its first failure in one line, while its caller has yet to take the last of its output. */
  firstError(): string | undefined {
    return this.findings.firstError(this.snapshot());
  }

  /** Errors that are in no result so far, and were not there at the last `markErrorsTold`. */
  newErrors(): NewErrors | undefined {
    return this.findings.newErrors(this.snapshot());
  }

  markErrorsTold(): void {
    this.findings.learn(this.snapshot());
  }

  /** The byte at which this line starts. */
  offsetOf(line: number): number {
    return this.snapshot().seek(line).offset;
  }

  page(offset: number, maxBytes: number): Page {
    const page = readCommitted(this.snapshot(), offset, maxBytes, () => [...this.log.losses].join('; '));
    return { ...page, tail: page.more ? '' : this.tail.toString(), revision: this.changes };
  }

  dispose(): void {
    this.finish();
    this.recorder?.dispose();
    this.changed.dispose();
    this.persisted.dispose();
  }

  private get log(): TextLog {
    return (this.loadedLog ??= openLog(this.folder, this.cutShort));
  }

  private get tail(): Buffer {
    return this.recorder?.tail ?? NO_BYTES;
  }

  private snapshot(): Snapshot {
    const { log, tail, latest } = this;
    return latest?.committed === log.end && latest.tail === tail ? latest : (this.latest = new Snapshot(log, tail));
  }

  private conditions(): string[] {
    return conditionNotes(this.log, this.recorder?.failure);
  }

  private change(apply: (recorder: Recorder) => void): void {
    if (!this.recorder?.live) return;
    apply(this.recorder);
    this.changes++;
    this.changed.fire();
  }

  private take(snapshot: Snapshot): Stretch {
    const stretch = this.cursor.take(snapshot);
    this.wasRewound = false;
    this.findings.noteTaken(this.cursor.stretch(snapshot), this.recorder?.live ?? false);
    return stretch;
  }

  /** `noted` is what was found in the stretch as it went by. Without it, the stretch is read again. */
  private async overview(
    stretch: Stretch,
    noted: Tally | undefined,
    budget: number,
    documentUri: string,
    reading: Reading,
    signal?: AbortSignal,
  ): Promise<Excerpt> {
    const asPrinted = showWhole(stretch, budget, this.conditions(), NO_WIDTHS);
    if (asPrinted && !hasRulers(asPrinted.text, this.widths)) return asPrinted;

    const [wholeChars = 0, printing] = [reading.wholeChars, reading.printing?.()];
    const tally = noted ?? (await tallyOf(stretch, signal));
    // A command that only prints fails for a missing file, which says nothing of the text that it did print.
    const origin = { failed: this.failed && !printing, printing };
    const widths = isToolsOutput(tally, stretch.snapshot.lines, origin) ? this.widths : NO_WIDTHS;
    const isAskedFor = wholeChars > budget && !holdsReport(stretch, tally, origin);
    const conditions = this.conditions();
    const whole = showWhole(stretch, isAskedFor ? wholeChars + costOf(conditions) : budget, conditions, widths);
    if (whole) return whole;

    this.recorder?.persist();
    this.log.checkFiles();
    const intact = this.log.gaps().length === 0;
    return showClipped(stretch, { budget, documentUri, tally, widths, origin, intact, conditions: this.conditions() });
  }
}
