// One pass of the guard: it finds who can have changed each place that was touched, has the place reconciled, and
// brings the sandboxes' mounts up to date. Passes never overlap, and no command starts or ends during one.
import path from 'node:path';
import { messageOf } from '../../common/errors';
import type { Disposable } from '../../common/lifecycle';
import { ConfigWrites } from './configWrites';
import { statsOf } from './content';
import type { Mounter } from './mounter';
import type { Shield } from './covers';
import { FileWrites } from './fileWrites';
import { type Command, type GuardedSandbox, weakest } from './guardedSandbox';
import type { FileChange, Judge } from './judge';
import type { Place } from './place';
import type { Reconciler, Turn, Writer } from './reconcile';
import type { Survey } from './survey';

/** `event`: a file changed just now. `settled`: nothing has for a moment, or a result is due. `end`: a command ended. */
export type Occasion = 'event' | 'settled' | 'end';

/** A place can lead to another, as a config does to its hooks. A command that keeps writing must not hold up a pass. */
const MAX_ROUNDS = 8;
/**
 * A file that git has just checked out is left to it until it has paused for `pauseMs`, but no longer than `longestMs`.
 * Within `sameCommandMs` of git's work, a file that was made anew may be git's.
 */
const GIT = { pauseMs: 200, longestMs: 3000, sameCommandMs: 1000 };
/** So many takings in so short a time are no person's work. The place is locked, and if that fails the sandbox is ended. */
const CONTEST = { withinMs: 10_000, locksAt: 15, endsAt: 60 };

export interface PassContext {
  survey: Survey;
  reconciler: Reconciler;
  judge: Judge;
  mounter: Mounter;
  live(): GuardedSandbox[];
  /** Whether a command that the person let out of the sandbox is at work. */
  isOutsideAtWork(): boolean;
  wasSavedByWindow(file: string): boolean;
}

export class Passes implements Disposable {
  private readonly writes = new Map<Place, ConfigWrites | FileWrites>();
  private readonly waitingSince = new Map<Place, number>();
  private readonly takings = new WeakMap<Place, number[]>();
  /** Places to look at again once things have settled. */
  readonly pending = new Set<Place>();
  /** Places with a change that a sandboxed process may have made, though none may live when it is looked at. */
  private readonly distrusted = new Set<Place>();
  /** Single files that were replaced from outside, and whose new content has yet to be judged. */
  private readonly replaced = new Set<Place>();

  constructor(private readonly context: PassContext) {}

  /** `accepted` are files that the person has just said yes to. */
  async run(occasion: Occasion, hasNewHead = false, accepted: string[] = []): Promise<void> {
    const { survey, mounter } = this.context;
    const { places } = survey;
    if (occasion !== 'event') for (const place of this.pending) places.dirty.add(place);
    if (occasion !== 'event') this.pending.clear();
    const byPerson = new Set(accepted);
    const tried = new Set<string>();
    let unsealed: (() => Promise<void>) | undefined;
    for (let round = 0; round < MAX_ROUNDS && (round === 0 || places.hasWork || unsealed); round++) {
      this.takeUpNewPlaces(byPerson);
      const batch = [...places.dirty].sort((a, b) => a.path.length - b.path.length);
      places.dirty.clear();
      const shields = batch.map((place) => this.shieldOf(place));
      if (batch.length > 0) survey.revision++;
      if (shields.includes('replaced')) await mounter.update(this.context.live());
      for (const [index, place] of batch.entries()) {
        if (places.at(place.path) !== place) continue;
        await this.look(place, this.turnFor(place, shields[index] ?? 'exposed', occasion, hasNewHead, byPerson));
      }
      await unsealed?.();
      if (batch.length > 0) survey.revision++;
      unsealed = await this.updateMounts(tried);
    }
  }

  /** A write through another name of a file, or through memory, raises no event. This finds those up to a time. */
  findUnannounced(among: Place[], until: number): void {
    const { dirty } = this.context.survey.places;
    for (const place of among.filter((one) => !dirty.has(one) && one.changedUnseen(until))) {
      if (until !== Infinity) this.distrusted.add(place);
      dirty.add(place);
    }
  }

