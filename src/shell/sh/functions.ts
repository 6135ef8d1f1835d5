import { type Entry, outline } from './outline';

type Definition = Extract<Entry, { kind: 'function' }>;

/**
 * The text of each of `names`, which the shell says are functions, from the command, the files that it sourced,
 * and the functions `known` before it. One whose text cannot be told is given a body that says so, since a guess
 * would run the wrong code in silence.
 */
export function recoverFunctions(
  names: string[],
  command: string,
  sources: string[],
  known: Map<string, string>,
): Map<string, string> {
  const unread = [...sources];
  const written = definitionsIn(command, unread);
  while (unread.length > 0) written.push(...definitionsIn(unread.shift() ?? '', unread));

  const recovered = new Map<string, string>();
  for (const name of names) {
    const own = written.filter((definition) => definition.name === name);
    let texts = new Set<string | undefined>(known.has(name) ? [known.get(name)] : []);
    for (const { text, within } of own) {
      if (within === 'script') texts = new Set([text]);
      else if (within === 'branch') texts.add(text);
    }
    if (texts.size === 0) {
      const nested = [...known.values()]
        .filter((text) => text.includes(name))
        .flatMap((text) => definitionsIn(text, []));
      texts = new Set([...own, ...nested].filter((definition) => definition.name === name).map(({ text }) => text));
    }
    const [text] = texts;
    recovered.set(name, texts.size === 1 && text !== undefined ? text : standIn(name));
  }
  return recovered;
}

/** Each `.` takes the next of the files, which are in the order that they were read. */
function definitionsIn(script: string, unread: string[]): Definition[] {
  return outline(script).entries.flatMap((entry) =>
    entry.kind === 'function' ? [entry] : definitionsIn(unread.shift() ?? '', unread),
  );
}

function standIn(name: string): string {
  const message = `agent-exec: sh could not carry the function ${name} over to this shell. Define it again.`;
  return `${name}() { command printf '%s\\n' '${message}' >&2; return 127; }`;
}

export function localsOf(body: string): string[] {
  const declarations = body.match(/(?<=[\s;&|{]local)[ \t][^;\n]*/g) ?? [];
  return declarations.flatMap((line) => line.match(/(?<=[ \t])[A-Za-z_]\w*(?=[= \t]|$)/g) ?? []);
}
