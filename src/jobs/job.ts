import { DOCUMENT_SCHEME, documentPath } from '../common/documentName';
import { Emitter, when } from '../common/events';
import { isLive, type JobState } from '../common/jobState';
import type { Disposable } from '../common/lifecycle';
import type { Transcript } from '../transcript/transcript';
import type { RawLog } from './rawLog';
import type { Run } from './run';

export interface JobSpec {
  number: number;
  caller: { id: string; label: string };
  name?: string;
  description?: string;
  command: string;
  stdin?: string;
  cwd: string;
  interactive: boolean;
  background: boolean;
  timeoutMs?: number;
  startedAt: number;
}

/** What the person is shown, and so what is announced when it changes. */
export interface JobStatus {
  state: JobState;
  /** The `exec` call that started it is still waiting on it. */
  inCall: boolean;
  /** It outlived its call, was clipped or left children, so its number is in use and it is kept on disk. */
  listed: boolean;
  /** It ended within its call. */
  short: boolean;
  /** The caller has been told of its end. */
  reported: boolean;
  /** Exempt from the unattended limit, by the person's choice. */
  kept: boolean;
  endedAt?: number;
  endsUnattendedAt?: number;
  pid?: number;
  ports: number[];
}

/** One command, from its first instant until it is cleared away. */
export class Job implements Disposable {
  private readonly changed = new Emitter();
  readonly onChange = this.changed.event;
  /** Present while it is live. */
  run: Run | undefined;
  /** Dropped some time after its end. */
  raw: RawLog | undefined;
  /** Loaded from its record, which anyone may have written. */
  restored = false;
  lastOutputAt: number;
  /** The person agreed to its being typed into. */
  approvedAsInteractive = false;
  /** When the person last looked at it. */
  openedAt = 0;
  /** Calls that are waiting on it, one of which will report its end. */
  waiters = 0;
  /** Waits in a row that brought no output. */
  emptyWaits = 0;
  /** The caller knows that the command has ended and left children. */
  toldOfChildren = false;
  /** The last prompt that the caller was told of. */
  toldOfPrompt = 0;
  /** The transcript's revision when the caller was last shown a full screen. */
  toldOfScreen = 0;
  /** The ports known to have been in use before the command started, which waits for this. */
  takenPorts = Promise.resolve(new Set<number>());
  /** For the result that reports its end. */
  readonly endNotes: string[] = [];

  constructor(
    readonly spec: JobSpec,
    readonly transcript: Transcript,
    private current: JobStatus,
  ) {
    this.lastOutputAt = current.endedAt ?? spec.startedAt;
  }

  get number(): number {
    return this.spec.number;
  }

  get status(): Readonly<JobStatus> {
    return this.current;
  }

  get live(): boolean {
    return isLive(this.current.state);
  }

  /** A call is under way that will tell its caller of it. */
  get attended(): boolean {
    return this.waiters > 0 || this.current.inCall;
  }

  /** It has outlived its call, or was started in order to. */
  get lasting(): boolean {
    return !this.current.inCall || this.spec.background || this.spec.interactive;
  }

  get documentUri(): string {
    return `${DOCUMENT_SCHEME}:${documentPath(this.spec)}`;
  }

  update(changes: Partial<JobStatus>): void {
    const keys = Object.keys(changes) as (keyof JobStatus)[];
    if (keys.every((key) => JSON.stringify(changes[key]) === JSON.stringify(this.current[key]))) return;
    this.current = { ...this.current, ...changes };
    this.changed.fire();
  }

  ended(): Promise<void> {
    return when(() => !this.live, [this.onChange]);
  }

  dispose(): void {
    this.transcript.dispose();
    this.changed.dispose();
  }
}
