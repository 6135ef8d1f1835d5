const PLAIN_KEYS: Record<string, string> = {
  enter: '\r',
  tab: '\t',
  escape: '\x1b',
  backspace: '\x7f',
  pageup: '\x1b[5~',
  pagedown: '\x1b[6~',
};
/** The last letter of each key whose sequence depends on the mode that the program asked for. */
const CURSOR_KEYS: Record<string, string> = { up: 'A', down: 'B', right: 'C', left: 'D', home: 'H', end: 'F' };
const CONTROL_KEY = /^ctrl\+([a-z])$/;

/** All but `ctrl+a` to `ctrl+z`. */
export const NAMED_KEYS = [...Object.keys(PLAIN_KEYS), ...Object.keys(CURSOR_KEYS)];

export function isKey(name: string): boolean {
  return NAMED_KEYS.includes(name) || CONTROL_KEY.test(name);
}

export function keySequence(name: string, applicationCursor: boolean): string {
  const letter = CONTROL_KEY.exec(name)?.[1];
  if (letter) return String.fromCharCode(letter.charCodeAt(0) & 0x1f);
  return PLAIN_KEYS[name] ?? `\x1b${applicationCursor ? 'O' : '['}${CURSOR_KEYS[name]}`;
}
