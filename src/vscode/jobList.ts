import { Emitter, when } from '../common/events';
import type { Disposable } from '../common/lifecycle';
import type { JobChanges, JobSummary } from '../engine/results';
import type { Connection } from './connection';
import { pause } from './waiting';

/** Too short to notice, yet a burst of commands costs 20 updates a second at most. */
const POLL_PAUSE_MS = 50;

/** Soon enough to find an engine that has come back, without spinning on one that has not. */
const RETRY_PAUSE_MS = 1000;

export interface JobListChange {
  /** Oldest first. */
  added: JobSummary[];
  updated: JobSummary[];
  /** What the updated jobs were. */
  previous: Map<number, JobSummary | undefined>;
  removed: number[];
}

/** The window's one copy of the engine's jobs, a moment behind it. */
export class JobList implements Disposable {
  private readonly jobs = new Map<number, JobSummary>();
  private readonly changes = new Emitter<JobListChange>();
  private readonly lifetime = new AbortController();
  private hasAnswer = false;

  readonly onDidChange = this.changes.event;

  constructor(private readonly connection: Connection) {
    void this.follow(this.lifetime.signal);
  }

  get(number: number): JobSummary | undefined {
    return this.jobs.get(number);
  }

  /** Newest first. */
  all(): JobSummary[] {
    return [...this.jobs.values()].sort((a, b) => b.number - a.number);
  }

  /** Resolves once the engine has first answered, or failed to. */
  loaded(): Promise<void> {
    return when(() => this.hasAnswer, [this.onDidChange], this.lifetime.signal);
  }

  dispose(): void {
    this.lifetime.abort();
    this.changes.dispose();
  }

  private async follow(signal: AbortSignal): Promise<void> {
    let revision = 0;
    while (!signal.aborted) {
      const answer = await this.connection
        .engine()
        .then((engine) => engine.watchJobs({ revision }, signal))
        .catch(() => undefined);
      // After a failure it may be another engine that answers, with revisions of its own.
      revision = answer?.revision ?? 0;
      this.hasAnswer = true;
      this.changes.fire(answer ? this.merge(answer) : { added: [], updated: [], previous: new Map(), removed: [] });
      await pause(answer ? POLL_PAUSE_MS : RETRY_PAUSE_MS, signal);
    }
  }

  private merge({ changed, numbers }: JobChanges): JobListChange {
    const kept = new Set(numbers);
    const change = {
      added: changed.filter((job) => !this.jobs.has(job.number)).sort((a, b) => a.number - b.number),
      updated: changed.filter((job) => this.jobs.has(job.number)),
      previous: new Map(changed.map(({ number }) => [number, this.jobs.get(number)])),
      removed: [...this.jobs.keys()].filter((number) => !kept.has(number)),
    };
    for (const job of changed) this.jobs.set(job.number, job);
    for (const number of change.removed) this.jobs.delete(number);
    return change;
  }
}
