import { plural } from '../../common/format';
import type { Position } from '../log/bytes';
import type { Excerpt } from '../types';
import { type Clip, type ClipSource, clip } from './clip';
import type { ErrorLine } from './errorScanner';
import { costOf, fitNotes, offsetAdvice, roomBeside } from './notes';
import { type Line, type Snapshot, bytesFor } from './snapshot';

/** A neighbour further from its error than this is too long to be a location or a line of source. */
const NEIGHBOUR_BYTES = 1500;

/** The part of a transcript from one place to its end, less lines that the reader already has. */
export interface Stretch {
  snapshot: Snapshot;
  from: Position;
  /** The lines from `from` on, as they were last sent. */
  sent: readonly string[];
}

function wasSent({ from, sent }: Stretch, number: number, text: string): boolean {
  return sent[number - from.line] === text;
}

/** The first lines of a stretch: all of them, or more than `characters` worth, or those before a gap. */
export function headLines(stretch: Stretch, characters: number): { lines: Line[]; count: number; complete: boolean } {
  const { snapshot, from, sent } = stretch;
  const sentBytes = sent.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0);
  const read = snapshot.linesFrom(from, bytesFor(characters) + sentBytes);
  const lines = read.filter((line) => line.partial || !wasSent(stretch, line.number, line.text));
  const last = read.at(-1);
  const complete = last ? last.number >= snapshot.lines && !last.partial : from.offset >= snapshot.end.offset;
  return { lines, complete, count: snapshot.lines - from.line + 1 - (read.length - lines.length) };
}

/** The whole stretch, if it fits. */
export function showWhole(stretch: Stretch, budget: number, conditions: string[]): Excerpt | undefined {
  const { lines, complete } = headLines(stretch, budget);
  const text = lines.map((line) => line.text).join('\n');
  const notes = fitNotes(conditions, budget);
  return complete && text.length + costOf(notes) <= budget ? { text, notes, clipped: false } : undefined;
}

export interface ClipOptions {
  budget: number;
  documentUri: string;
  conditions: string[];
  errors: ErrorLine[];
  /** No part of the transcript is gone. */
  intact: boolean;
}

export function showClipped(stretch: Stretch, options: ClipOptions): Excerpt {
  const { snapshot, from } = stretch;
  const { budget, conditions } = options;
  const { lines: head, count } = headLines(stretch, budget);
  const isNew = (number: number, text: string): boolean => !wasSent(stretch, number, text);
  const source: ClipSource = {
    first: head[0]?.number ?? from.line,
    last: snapshot.lines,
    bytes: snapshot.end.offset - from.offset,
    head,
    tail: snapshot
      .linesBefore(snapshot.end, bytesFor(budget), from.offset)
      .filter((line) => isNew(line.number, line.text)),
    errors: options.errors.filter(({ at, text }) => isNew(at.line, text)),
    neighbours: (error) => neighboursOf(snapshot, error),
  };

  const summary = `${plural(count, 'line')}, clipped; exec_read has ${options.intact ? 'them all' : 'what was kept'}`;
  const notesWith = (advice: string[]): string[] => {
    const full = [`${summary}; ${options.documentUri}`, ...advice, ...conditions];
    return costOf(full) <= budget - roomBeside(full, budget) ? full : [summary, ...advice, ...conditions];
  };

  let notes = fitNotes(notesWith([]), budget);
  let result = clip(source, budget - costOf(notes));
  if (adviceFor(result, stretch).length > 0) {
    // The advice takes room, which moves the cut that it names, so room is left for the longest it can be.
    const longest = offsetAdvice(snapshot.lines, snapshot.end.offset);
    const planned = notesWith([longest]);
    result = clip(source, roomBeside(planned, budget));
    notes = fitNotes(planned.toSpliced(1, 1, ...adviceFor(result, stretch)), budget);
  }
  return { text: result.text, notes, clipped: true };
}

function adviceFor({ headCut, tailCut }: Clip, { snapshot, from }: Stretch): string[] {
  if (headCut) return [offsetAdvice(headCut.line, headCut.offset)];
  return tailCut === undefined ? [] : [offsetAdvice(tailCut, Math.max(from.offset, snapshot.seek(tailCut).offset))];
}

/** Nearest first, so that each joins the lines already chosen. */
function neighboursOf(snapshot: Snapshot, { at, before, after }: ErrorLine): Line[] {
  const earlier = before > 0 ? snapshot.linesBefore(at, NEIGHBOUR_BYTES).slice(-before).reverse() : [];
  const later = after > 0 ? snapshot.linesFrom(at, NEIGHBOUR_BYTES, after + 1).slice(1) : [];
  return [...later, ...earlier].filter((line) => !line.partial);
}
