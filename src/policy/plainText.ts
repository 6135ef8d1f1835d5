import { findDenial } from './deny/match';
import type { Language } from './types';

/** How many words after a program's name are compared with a rule: room for its options. */
const WINDOW = 32;

/** For shells that the grammar cannot read: it always asks, and denies a rule's words wherever they stand. */
export const plainText: Language = {
  denial({ command, stdin = '' }, deny) {
    const words = `${command}\n${stdin}`.replace(/['"]/g, '').split(/[\s;&|(){}`]+/);
    const commands = words.map((_, index) => words.slice(index, index + WINDOW));
    return findDenial(commands, deny);
  },
  question: () => ({ kind: 'ask', why: 'the rules cannot read commands for this shell' }),
  startsShell: (command) => /\b((ba|da|z|k|fi|pw)?sh|powershell|cmd)\b/i.test(command),
};