  /** Processes are about to count as ended. What they left that no pass has got to must not then pass for the person's. */
  distrustLeftovers(): void {
    const { places } = this.context.survey;
    if (places.hasWork) this.takeUpNewPlaces(new Set());
    for (const place of [...places.dirty, ...this.pending])
      if (this.shieldOf(place) === 'exposed') this.distrusted.add(place);
  }

  forget(place: Place): void {
    this.writes.get(place)?.dispose();
    for (const all of [this.writes, this.waitingSince, this.pending, this.distrusted, this.replaced]) all.delete(place);
  }

  /** Follows how a config or a single file is written, from when something is mounted on it. */
  followWrites(place: Place): void {
    if (this.writes.has(place)) return;
    const didGitWork = (): boolean => this.didGitWork(GIT.sameCommandMs);
    this.writes.set(place, place.isSingleFile ? new FileWrites(place.path, didGitWork) : new ConfigWrites(place.path));
  }

  dispose(): void {
    for (const writes of this.writes.values()) writes.dispose();
  }

  /** What is found while no sandboxed process could have made it, or through what the person changed, is theirs. */
  private takeUpNewPlaces(byPerson: Set<string>): void {
    const { survey, reconciler } = this.context;
    const live = this.context.live();
    for (let added; (added = survey.places.plan()).length > 0; survey.revision++) {
      for (const place of added) {
        const isTheirs = byPerson.has(place.spec.namedBy ?? '') || !live.some((one) => one.canWrite(place.path));
        if (!isTheirs) survey.places.dirty.add(place);
        else {
          reconciler.adopt(place);
          for (const file of place.accepted.keys()) {
            byPerson.add(file);
            survey.places.reconsider(file);
          }
        }
      }
    }
  }

  /** A new mount proves nothing until what was written before it has been judged. This gives the step that then seals it. */
  private async updateMounts(tried: Set<string>): Promise<(() => Promise<void>) | undefined> {
    const { survey, mounter } = this.context;
    const live = this.context.live();
    await mounter.update(live);
    const all = live
      .flatMap(({ running }) => running?.covers ?? [])
      .map((covers) => [covers, covers.unsealed().filter(({ mount }) => !tried.has(mount.path))] as const);
    const files = all.flatMap(([, own]) => own.map(({ mount }) => mount.path));
    for (const file of files) tried.add(file);
    for (const place of files.flatMap((file) => survey.places.at(file) ?? [])) survey.places.dirty.add(place);
    return files.length === 0
      ? undefined
      : async () => void (await Promise.all(all.map(async ([covers, own]) => covers.seal(own, true))));
  }

  private shieldOf(place: Place): Shield {
    return this.distrusted.has(place) ? 'exposed' : weakest(this.context.live().map((one) => one.shieldOf(place.path)));
  }

  private async look(place: Place, turn: Turn): Promise<void> {
    try {
      await this.context.reconciler.reconcile(place, turn);
    } catch (error) {
      const note = `${path.basename(place.path)} could not be guarded (${messageOf(error)}); tell the person to check it`;
      for (const one of this.context.live()) one.tell(note);
    }
    if (!this.pending.has(place))
      for (const all of [this.distrusted, this.replaced, this.waitingSince]) all.delete(place);
    if (!turn.isSettled && place.copyFolder) this.pending.add(place);
  }

  private turnFor(place: Place, earlier: Shield, occasion: Occasion, hasNewHead: boolean, byPerson: Set<string>): Turn {
    const { survey, mounter } = this.context;
    const now = this.shieldOf(place);
    // The mount may have been undone since, or may have turned out to have a way around it.
    const shield = isReplaceable(place) || earlier === 'shielded' ? weakest([earlier, now]) : earlier;
    const isSuspect = this.writes.get(place)?.takeSuspicion() ?? false;
    if (place.isSingleFile && isSuspect && earlier !== 'exposed') this.replaced.add(place);
    let isExposed = shield === 'exposed';
    const lookAgain = (): void => {
      this.pending.add(place);
      // A mount that comes meanwhile must not make what is waiting here the person's.
      if (isExposed) this.distrusted.add(place);
    };
    return {
      isSettled: occasion !== 'event',
      isEnd: occasion === 'end',
      hasNewHead,
      writerOf: (change) => {
        const wasIntruded = isSuspect && (place.isSingleFile ? change.after !== undefined : shield === 'replaced');
        isExposed ||= wasIntruded;
        return this.writerOf(change, wasIntruded ? 'exposed' : shield);
      },
      wasReplacedOutside: this.replaced.has(place),
      waitsFor: (change) => occasion !== 'end' && this.waitsFor(change) && (lookAgain(), true),
      cover: async () => {
        survey.revision++;
        await mounter.update(this.context.live());
        survey.revision++;
      },
      onAccepted: (file, writer) => {
        if (writer === 'person') byPerson.add(file);
        survey.places.reconsider(file);
      },
      onTaken: () => this.noteTaken(place),
      lookAgain,
    };
  }

