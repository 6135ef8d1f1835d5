import type { Report } from '../../common/report';
import { readsAsAuthored } from '../../reports/digest/situation';
import { KnownFailures, headlineOf } from '../../reports/knownFailures';
import type { Origin } from '../../reports/origin';
import { type Outcome, outcomeOf } from '../../reports/outcome';
import { reportOf } from '../../reports/report';
import { Tally } from '../../reports/tally/tally';
import { type Position, START } from '../log/bytes';
import { HintWatch, mayHaveHint } from './hintWatch';
import { type Stretch, isNewIn } from './overview';
import { ReportFeed } from './reportFeed';
import { blocksOf } from './search';
import type { Snapshot } from './snapshot';

/** An ended transcript of less than this is read again when it is asked for, so that old jobs hold no memory. */
const REREAD_BYTES = 1024 * 1024;
/** One of less than this is seldom clipped, and so seldom read at all. */
const SHORT_BYTES = 8192;

/** Errors that the caller of a running job has not heard of. */
export interface NewErrors {
  /** The first of them, in one line. */
  headline: string;
  count: number;
}

/** What src/reports finds in one transcript: in all of it, in what its caller has not seen, and since it last heard. */
export class Findings {
  private feed: ReportFeed | undefined;
  private readonly known = new KnownFailures();
  /** Present while the job runs. */
  private hints: HintWatch | undefined;

  /** `recording`: the text will be given as it is committed. Otherwise it is read from storage. */
  constructor(recording: boolean) {
    this.feed = recording ? new ReportFeed() : undefined;
    this.hints = recording ? new HintWatch() : undefined;
  }

  noteCommit(text: Buffer, start: Position, startsMidLine: boolean): void {
    this.feed?.add(text, start, startsMidLine);
  }

  noteEnd(bytes: number): void {
    this.hints = undefined;
    if (bytes >= SHORT_BYTES) this.feed?.finish();
  }

  async catchUp(): Promise<void> {
    await this.feed?.catchUpInTurns();
  }

  /** The caller has been given everything before `unseen`. */
  noteTaken(unseen: Stretch, live: boolean): void {
    if (live) this.learn(unseen.snapshot);
    else if (unseen.snapshot.end.offset < REREAD_BYTES) this.feed = undefined;
    this.feed?.startRecent(isNewIn(unseen));
  }

  /** Undefined if it has to be read from storage. */
  inMemory(which: 'whole' | 'recent', snapshot: Snapshot): Tally | undefined {
    return this.feed?.view(which, snapshot.tailLines());
  }

  /** Empty for what was merely printed, such as an old log or a guide, which says nothing of the code as it is. */
  async report(snapshot: Snapshot, origin: Origin, signal?: AbortSignal): Promise<Report> {
    if (origin.printing) return reportOf(new Tally());
    const tally = await this.whole(snapshot, signal);
    const isQuoted = !origin.failed && tally.authored.fences > 1 && readsAsAuthored(tally, snapshot.lines, false);
    return reportOf(isQuoted ? new Tally() : tally);
  }

  async outcome(snapshot: Snapshot, failed: boolean): Promise<Outcome | undefined> {
    await this.catchUp();
    return outcomeOf(await this.whole(snapshot), failed);
  }

  private async whole(snapshot: Snapshot, signal?: AbortSignal): Promise<Tally> {
    return this.inMemory('whole', snapshot) ?? tallyOf({ snapshot, from: START, sent: [] }, signal);
  }

  /** Failing that, the line that says that it failed, or the last that reads like an error. */
  firstError(snapshot: Snapshot): string | undefined {
    const round = this.inMemory('whole', snapshot)?.round;
    const first = round?.failures[0];
    return first ? headlineOf(first) : (round?.verdicts[0]?.text ?? round?.groups.suspect.all.at(-1)?.first.message);
  }

  newErrors(snapshot: Snapshot): NewErrors | undefined {
    const tally = this.tallyIfHinted(snapshot);
    const fresh = tally ? this.known.newIn(tally) : [];
    if (fresh[0]) return { headline: headlineOf(fresh[0]), count: fresh.length };
    this.learnFrom(snapshot, tally);
    return undefined;
  }

  /** Every failure so far is known to the caller. */
  learn(snapshot: Snapshot, tally = this.tallyIfHinted(snapshot)): void {
    this.learnFrom(snapshot, tally);
  }

  private learnFrom(snapshot: Snapshot, tally: Tally | undefined): void {
    if (tally) this.known.learn(tally);
    this.hints?.markChecked(snapshot);
  }

  /** A tally costs milliseconds, and this is asked at every call, so text with no hint of an error is not tallied. */
  private tallyIfHinted(snapshot: Snapshot): Tally | undefined {
    const { feed } = this;
    if (!feed || !this.hints?.hasNewHint(snapshot)) return undefined;
    // Under a flood, tens of thousands of lines always wait. They are read for a hint of their own, or to see whether
    // they mend an earlier error.
    const { waitingFrom } = feed;
    const soFar = waitingFrom !== undefined && !mayHaveHint(snapshot, waitingFrom) && feed.viewSoFar();
    return soFar && this.known.newIn(soFar).length === 0 ? soFar : feed.view('whole', finishedTail(snapshot));
  }
}

/** Reads a stretch from storage, letting other work run between its blocks. */
export async function tallyOf(stretch: Stretch, signal?: AbortSignal): Promise<Tally> {
  const feed = new ReportFeed();
  feed.startRecent(isNewIn(stretch));
  for await (const { bytes, start, startsMidLine } of blocksOf(stretch.snapshot, stretch.from, signal)) {
    // The feed keeps what it is given, and storage may reuse its buffers.
    feed.add(Buffer.from(bytes), start, startsMidLine);
  }
  feed.finish();
  await feed.catchUpInTurns();
  return feed.view('recent', []);
}

/** An unfinished line would be quoted by half. */
function finishedTail(snapshot: Snapshot): string[] {
  const lines = snapshot.tailLines();
  return snapshot.textEnd === snapshot.end.offset ? lines.slice(0, -1) : lines;
}
