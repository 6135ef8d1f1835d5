// One interactive job, driven as a model would drive it.
import { startEngine } from './engine';

export const WAITING = 'waiting for input';
export const PASSWORD = 'waiting for a password';

export async function converse(command: string, input: object = {}) {
  const started = await startEngine({
    settings: { jobs: { stopGraceSeconds: 0.3 } },
    environment: {
      PYTHON_BASIC_REPL: '1',
      PYTHON_HISTORY: '/dev/null',
      NODE_REPL_HISTORY: '',
      HISTFILE: '/dev/null',
      LESSHISTFILE: '-',
      LESS: '',
      GIT_CONFIG_GLOBAL: '/dev/null',
    },
  });
  const first = await started.exec(command, { interactive: true, ...input });
  const job = first.job!;
  return {
    ...started,
    first,
    job,
    type: (text: string, more: object = {}) => started.ask('exec_input', { job, text, ...more }),
    press: (...keys: string[]) => started.ask('exec_input', { job, keys }),
    wait: (more: object = {}) => started.ask('exec_wait', { job, ...more }),
    transcript: async () => (await started.ask('exec_read', { job, max_chars: 64_000 })).output,
  };
}

/** Shell text that runs these lines as a Python program, leaving its input alone. */
export function python(...lines: string[]): string {
  return `python3 -c '${['import os, select, sys, threading, time, tty', ...lines].join('\n')}'`;
}
