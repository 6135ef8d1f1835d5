import { NEWLINE, NO_BYTES } from '../log/bytes';
import { hasHint } from './floodSearch';
import type { Snapshot } from './snapshot';

/** A failure can show itself some lines after its hint. More catches longer ones; less searches less at every call. */
const LOOK_BACK_BYTES = 8192;
/** Searching more new text than this would cost as much as the tally that the search is meant to save. */
const MAX_SEARCHED_BYTES = 512 * 1024;

/**
 * Tells whether a running job may have printed an error since it was last checked. Every call asks this of each of its
 * caller's jobs, so only the new lines are searched.
 */
export class HintWatch {
  /** The finished lines of the live tail at the last check, which may since have been redrawn, and their offset. */
  private checked = NO_BYTES;
  private offset = 0;
  /** The snapshot of the last search, if that found nothing. */
  private withoutHint: Snapshot | undefined;
  /** False if the last check was of that snapshot, when looking back would only search the same lines again. */
  private mustLookBack = true;

  hasNewHint(snapshot: Snapshot): boolean {
    const end = endOfFinished(snapshot);
    if (end - this.offset > MAX_SEARCHED_BYTES) return true;
    const isIntact = snapshot.bytesFrom(this.offset, this.checked.length).equals(this.checked);
    const newFrom = this.offset + (isIntact ? this.checked.length : 0);
    if (isIntact && newFrom >= end) return false;
    const hasNew = mayHaveHint(snapshot, newFrom, isIntact && !this.mustLookBack ? 0 : LOOK_BACK_BYTES);
    this.withoutHint = hasNew ? undefined : snapshot;
    return hasNew;
  }

  markChecked(snapshot: Snapshot): void {
    this.offset = snapshot.committed.offset;
    this.checked = finishedPart(snapshot);
    this.mustLookBack = snapshot !== this.withoutHint;
  }
}

/** Whether the finished lines from this offset on, or those just before them, may have a hint of an error. */
export function mayHaveHint(snapshot: Snapshot, offset: number, lookBackBytes = LOOK_BACK_BYTES): boolean {
  const [from, end] = [Math.max(0, offset - lookBackBytes), endOfFinished(snapshot)];
  if (end - offset > MAX_SEARCHED_BYTES) return true;
  const text = snapshot.bytesFrom(from, end - from);
  // Text that was dropped or could not be saved cannot be searched, but it was read as it came.
  return text.length < end - from || hasHint(text);
}

function endOfFinished(snapshot: Snapshot): number {
  return snapshot.committed.offset + finishedPart(snapshot).length;
}

function finishedPart({ tail }: Snapshot): Buffer {
  return tail.subarray(0, tail.lastIndexOf(NEWLINE) + 1);
}
