const QUOTED = /\\[^]|\$'|['"\n]/g;
const CLOSERS: Record<string, RegExp> = { "'": /'/g, "$'": /\\[^]|'/g, '"': /\\[^]|"/g };

/** Splits a shell's own listing of definitions at the newlines that are outside quotes. */
export function splitStatements(listing: string): string[] {
  const statements: string[] = [];
  let start = 0;
  QUOTED.lastIndex = 0;
  for (let found; (found = QUOTED.exec(listing));) {
    const closer = CLOSERS[found[0]];
    if (closer) {
      QUOTED.lastIndex = endOfQuote(listing, QUOTED.lastIndex, closer);
    } else if (found[0] === '\n') {
      statements.push(listing.slice(start, found.index));
      start = QUOTED.lastIndex;
    }
  }
  return statements;
}

function endOfQuote(text: string, from: number, closer: RegExp): number {
  closer.lastIndex = from;
  for (let found; (found = closer.exec(text));) if (found[0].length === 1) return closer.lastIndex;
  return text.length;
}
