import { oneLine } from '../common/format';
import { describeState } from '../common/jobState';
import type { Job } from '../jobs/job';
import type { Registry } from '../jobs/registry';
import type { Session } from './session';

/** Something that happened between a caller's calls. It stays due until `tell` is called. */
export interface News {
  note: string;
  tell(): void;
}

const COMMAND_CHARS = 60;

export function costOf(notes: string[]): number {
  return notes.reduce((sum, note) => sum + note.length + '[]\n'.length, 0);
}

export function labelOf({ spec }: Job): string {
  return oneLine(spec.name ?? spec.command, COMMAND_CHARS);
}

/** As much of what is due as fits the budget. The rest waits for the next result. */
export function newsFor(session: Session, registry: Registry, budget: number, except?: Job): News[] {
  const { notices, caller } = session;
  const due: News[] = notices.map((note) => ({
    note: oneLine(note, Math.max(budget - costOf(['']), 100)),
    tell: () => notices.splice(notices.indexOf(note), 1),
  }));
  for (const job of registry.awaitingReport()) {
    if (job.spec.caller.id !== caller.id || job === except || job.waiters > 0) continue;
    const note = noteOn(job);
    if (note) due.push({ note, tell: () => markTold(job) });
  }
  let left = budget;
  return due.filter(({ note }) => (left -= costOf([note])) >= 0);
}

function noteOn(job: Job): string | undefined {
  const { state } = job.status;
  if (job.toldOfChildren && state.kind === 'exited') return `job ${job.number} has no children left: ${labelOf(job)}`;
  if (job.live && (state.kind !== 'childrenRunning' || job.toldOfChildren)) return undefined;
  return `job ${job.number} ended meanwhile: ${[...describeState(state), labelOf(job)].join(', ')}`;
}

/** The caller now knows the job's present state. */
export function markTold(job: Job): void {
  if (!job.live) job.update({ reported: true });
  if (job.status.state.kind === 'childrenRunning') job.toldOfChildren = true;
}
