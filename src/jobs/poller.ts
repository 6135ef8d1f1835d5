import type { Disposable } from '../common/lifecycle';

/** A look that is due sooner follows the job's start or its output, and is kept on time. */
const MIN_SHARED_MS = 1000;

/** Looks again and again, one look at a time, at a pace that its owner works out afresh after each. */
export class Poller implements Disposable {
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private looking: Promise<void> | undefined;
  private disposed = false;

  constructor(
    private readonly look: () => Promise<void>,
    private readonly delayMs: () => number,
  ) {}

  /** Brings the next look forward, if the pace has quickened. */
  schedule(): void {
    if (this.disposed || this.looking) return;
    const delayMs = this.delayMs();
    const dueAt = performance.now() + delayMs;
    if (dueAt >= this.dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = dueAt;
    this.timer = setTimeout(() => void this.now(), delayMs);
  }

  /** Resolves after a look that began no earlier than this call. */
  async now(): Promise<void> {
    await this.looking;
    if (this.disposed) return;
    clearTimeout(this.timer);
    this.dueAt = Infinity;
    // A look fails when its processes or its sandbox have just gone, which the job learns by other means.
    await (this.looking ??= this.look()
      .catch(() => undefined)
      .then(() => {
        this.looking = undefined;
        this.schedule();
      }));
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
  }
}

/** Moves a long delay by up to a quarter, onto a beat that others with like delays share, so that one waking serves all. */
export function onSharedBeat(delayMs: number): number {
  if (delayMs < MIN_SHARED_MS) return delayMs;
  const beat = 2 ** Math.floor(Math.log2(delayMs / 2));
  const now = performance.now();
  return Math.round((now + delayMs) / beat) * beat - now;
}

export function clamp(value: number, lowest: number, highest: number): number {
  return Math.min(highest, Math.max(lowest, value));
}
