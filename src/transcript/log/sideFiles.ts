import { NO_BYTES } from './bytes';
import { DROPPED_FILE, binaryName, endName, tailName } from './fileNames';
import { appendToFile, createFile, removeFile } from './files';
import { compress } from './gzip';
import { DROPPED, type TextLog } from './textLog';

/** What comes after a log's committed text. */
export interface Uncommitted {
  tail: Buffer;
  ended: boolean;
}

/** Each addition to a tail's file has some 20 bytes of framing, so past this size the file is made anew. */
const MAX_EXTENDED_BYTES = 64 * 1024;

type Role = 'tail' | 'binary' | 'dropped' | 'end';

/** The files beside a transcript's segments: its live tail, and empty ones whose names state a fact. */
export class SideFiles {
  private readonly written = new Map<Role, { name: string; text: Buffer; size: number }>();

  /** Without `rest`, the tail last saved stays: its lines may be nowhere else on disk. */
  save(path: string, log: TextLog, rest: Uncommitted | undefined): void {
    if (log.losses.has(DROPPED)) this.put(path, 'dropped', DROPPED_FILE);
    if (log.binary?.lines) this.put(path, 'binary', binaryName(log.binary.lines));
    if (!rest) return;
    if (rest.tail.length === 0) this.remove(path, 'tail');
    else this.put(path, 'tail', tailName(log.end.offset), rest.tail);
    if (rest.ended) this.put(path, 'end', endName(log.end));
  }

  /** Makes the saved tail read `text`, if it starts at `offset` and that only takes an addition. Gives false if not. */
  extendTail(path: string, offset: number, text: Buffer): boolean {
    const old = this.written.get('tail');
    if (old?.name !== tailName(offset) || old.size > MAX_EXTENDED_BYTES) return false;
    if (text.length <= old.text.length || !text.subarray(0, old.text.length).equals(old.text)) return false;
    const member = compress(text.subarray(old.text.length));
    if (!appendToFile(path, old.name, old.size, member)) return false;
    this.written.set('tail', { name: old.name, text, size: old.size + member.length });
    return true;
  }

  private put(path: string, role: Role, name: string, text = NO_BYTES): void {
    const old = this.written.get(role);
    if (old?.name === name && old.text.equals(text)) return;
    const content = text.length === 0 ? text : compress(text);
    createFile(path, name, content);
    if (old?.name !== name) this.remove(path, role);
    this.written.set(role, { name, text, size: content.length });
  }

  private remove(path: string, role: Role): void {
    const old = this.written.get(role);
    if (old) removeFile(path, old.name);
    this.written.delete(role);
  }
}
