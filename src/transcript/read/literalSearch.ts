/** Small enough to stay in the processor's nearest cache, large enough that text seldom hits it by chance. */
const HASH_BITS = 14;

interface Candidate {
  literal: Buffer;
  /** How far the literal starts before the three bytes that were hashed. */
  lead: number;
}

/**
 * Looks for any of some literals, several times as fast as a regular expression does. Each has four bytes or more,
 * so its first or second three start at an even distance from anywhere, and only those places are looked up.
 */
export class LiteralSearch {
  private readonly occupied = new Uint8Array(1 << HASH_BITS);
  private readonly candidates = new Map<number, Candidate[]>();

  constructor(literals: readonly string[]) {
    for (const literal of literals.map((text) => Buffer.from(text))) {
      if (literal.length < 4) throw new RangeError(`${literal.toString()} is too short to search for.`);
      for (const lead of [0, 1]) {
        const hash = hashOf(literal.readIntLE(lead, 3));
        this.occupied[hash] = 1;
        this.candidates.set(hash, [...(this.candidates.get(hash) ?? []), { literal, lead }]);
      }
    }
  }

  /** Where a literal starts, at `from` or later, or -1. Of two that overlap it may give the later. */
  find(bytes: Buffer, from: number): number {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = from + 1, end = bytes.length - 2; (at = nextOccupied(this.occupied, view, at, end)) < end; at += 2) {
      for (const { literal, lead } of this.candidates.get(hashAt(view, at)) ?? []) {
        if (liesAt(bytes, at - lead, literal)) return at - lead;
      }
    }
    return -1;
  }
}

/** Every byte of a flood passes through here. Four places to a test takes half the time of one. */
function nextOccupied(occupied: Uint8Array, view: DataView, from: number, end: number): number {
  let at = from;
  for (; at + 6 < end; at += 8) {
    const firstTwo = occupied[hashAt(view, at)]! | occupied[hashAt(view, at + 2)]!;
    if ((firstTwo | occupied[hashAt(view, at + 4)]! | occupied[hashAt(view, at + 6)]!) !== 0) break;
  }
  while (at < end && occupied[hashAt(view, at)] === 0) at += 2;
  return at;
}

/** The read also takes the byte before its three, since the one after them may not exist. */
function hashAt(view: DataView, at: number): number {
  return hashOf(view.getInt32(at - 1, true) >> 8);
}

function hashOf(threeBytes: number): number {
  return Math.imul(threeBytes, 0x9e3779b1 | 0) >>> (32 - HASH_BITS);
}

function liesAt(bytes: Buffer, start: number, literal: Buffer): boolean {
  for (let index = 0; index < literal.length; index++) if (bytes[start + index] !== literal[index]) return false;
  return true;
}
