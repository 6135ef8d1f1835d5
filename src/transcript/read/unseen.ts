import { type Position, START } from '../log/bytes';
import { type ErrorLine, ErrorScanner, thinErrors } from './errorScanner';
import { type Stretch, headLines } from './overview';
import type { Pattern } from './pattern';
import type { Match } from './search';
import type { Snapshot } from './snapshot';

/** False if the match lies in what was already sent of its line, as a REPL's prompt does before the echo of a reply. */
export async function isUnseenMatch({ from, sent }: Stretch, pattern: Pattern, match: Match): Promise<boolean> {
  const seen = sent[match.number - from.line];
  if (seen === undefined || !match.text.startsWith(seen)) return true;
  if (match.text === seen) return false;
  return (await pattern.search(seen, 0)).length === 0 || (await pattern.search(match.text, seen.length)).length > 0;
}

/** How far the caller has read, and the errors on either side of that place. */
export class UnseenCursor {
  private from: Position = START;
  private sent: readonly string[] = [];
  private seenErrors: ErrorLine[] = [];
  private scanner = new ErrorScanner();

  get unseenErrors(): ErrorLine[] {
    return this.scanner.errors;
  }

  get allErrors(): ErrorLine[] {
    return [...this.seenErrors, ...this.scanner.errors];
  }

  noteCommit(text: Buffer, start: Position, startsMidLine: boolean): void {
    this.scanner.scan(text, start, startsMidLine);
  }

  stretch(snapshot: Snapshot): Stretch {
    return { snapshot, from: this.from, sent: this.sent };
  }

  hasUnseen(snapshot: Snapshot): boolean {
    const { lines, complete } = headLines(this.stretch(snapshot), 0);
    return !complete || lines.length > 0;
  }

  /** Gives what is unseen and moves past it. `tail` is the snapshot's own. */
  take(snapshot: Snapshot, tail: string): Stretch {
    const stretch = this.stretch(snapshot);
    this.from = snapshot.committed;
    this.sent = tail === '' ? [] : tail.replace(/\n$/, '').split('\n');
    if (this.scanner.errors.length > 0) this.seenErrors = thinErrors(this.allErrors);
    // A fresh one, so that a watcher's error is not taken for a repeat the next time round.
    this.scanner = new ErrorScanner();
    return stretch;
  }
}
