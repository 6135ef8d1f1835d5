import { setTimeout as sleep } from 'node:timers/promises';
import { keySequence } from '../common/keys';
import type { Shell } from '../shell/shell';
import type { Screen } from './screen';

/** A terminal in canonical mode drops what does not fit its line: 1,024 bytes on macOS, 4,096 on Linux. */
const LONG_LINE = /[^\r\n\x04]{250}(?=[^\r\n\x04])/gu;
/** Longer than programs wait before taking an escape for the key itself, not for the start of a sequence. */
const AFTER_ESCAPE_MS = 120;

export async function typeText(shell: Shell, text: string): Promise<void> {
  const overflows = text.search(LONG_LINE) >= 0 && (await shell.terminal.modes())?.canonical;
  // In the middle of a line, ctrl+d passes on what has been typed and adds nothing.
  await shell.type(Buffer.from(overflows ? text.replace(LONG_LINE, '$&\x04') : text));
}

export async function typeKeys(shell: Shell, screen: Screen, keys: string[]): Promise<void> {
  const applicationCursor = await screen.usesApplicationCursor();
  for (const [index, key] of keys.entries()) {
    if (keys[index - 1] === 'escape') await sleep(AFTER_ESCAPE_MS);
    await shell.type(Buffer.from(keySequence(key, applicationCursor)));
  }
}
