import { oneLine } from '../common/format';

/** Controls, direction marks, and whatever shows as nothing or passes for a plain space. */
const HIDDEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

function spelledOut(character: string): string {
  return `⟨U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}⟩`;
}

/** The text with nothing left in it that could hide, reorder or act. Newlines and tabs stay. */
export function visible(text: string): string {
  return text.replace(HIDDEN, spelledOut);
}

/** For labels, where the editor would turn `$(name)` into an icon. */
export function plainLabel(text: string, length: number): string {
  return visible(oneLine(text, length)).replace(/\$\((?=[\w~-]+\))/g, '\\$(');
}

export function codeBlock(text: string, language = 'text'): string {
  // The chat takes tags of its own out of a code block before showing it.
  const shown = visible(text).replace(/<(?=\/?vscode_)/g, spelledOut);
  const fence = fenceFor(shown, 3);
  return `${fence}${language}\n${shown}\n${fence}`;
}

export function codeSpan(text: string, length: number): string {
  const shown = visible(oneLine(text, length));
  const fence = fenceFor(shown, 1);
  return `${fence} ${shown} ${fence}`;
}

function fenceFor(text: string, shortest: number): string {
  const runs: string[] = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), shortest));
}
