import type { Usage } from '../common/usage';
import type { ProcessInfo } from '../process/system';

/** The kernel counts CPU time in hundredths of a second, so a shorter stretch would give a wild share. */
const MIN_STRETCH_MS = 250;
/** A child that has used this much CPU time since its command ended is doing more than starting up or finishing off. */
const SPINNING_MS = 2000;
/** Low enough for a spinning child to reach on a machine whose cores are all taken. */
const SPINNING_PERCENT = 10;
/** Figures that have moved less than this stand for a while, since each change redraws a row and closes its tooltip. */
const STEADY = { cpuPercent: 5, memoryShare: 0.02, ms: 30_000 };
const MB = 1024 * 1024;

const keyOf = ({ pid, started }: ProcessInfo): string => `${pid} ${started}`;

/** Works out a job's use of the CPU from one listing of its processes to the next. */
export class UsageMeter {
  private last: { at: number; cpuMs?: Map<string, number>; treeMs?: number } = { at: performance.now() };
  private cpuPercent = 0;
  private given: { usage: Usage; at: number } | undefined;
  /** The CPU time that children have used since they were first seen to be left, with no output in between. */
  private silentMs = 0;
  /** All the CPU time that the job is known to have used. It only grows. */
  cpuMs = 0;
  /** For how long the job had used none, at the last listing. */
  asleepMs = 0;
  /** The busiest of the children that the command left, while they compute and print nothing. */
  spinning: ProcessInfo | undefined;

  constructor(private readonly shellPid: number | undefined) {}

  /** `leftSilentMs`: for how long the command has been over and its children have printed nothing, or else 0. */
  add(processes: ProcessInfo[], memoryBytes: number, leftSilentMs: number): Usage {
    const at = performance.now();
    const stretchMs = at - this.last.at;
    if (stretchMs >= MIN_STRETCH_MS) {
      const { cpuMs: before, treeMs: treeBefore } = this.last;
      // The shell may have run earlier commands, so its time counts only from the first listing.
      const growthOf = (one: ProcessInfo): number =>
        one.cpuMs - (before?.get(keyOf(one)) ?? (!before && one.pid === this.shellPid ? one.cpuMs : 0));
      // A build's compilers come and go between listings, and show only in the time that their parents have reaped.
      const treeMs = sum(processes.map(({ cpuMs, reapedCpuMs = 0 }) => cpuMs + reapedCpuMs));
      const usedMs = Math.max(sum(processes.map(growthOf)), treeMs - (treeBefore ?? treeMs), 0);
      this.last = { at, treeMs, cpuMs: new Map(processes.map((one) => [keyOf(one), one.cpuMs])) };
      this.cpuMs += usedMs;
      this.asleepMs = usedMs === 0 ? this.asleepMs + stretchMs : 0;
      this.cpuPercent = Math.round((100 * usedMs) / stretchMs);
      this.silentMs = leftSilentMs >= stretchMs ? this.silentMs + usedMs : 0;
      const spins = this.silentMs >= SPINNING_MS && this.cpuPercent >= SPINNING_PERCENT;
      const children = processes.filter(({ pid }) => pid !== this.shellPid);
      this.spinning = spins ? children.sort((one, other) => growthOf(other) - growthOf(one))[0] : undefined;
    }
    const usage = { memoryMB: Math.ceil(memoryBytes / MB), cpuPercent: this.cpuPercent };
    if (!this.given || at - this.given.at > STEADY.ms || hasMoved(this.given.usage, usage)) this.given = { usage, at };
    return this.given.usage;
  }
}

function hasMoved(from: Usage, to: Usage): boolean {
  return (
    Math.abs(to.cpuPercent - from.cpuPercent) >= STEADY.cpuPercent ||
    Math.abs(to.memoryMB - from.memoryMB) > from.memoryMB * STEADY.memoryShare
  );
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
