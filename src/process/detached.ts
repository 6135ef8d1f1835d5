import { type ChildProcess, type IOType, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import { openTerminals } from './openTerminals';

type Stdio = (IOType | number)[];

/** Starts a program in a session of its own, with `stdio` as its first descriptors. */
export function spawnDetached(argv: string[], env: NodeJS.ProcessEnv, stdio: Stdio): ChildProcess {
  const [program = '', ...args] = argv;
  return withTerminalsCovered(stdio, (all) =>
    spawn(program, args, { cwd: '/', env, stdio: all, detached: true, windowsHide: true }),
  );
}

/** node-pty's descriptors are inherited, and would keep their terminals from hanging up, so each is covered over. */
export function withTerminalsCovered<Result>(stdio: Stdio, start: (stdio: Stdio) => Result): Result {
  const nothing = openSync(devNull, 'r');
  try {
    const length = Math.max(stdio.length, ...[...openTerminals].map((descriptor) => descriptor + 1));
    const all = Array.from({ length }, (_, index) => stdio[index] ?? (openTerminals.has(index) ? nothing : 'ignore'));
    return start(all);
  } finally {
    closeSync(nothing);
  }
}