  private writerOf(change: FileChange, shield: Shield): Writer {
    const { place, file, after } = change;
    const live = this.context.live();
    // A second name for the file is a way around every mount.
    const hasOtherName = live.length > 0 && after !== undefined && (statsOf(file)?.nlink ?? 1) > 1;
    if (shield === 'shielded' && !hasOtherName) return 'person';
    if (shield === 'replaced' && !hasOtherName && (!after || isReplaceable(place))) return 'person';
    if (this.context.wasSavedByWindow(file)) return 'person';
    const inCall = live.flatMap(({ commands }) => [...commands].filter(({ isInCall }) => isInCall));
    if (inCall.length > 0) return inCall.some((command) => isLikelyWriter(command, change)) ? 'sandbox' : 'unknown';
    return this.context.isOutsideAtWork() && !this.context.judge.wasRefused(change) ? 'person' : 'unknown';
  }

  /** Taking a file from under git's hands would stop a rebase halfway, and putting one back would fail an `rm -r`. */
  private waitsFor({ place, after }: FileChange): boolean {
    const { survey } = this.context;
    const now = performance.now();
    const { role, gitDirectory, isFolder } = place.spec;
    const mayBeGoing = !after && (gitDirectory !== undefined || !survey.isOwn(place));
    if (mayBeGoing && this.context.live().some(({ isInCall }) => isInCall)) return true;
    // A folder gets a copy in the same moment, so git does not notice. But a removal is judged by where git ends up.
    const isCheckedOut = !gitDirectory && role !== 'pointer' && role !== 'step' && (!isFolder || !after);
    const waits = mayBeGoing || (isCheckedOut && this.didGitWork(GIT.pauseMs));
    const since = this.waitingSince.get(place) ?? now;
    if (waits) this.waitingSince.set(place, since);
    return waits && now - since < GIT.longestMs;
  }

  private didGitWork(withinMs: number): boolean {
    const { gitWorkedAt, repositories } = this.context.survey;
    return (
      performance.now() - gitWorkedAt < withinMs ||
      repositories.some(({ own }) => statsOf(path.join(own, 'index.lock')))
    );
  }

  private noteTaken(place: Place): void {
    for (const { running } of this.context.live()) running?.covers.noteTaken(place.path);
    const now = performance.now();
    const earlier = (this.takings.get(place) ?? []).filter((at) => now - at < CONTEST.withinMs);
    // A tool may install many hooks at once.
    if (now - (earlier.at(-1) ?? 0) < 5) return;
    this.takings.set(place, [...earlier, now]);
    if (earlier.length >= CONTEST.locksAt) this.context.mounter.lock(place);
    if (earlier.length < CONTEST.endsAt) return;
    for (const one of this.context.live().filter((other) => other.shieldOf(place.path) === 'exposed')) {
      one.tell(`the sandbox was ended, since a process in it kept writing ${path.basename(place.path)}`);
      // One that cannot be closed now is still in the ledger.
      void one.running?.sandbox.dispose().catch(() => undefined);
    }
  }
}

/** The person's tools write these by replacing them, which undoes their mounts. */
function isReplaceable(place: Place): boolean {
  return place.spec.role === 'config' || place.isSingleFile;
}

function isLikelyWriter({ isSlow, text }: Command, { place }: FileChange): boolean {
  return !isSlow || text.includes(path.basename(place.path)) || /\bgit\s/.test(text);
}
