// The engine's side of the watchdog: it keeps one waiting for as long as this process lives.
import { openSync } from 'node:fs';
import type { Socket } from 'node:net';
import { spawnDetached } from '../process/detached';
import type { Ledger } from '../process/ledger';
import { sweep } from './watchdogSweep';

/**
 * Nothing is ever written to its input, which ends when the engine does. Only then is Node started,
 * on a script that has been open since the engine's start, and so outlasts an update that deletes it.
 */
const WAIT_THEN_RUN = `trap '' HUP INT TERM; read -r _; exec "$@"`;
const RUN_SCRIPT = `eval(require('node:fs').readFileSync(3, 'utf8'))`;
/** The least time between two starts: longer leaves the engine unwatched, shorter spins if it cannot start. */
const RESTART_MS = 1000;

/** `script` is the path of dist/watchdog.js. It also clears up after engines that died with their watchdogs. */
export function startWatchdog(ledger: Ledger, seat: string, script: string): void {
  ledger.add({ kind: 'seat', name: seat });
  setImmediate(() => void sweep(ledger.system).catch(() => undefined));
  try {
    keepWaiting(ledger, openSync(script, 'r'));
  } catch {
    // An update has deleted it just now. Commands still run, and after a crash the next engine clears up.
  }
}

function keepWaiting(ledger: Ledger, script: number, notBefore = 0): void {
  const restart = (): void => {
    const delayMs = Math.max(0, notBefore - performance.now());
    setTimeout(() => keepWaiting(ledger, script, performance.now() + RESTART_MS), delayMs).unref();
  };
  const node = [process.execPath, '-e', RUN_SCRIPT, ledger.engineId];
  const argv = ['/bin/sh', '-c', WAIT_THEN_RUN, 'agent-exec-watchdog', ...node];
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: undefined };
  try {
    const child = spawnDetached(argv, env, ['pipe', 'ignore', 'ignore', script]);
    child.once('error', restart);
    if (child.pid === undefined) return;
    const waiting = ledger.system.identify(child.pid);
    const entry = waiting && ledger.add({ kind: 'watchdog', process: waiting });
    child.once('exit', () => {
      entry?.dispose();
      restart();
    });
    child.unref();
    (child.stdin as Socket).unref();
  } catch {
    restart();
  }
}
