import { quote } from '../../common/quote';
import type { Launch } from '../sandbox';

const SHELL_NAME = /^[A-Za-z_]\w*$/;

/** Starts the program with exactly its environment. This goes in a file, since anyone can read a command line. */
export function launchScript({ program, args, env }: Launch, inherited: string[]): string {
  const unwanted = inherited.filter((name) => SHELL_NAME.test(name) && !Object.hasOwn(env, name));
  const assignments = (settable: boolean): string[] =>
    Object.entries(env).flatMap(([name, value]) =>
      SHELL_NAME.test(name) === settable ? quote(`${name}=${value}`) : [],
    );
  // A shell cannot set a name such as `a.b`, so `env` does. It is found before PATH changes.
  const others = assignments(false);
  return [
    others.length > 0 ? `set -- "$(command -v env)" -- ${others.join(' ')}` : 'set --',
    // With `command`, a name that is read-only in this shell does not end it.
    ...unwanted.map((name) => `command unset ${name}`),
    ...assignments(true).map((assignment) => `command export ${assignment}`),
    `exec "$@" ${[program, ...args].map(quote).join(' ')}\n`,
  ].join('\n');
}
