import { setTimeout as sleep } from 'node:timers/promises';
import type { Job } from './job';
import { clamp } from './poller';

export interface PortProbe {
  number: number;
  accepts(): Promise<boolean>;
  /** Another live job that listens on it. */
  holder(): Promise<Job | undefined>;
}

/**
 * True once the port accepts on this job's account, false if the signal fires first.
 * `onTaken` gets a note when another is found to hold it, and none when that one has let go.
 */
export async function waitForPort(
  job: Job,
  port: PortProbe,
  onTaken: (note: string | undefined) => void,
  signal: AbortSignal,
): Promise<boolean> {
  const since = Date.now();
  let taken = false;
  while (!signal.aborted) {
    if (await port.accepts()) {
      if ((await job.run?.controls?.ports())?.includes(port.number)) return true;
      // A port can be opened for a job by a process outside its tree, as Docker does.
      const holder = taken ? undefined : await port.holder();
      const wasFirst = holder !== undefined && holder.number < job.number;
      if (!taken && job.takenPort !== port.number && !wasFirst) return true;
      if (!taken) onTaken(takenNote(job, port.number, holder));
      taken = true;
    } else {
      if (job.takenPort === port.number) job.takenPort = undefined;
      if (taken) onTaken(undefined);
      taken = false;
    }
    await sleep(clamp((Date.now() - since) / 20, 10, 200), undefined, { signal }).catch(() => undefined);
  }
  return false;
}

export function takenNote(job: Job, port: number, holder: Job | undefined): string {
  const whose = holder?.spec.caller.id === job.spec.caller.id ? '' : ' of another chat';
  const who = holder ? `job ${holder.number}${whose}` : 'a process that is not a job';
  return `port ${port} was already accepting before this command started; ${who} holds it`;
}
