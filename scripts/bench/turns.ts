// Under `--against`, the two builds' rows run at once and take turns, so that a slow spell of the machine falls on both.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { listProc, readStat } from '../../src/process/linux/procfs';

/** Timers that came due during the other build's turn all fire as this one begins. */
const CATCH_UP_MS = 300;

let restless: (() => (number | undefined)[]) | undefined;

/**
 * For a row whose processes are never at rest, as an editor's are not: they are suspended during the other build's
 * turns. `detached` gives those that the row started but that may no longer descend from it.
 */
export function suspendBetweenTurns(detached: () => (number | undefined)[]): void {
  restless = detached;
}

/** Waits while the other build's row runs up to its own next call of this. Call it only between timings. */
export async function passTurn(): Promise<void> {
  if (process.env.BENCH_AGAINST === undefined) return;
  const resume = restless && suspend(restless());
  process.send!('turn');
  await once(process, 'message');
  if (!resume) return;
  resume();
  await sleep(CATCH_UP_MS);
}

/** Parents stop first and go on last, so that no shell sees its command stopped. */
function suspend(detached: (number | undefined)[]): () => void {
  const stats = listProc('').flatMap((pid) => readStat(pid) ?? []);
  const family = new Set([process.pid, ...detached.flatMap((pid) => pid ?? [])]);
  for (const member of family) for (const { pid, parent } of stats) if (parent === member) family.add(pid);
  family.delete(process.pid);
  signal([...family], 'SIGSTOP');
  const resume = (): void => {
    process.off('exit', resume);
    signal([...family].reverse(), 'SIGCONT');
  };
  // Ahead of the handlers that end them, which a stopped process would not hear.
  process.prependOnceListener('exit', resume);
  return resume;
}

function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }
}
