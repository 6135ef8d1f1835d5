import type { ProgressToken, ServerNotification } from '@modelcontextprotocol/sdk/types.js';
import { formatDuration } from '../common/format';
import { type Disposable, timer } from '../common/lifecycle';

/** A short command sends none, and a person soon sees that a longer one is under way. */
const FIRST_DELAY_MS = 500;

/** The delay doubles up to this: far inside clients' usual 60 s time-out, at 360 messages for the longest wait. */
const MAX_DELAY_MS = 5000;

/** Tells the client that a call is alive, until disposed. There is no total, since a wait can end at any moment. */
export function reportProgress(
  progressToken: ProgressToken,
  send: (notification: ServerNotification) => Promise<void>,
): Disposable {
  let waitedMs = 0;
  const schedule = (delayMs: number): Disposable =>
    timer(delayMs, () => {
      waitedMs += delayMs;
      const params = { progressToken, progress: waitedMs / 1000, message: `Waiting, ${formatDuration(waitedMs)}` };
      // It fails only when the connection has closed, which ends the call too.
      send({ method: 'notifications/progress', params }).catch(() => undefined);
      next = schedule(Math.min(delayMs * 2, MAX_DELAY_MS));
    });
  let next = schedule(FIRST_DELAY_MS);
  return { dispose: () => next.dispose() };
}
