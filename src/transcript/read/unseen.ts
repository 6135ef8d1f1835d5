import { type Position, START } from '../log/bytes';
import { NO_WIDTHS, type Stretch, headLines } from './overview';
import type { Snapshot } from './snapshot';

/** How far the caller has read. */
export class UnseenCursor {
  private from: Position = START;
  private sent: readonly string[] = [];

  stretch(snapshot: Snapshot): Stretch {
    return { snapshot, from: this.from, sent: this.sent };
  }

  hasUnseen(snapshot: Snapshot): boolean {
    const { lines, complete } = headLines(this.stretch(snapshot), 0, NO_WIDTHS);
    return !complete || lines.length > 0;
  }

  /** Gives a function that moves the cursor back to where it is now, and says whether it had moved. */
  checkpoint(): () => boolean {
    const { from, sent } = this;
    return () => {
      const hasMoved = from.offset !== this.from.offset;
      if (from.offset <= this.from.offset) [this.from, this.sent] = [from, sent];
      return hasMoved;
    };
  }

  /** Gives what is unseen and moves past it. */
  take(snapshot: Snapshot): Stretch {
    const tail = snapshot.tail.toString();
    const stretch = this.stretch(snapshot);
    this.from = snapshot.committed;
    this.sent = tail === '' ? [] : tail.replace(/\n$/, '').split('\n');
    return stretch;
  }
}
