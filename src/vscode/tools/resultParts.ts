import { headOf } from '../../common/format';

/** Copilot swaps a longer text part for a pointer to a file. */
const MAX_PART_CHARS = 8192;

/** Cuts between lines, else between characters. Joined, the parts are the text. */
export function splitIntoParts(text: string): string[] {
  const parts: string[] = [];
  let rest = text;
  while (rest.length > MAX_PART_CHARS) {
    const head = headOf(rest, MAX_PART_CHARS);
    const length = head.lastIndexOf('\n') + 1 || head.length;
    parts.push(rest.slice(0, length));
    rest = rest.slice(length);
  }
  return [...parts, rest];
}
