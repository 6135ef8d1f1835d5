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
    const { occupied } = this;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    // Each read also takes the byte before its three, since the one after them may not exist.
    for (let at = from + 1, end = bytes.length - 2; at < end; at += 2) {
      const hash = hashOf(view.getInt32(at - 1, true) >> 8);
      if (occupied[hash] === 0) continue;
      for (const { literal, lead } of this.candidates.get(hash) ?? []) {
        if (liesAt(bytes, at - lead, literal)) return at - lead;
      }
    }
    return -1;
  }
}

function hashOf(threeBytes: number): number {
  return Math.imul(threeBytes, 0x9e3779b1) >>> (32 - HASH_BITS);
}

function liesAt(bytes: Buffer, start: number, literal: Buffer): boolean {
  for (let index = 0; index < literal.length; index++) if (bytes[start + index] !== literal[index]) return false;
  return true;
}
