import * as fs from 'node:fs';
import { join } from 'node:path';
import { NO_BYTES, type Position } from './bytes';

/** Holds the live tail after a line with the offset that it belongs at. */
export const TAIL_FILE = 'tail.txt';
/** Empty files whose presence is a fact about the transcript. */
export const BINARY_FILE = 'binary';
export const DROPPED_FILE = 'dropped';

const { O_RDONLY, O_WRONLY, O_CREAT, O_EXCL, O_NOFOLLOW, O_NONBLOCK } = fs.constants;

/** The names are the index. The padding makes `cat *.log` print the transcript in order. */
export function segmentName(start: Position): string {
  return `${String(start.offset).padStart(15, '0')}-${start.line}.log`;
}

export function parseSegmentName(name: string): Position | undefined {
  const match = /^(\d{15})-([1-9]\d{0,14})\.log$/.exec(name);
  return match ? { offset: Number(match[1]), line: Number(match[2]) } : undefined;
}

/** Anyone may have put a link or a FIFO in a file's place, so it is checked once it is open. */
function withFile<T>(path: string, flags: number, use: (descriptor: number, stats: fs.Stats) => T): T {
  // Windows has no O_NOFOLLOW.
  if (!O_NOFOLLOW && fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    throw new Error('not a plain file');
  const descriptor = fs.openSync(path, flags | O_NOFOLLOW | O_NONBLOCK, 0o600);
  try {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) throw new Error('not a plain file');
    return use(descriptor, stats);
  } finally {
    fs.closeSync(descriptor);
  }
}

function writeAll(descriptor: number, content: Buffer, from: number): void {
  for (let at = from; at < content.length;) at += fs.writeSync(descriptor, content, at, content.length - at, at);
}

/** Fewer bytes than asked for if the file is short, and none if it cannot be read. */
export function readPart(folder: string | undefined, name: string, from: number, length: number): Buffer {
  if (folder === undefined) return NO_BYTES;
  try {
    return withFile(join(folder, name), O_RDONLY, (descriptor, { size }) => {
      const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - from)));
      return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, bytes.length, from));
    });
  } catch {
    return NO_BYTES;
  }
}

/** Makes the file hold `content`, of which it should already have the first `saved` bytes. */
export function saveFile(folder: string, name: string, content: Buffer, saved = 0): void {
  const path = join(folder, name);
  const extend = (descriptor: number, { size, nlink }: fs.Stats): boolean => {
    const untouched = size === saved && nlink === 1;
    if (untouched) writeAll(descriptor, content, saved);
    return untouched;
  };
  if (saved > 0 && sizeOf(folder, name) === saved && withFile(path, O_WRONLY, extend)) return;
  removeFile(folder, name);
  withFile(path, O_WRONLY | O_CREAT | O_EXCL, (descriptor) => writeAll(descriptor, content, 0));
}

export function removeFile(folder: string, name: string): void {
  const path = join(folder, name);
  if (fs.lstatSync(path, { throwIfNoEntry: false })) fs.unlinkSync(path);
}

/** Undefined for anything but a plain file. */
export function sizeOf(folder: string | undefined, name: string): number | undefined {
  try {
    const stats = folder === undefined ? undefined : fs.lstatSync(join(folder, name), { throwIfNoEntry: false });
    return stats?.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}

export function listFiles(folder: string | undefined): string[] {
  try {
    return folder === undefined ? [] : fs.readdirSync(folder).sort();
  } catch {
    return [];
  }
}
