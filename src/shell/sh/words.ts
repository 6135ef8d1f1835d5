const ENDS_WORD = ' \t\n;&|()<>';

/** Where the word at `start` ends. `endOfSubstitution` is given the position after a `$(`. */
export function endOfWord(text: string, start: number, endOfSubstitution: (from: number) => number): number {
  /** What would close each quote, expansion or arithmetic bracket that is open. */
  const open: string[] = [];
  let quoted = 0;
  let at = start;
  while (at < text.length) {
    const [char, closer] = [text.charAt(at), open.at(-1)];
    if (!closer && ENDS_WORD.includes(char)) break;
    at++;
    if (char === '\\' && closer !== "'") at++;
    else if (char === closer) quoted -= Number(open.pop() === '"');
    else if (closer === "'" || closer === '`') continue;
    else if (char === '`' || (char === "'" && quoted === 0)) open.push(char);
    else if (char === '"') [open[open.length], quoted] = [char, quoted + 1];
    else if (char === '(' && closer === ')') open.push(')');
    else if (char !== '$') continue;
    else if (text.startsWith('((', at)) [open[open.length], at] = [')', at + 1];
    else if (text[at] === '(') at = endOfSubstitution(at + 1);
    else if (text[at] === '{') open.push('}');
  }
  return Math.min(at, text.length);
}

/** The text of a word that has no expansions. */
export function unquote(word: string): string {
  return word.replace(
    /'([^']*)'|"([^"]*)"|\\([^])/g,
    (_, single?: string, double?: string, escaped?: string) => single ?? double ?? escaped ?? '',
  );
}
