const NAMED: Record<string, string> = { a: '\x07', b: '\b', e: '\x1b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const ESCAPE = /\\(?:([0-7]{1,3})|(x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8})|([^]))/g;

/** Backslash escapes as `$'…'` and `printf` read them. */
export function decodeEscapes(text: string): string {
  return text.replace(ESCAPE, (whole, octal?: string, hex?: string, other: string = '') => {
    if (octal) return String.fromCharCode(parseInt(octal, 8) & 0xff);
    if (hex) return String.fromCodePoint(Math.min(parseInt(hex.slice(1), 16), 0x10ffff));
    return NAMED[other] ?? (`\\'"?`.includes(other) ? other : whole);
  });
}
