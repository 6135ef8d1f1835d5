import { type ChildProcess, type IOType, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import { openTerminals } from './openTerminals';

/**
 * Starts a program in a session of its own, with `stdio` as its first descriptors.
 * node-pty's descriptors are inherited, and would keep their terminals from hanging up, so each is covered over.
 */
export function spawnDetached(argv: string[], env: NodeJS.ProcessEnv, stdio: (IOType | number)[]): ChildProcess {
  const [program = '', ...args] = argv;
  const nothing = openSync(devNull, 'r');
  try {
    const length = Math.max(stdio.length, ...[...openTerminals].map((descriptor) => descriptor + 1));
    const all = Array.from({ length }, (_, index) => stdio[index] ?? (openTerminals.has(index) ? nothing : 'ignore'));
    return spawn(program, args, { cwd: '/', env, stdio: all, detached: true, windowsHide: true });
  } finally {
    closeSync(nothing);
  }
}
