import type { TranscriptFolder } from '../types';
import { NEWLINE, NO_BYTES, advance, wholeCharacters } from './bytes';
import { BINARY_FILE, DROPPED_FILE, TAIL_FILE, listFiles, parseSegmentName, readPart, sizeOf } from './files';
import { DELETED, DROPPED, MAX_SEGMENT_BYTES, TextLog } from './textLog';

/** Far more than a screenful, yet a planted file cannot fill memory. */
const MAX_TAIL_BYTES = 4 * 1024 * 1024;
/** A part of a line that is longer than this is worth more than a tidy ending. */
const MAX_TORN_BYTES = 4096;

/** Rebuilds a log from its files' names and sizes. Only a segment that nothing follows has to be read. */
export function openLog(folder: TranscriptFolder, cutShort = false): TextLog {
  const log = new TextLog(folder);
  const path = folder.existing();
  const names = listFiles(path);
  const files = names.flatMap((name) => {
    const start = parseSegmentName(name);
    return start ? [{ name, start }] : [];
  });

  for (const [index, { name, start }] of files.entries()) {
    if (start.offset < log.end.offset || start.line < log.end.line) continue;
    const size = sizeOf(path, name);
    if (size === undefined || size > MAX_SEGMENT_BYTES) {
      log.end = start;
      log.losses.add(DELETED);
      continue;
    }
    const next = files[index + 1]?.start;
    if (next?.offset === start.offset + size && next.line >= start.line) log.end = next;
    else {
      const text = wholeCharacters(readPart(path, name, 0, size));
      // A kill can end a write halfway. A tail is saved afterwards, so one that follows on shows that it did not.
      const mayBeTorn = cutShort && !next && readTail(path, start.offset + size).length === 0;
      log.end = advance(start, mayBeTorn ? withoutTornLine(text) : text);
    }
    log.segments.push({ start, end: log.end, saved: size });
  }

  const tail = readTail(path, log.end.offset);
  if (tail.length > 0) {
    const start = log.end;
    log.end = advance(start, tail);
    log.segments.push({ start, end: log.end, memory: tail });
  }

  log.endsMidLine = (log.read(log.end.offset - 1, 1)[0] ?? NEWLINE) !== NEWLINE;
  log.binary = names.includes(BINARY_FILE);
  const gaps = log.gaps().length;
  const expectedGaps = names.includes(DROPPED_FILE) ? 1 : 0;
  if (gaps > 0 && expectedGaps > 0) log.losses.add(DROPPED);
  if (gaps > expectedGaps || files.length === 0) log.losses.add(DELETED);
  return log;
}

function withoutTornLine(text: Buffer): Buffer {
  const end = text.lastIndexOf(NEWLINE) + 1;
  return text.length - end > MAX_TORN_BYTES ? text : text.subarray(0, end);
}

/** A tail from before the last commit would repeat lines, so it counts only at its own offset. */
function readTail(path: string | undefined, offset: number): Buffer {
  const bytes = readPart(path, TAIL_FILE, 0, MAX_TAIL_BYTES);
  const header = `${offset}\n`;
  return bytes.toString('latin1', 0, header.length) === header
    ? wholeCharacters(bytes.subarray(header.length))
    : NO_BYTES;
}
