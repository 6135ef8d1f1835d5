// People paste logs into bug reports, so a message loses whatever it quotes: that may be a command, input or output.
import { oneLine } from '../common/format';

/** The longest explanation of a sandbox's failure fits. */
const MAX_CHARS = 1000;

/** As in `job: 3 is not a known job`, where what matters follows the value. */
const FIELD_AND_VALUE = /^(?:([a-z_]+): )?("(?:[^"\\]|\\.)*"|\d+|true) /;
const QUOTING = /["`\n]|: /;
/** After its colon come the words of bubblewrap or the container engine, which are the diagnosis. */
const ABOUT_A_SANDBOX = /sandbox|bubblewrap|container|docker|podman/i;

/** A refusal in our own words only. */
export function refusalForLog(message: string): string {
  const text = message.replace(FIELD_AND_VALUE, '$1 … ').trimStart();
  const [ours = ''] = text.split(QUOTING, 1);
  return oneLine(ours === text || ABOUT_A_SANDBOX.test(ours) ? text : `${ours.trimEnd()} …`, MAX_CHARS);
}

/** An error's first line, up to where Node would quote a value, and its stack frames. */
export function faultForLog(stack: string): string {
  const [first = '', ...rest] = stack.split('\n');
  const frames = rest.filter((line) => /^\s+at .*:\d+:\d+\)?$/.test(line));
  return [oneLine(first.replace(/("|Received |Unexpected token ).*/, '…'), MAX_CHARS), ...frames].join('\n');
}
