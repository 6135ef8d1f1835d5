import { headOf, plural } from '../../common/format';
import { strayBytes, wholeCharacters, wholeLines } from '../log/bytes';
import type { Excerpt } from '../types';
import { fitNotes, roomBeside } from './notes';
import { type Snapshot, bytesFor } from './snapshot';

export interface Page {
  /** Committed text from the offset asked for, with a line in place of any part that is gone. */
  text: string;
  nextOffset: number;
  more: boolean;
  /** The lines that may still be redrawn. Empty while there is more. */
  tail: string;
  revision: number;
}

/** The first offset from `offset` on that is still there and starts a character. */
function readableFrom(snapshot: Snapshot, offset: number): number {
  const resumed = snapshot.resume({ offset, line: 0 }).offset;
  return resumed + strayBytes(snapshot.bytesFrom(resumed, 3));
}

/** A page for a model. Joined with nothing between them, the pages are the transcript less its final newline. */
export function readOffset(snapshot: Snapshot, offset: number, budget: number, conditions: () => string[]): Excerpt {
  const size = plural(snapshot.end.offset, 'byte');
  const start = readableFrom(snapshot, offset);
  const more = (next: number): string => `next offset ${next}; ${size} in all`;
  const atEnd = `${offset < snapshot.end.offset ? 'this is the end' : 'nothing there'}; ${size} in all`;
  const bytes = wholeCharacters(snapshot.bytesFrom(start, Math.min(bytesFor(budget), snapshot.textEnd - start)));
  const others = conditions();
  const room = Math.min(...[more(snapshot.end.offset), atEnd].map((note) => roomBeside([note, ...others], budget)));

  const available = bytes.toString();
  let text = headOf(available, room);
  // Newlines at the end of a result are easily lost, so they open the next page instead.
  if (text.length < available.length) text = text.slice(0, lengthWithoutNewlines(text) || text.length);
  const next = start + (text.length < available.length ? Buffer.byteLength(text) : bytes.length);
  const clipped = next < snapshot.textEnd;
  return { text, notes: fitNotes([clipped ? more(next) : atEnd, ...others], budget), clipped };
}

function lengthWithoutNewlines(text: string): number {
  let length = text.length;
  while (text[length - 1] === '\n') length--;
  return length;
}

/** Committed text for a document or a channel. `whyGone` words the line that stands in for a gap. */
export function readCommitted(
  snapshot: Snapshot,
  offset: number,
  maxBytes: number,
  whyGone: () => string,
): Pick<Page, 'text' | 'nextOffset' | 'more'> {
  const end = snapshot.committed.offset;
  const resumed = snapshot.resume({ offset, line: 0 }).offset;
  if (resumed > offset) {
    const text = `${snapshot.startsLine(offset) ? '' : '\n'}[${plural(resumed - offset, 'byte')} ${whyGone()}]\n`;
    return { text, nextOffset: resumed, more: resumed < end };
  }
  const start = Math.min(end, readableFrom(snapshot, offset));
  // Four bytes hold any character, so every page gets further.
  const read = snapshot.bytesFrom(start, Math.min(Math.max(4, maxBytes), end - start));
  const bytes = start + read.length < end && read.length >= maxBytes ? wholeLines(read) : read;
  const nextOffset = start + bytes.length;
  return { text: bytes.toString(), nextOffset, more: nextOffset < end };
}
