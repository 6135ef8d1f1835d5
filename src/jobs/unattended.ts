import type { Disposable } from '../common/lifecycle';
import type { Job } from './job';
import { clamp, Poller } from './poller';
import type { Registry } from './registry';

export interface Attendance {
  /** 0 for never. */
  limitMs(callerId: string): number;
  lastCallAt(callerId: string): number;
  windowIsOpen(): boolean;
}

export interface UnattendedLimit extends Disposable {
  /** The limit may have changed. */
  reconsider(): void;
}

/** Time enough for the person to notice the warning. With a short limit it is a fifth of the limit. */
const WARNING_MS = 5 * 60_000;

/** Warns of, then ends, the jobs that neither their caller nor the person has attended to. */
export function endUnattendedJobs(registry: Registry, attendance: Attendance): UnattendedLimit {
  const review = async (job: Job): Promise<void> => {
    const limitMs = attendance.limitMs(job.spec.caller.id);
    const warningMs = Math.min(WARNING_MS, limitMs / 5);
    const isDue = (): boolean => {
      const attendedAt = Math.max(job.spec.startedAt, job.openedAt, attendance.lastCallAt(job.spec.caller.id));
      return limitMs > 0 && !job.status.keepAlive && Date.now() >= attendedAt + limitMs - warningMs;
    };
    const listing = isDue() && attendance.windowIsOpen() ? await job.run?.controls?.ports() : undefined;
    // A job whose ports could not be listed may well be the server that the person is using.
    const serves = listing !== undefined && (listing.ports.length > 0 || listing.failure !== undefined);
    if (!job.live) return;
    // The warning always gets its full time, also after the machine has slept.
    const endsAt = isDue() && !serves ? (job.status.endsUnattendedAt ?? Date.now() + warningMs) : undefined;
    job.update({ endsUnattendedAt: endsAt });
    if (endsAt !== undefined && Date.now() >= endsAt) job.run?.stop({ kind: 'timedOut', limit: 'unattended' });
  };
  const shortestLimitMs = (): number =>
    Math.min(...registry.live().map(({ spec }) => attendance.limitMs(spec.caller.id) || Infinity));
  const poller = new Poller(
    async () => void (await Promise.all(registry.live().map(review))),
    () => clamp(shortestLimitMs() / 30, 10, 15_000),
  );
  const subscription = registry.onChange(() => poller.schedule());
  return {
    reconsider: () => void poller.now(),
    dispose() {
      subscription.dispose();
      poller.dispose();
    },
  };
}
