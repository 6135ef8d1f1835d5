import { resolve } from 'node:path';
import { formatCount } from '../../common/format';
import type { ExecRequest } from '../../engine/requests';
import { codeBlock, codeSpan } from '../safeText';

/** The editor cuts Markdown off here. */
const MAX_RENDERED_CHARS = 100_000;

/** A sentence's worth: more would push the command out of sight. */
const DESCRIPTION_CHARS = 200;

/** About one line of the chat. */
const PROGRESS_CHARS = 80;

/** Markdown that shows all that the person is agreeing to. */
export function confirmationText(request: ExecRequest, firstFolder: string): string {
  const { command, description, cwd, stdin } = request;
  const text = [
    description && codeSpan(description, DESCRIPTION_CHARS),
    codeBlock(command, 'shellscript'),
    'In the directory:',
    codeBlock(resolve(firstFolder, cwd ?? '.')),
    stdin && `With this input:\n\n${codeBlock(stdin)}`,
    request.interactive && 'It is interactive: the agent can type into it.',
    request.background && 'It keeps running in the background.',
    request.reset && "The shell's variables and functions are dropped first.",
  ]
    .filter(Boolean)
    .join('\n\n');
  if (text.length <= MAX_RENDERED_CHARS) return text;
  return `**At ${formatCount(text.length)} characters this is too long for the editor to show in full. The part that is cut off would run too.**\n\n${text}`;
}

export function progressText(request: ExecRequest): string {
  return `Running ${codeSpan(request.command, PROGRESS_CHARS)}`;
}
