import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { addDescendants, type ProcessId, type ProcessInfo, TAG_PREFIX, type TreeRoot } from '../system';
import { machineProc, type Procfs, readStat, type Stat } from './procfs';

/** A process cannot join a tree later, so what was read of it holds until its pid could have come round again. */
const CACHE_MS = 2000;
/** A daemon that forks as we look can slip between the listing and the reading. One more look finds it. */
export const MAX_LOOKS = 3;
/** An exec takes under a millisecond, unless its process has to wait for a core. */
const EXEC_MS = 1000;
const TAGS = new RegExp(`${TAG_PREFIX}\\w+=\\w+`, 'g');

interface SeenProcess {
  stat: Stat | undefined;
  tags?: string[];
}

interface Scan {
  seen: SeenProcess[];
  /** A process ended between being listed and being read. */
  missed: boolean;
}

let nextScan: Promise<Scan> | undefined;
let cache = new Map<number, SeenProcess>();
let cachedAt = 0;

export function identify(pid: number): ProcessId | undefined {
  const stat = readStat(pid);
  return stat && { pid, started: stat.started };
}

export function living(processes: ProcessId[], proc = machineProc): ProcessInfo[] {
  return processes.flatMap(({ pid, started }) => {
    const stat = readStat(pid, proc);
    if (stat?.started !== started) return [];
    const { name, cpuMs, reapedCpuMs, parent, ignoresInterrupt } = stat;
    const foreground = stat.group === stat.foregroundGroup;
    const suspended = stat.state === 'T';
    return [{ pid, started, name, cpuMs, reapedCpuMs, parent, foreground, suspended, ignoresInterrupt }];
  });
}

export async function tree(root: TreeRoot, known: ProcessInfo[]): Promise<ProcessInfo[]> {
  const givesUpAt = performance.now() + EXEC_MS;
  for (let looks = 1; ; looks++) {
    const { seen, missed } = await sharedScan();
    const members = membersOf(machineProc, root, known, seen);
    const alive = living(members);
    // An empty tree is final, and once the root has gone, a process's tag may be all that marks it.
    if (alive.length === 0 && performance.now() < givesUpAt && seen.some(execHidesTags)) await sleep(1);
    else if (looks >= MAX_LOOKS || (!missed && alive.length === members.length)) return alive;
    for (const { pid } of members) cache.delete(pid);
  }
}

/** Finds a tree in one scan with no cache, for a /proc that is not the machine's. `missed`: a process went meanwhile. */
export function treeIn(proc: Procfs, root: TreeRoot, known: ProcessInfo[]): { tree: ProcessInfo[]; missed: boolean } {
  const seen = proc.list('').map((pid) => ({ stat: readStat(pid, proc) }));
  const members = membersOf(proc, root, known, seen);
  return { tree: living(members, proc), missed: seen.some(({ stat }) => !stat) };
}

/** Callers in one turn of the event loop share a scan, which begins after they all asked, and so is stale for none. */
function sharedScan(): Promise<Scan> {
  return (nextScan ??= nextTurn().then(() => {
    nextScan = undefined;
    return scan();
  }));
}

function scan(): Scan {
  if (performance.now() - cachedAt > CACHE_MS) {
    cache = new Map();
    cachedAt = performance.now();
  }
  let missed = false;
  const seen = machineProc.list('').map((pid) => {
    let entry = cache.get(pid);
    if (!entry) {
      cache.set(pid, (entry = { stat: readStat(pid) }));
      missed ||= !entry.stat;
    }
    return entry;
  });
  return { seen, missed };
}

function membersOf(proc: Procfs, root: TreeRoot, known: ProcessInfo[], seen: SeenProcess[]): Stat[] {
  const startOfKnown = new Map(known.map(({ pid, started }) => [pid, started]));
  const members = new Set<number>();
  const rootStat = readStat(root.pid, proc);
  // The root's pid speaks for its session only while it is still our child, or is nobody's.
  const ownsSession = !rootStat || rootStat.parent === proc.opener;
  const since = ownsSession ? Number(rootStat?.started ?? 0) : 0;
  const candidates: Stat[] = [];
  for (const entry of seen) {
    const { stat } = entry;
    if (stat && startOfKnown.get(stat.pid) === stat.started) members.add(stat.pid);
    if (!stat || Number(stat.started) < since || stat.pid === proc.opener) continue;
    candidates.push(stat);
    const belongs =
      (ownsSession && stat.session === root.pid) ||
      tagsOf(proc, entry, stat.pid).includes(root.tag) ||
      (rootStat && ownsSession && !stat.hasTerminal && proc.descriptorTarget(stat.pid, 2) === root.device);
    if (belongs) members.add(stat.pid);
  }
  addDescendants(members, candidates);
  return candidates.filter(({ pid }) => members.has(pid));
}

/** Whether the process's environment read as empty because of an exec. The kernel's own threads are in no session. */
function execHidesTags({ stat, tags }: SeenProcess): boolean {
  if (!stat?.session || tags || stat.pid === machineProc.opener) return false;
  return readStat(stat.pid)?.mayHaveEnvironment ?? false;
}

function tagsOf(proc: Procfs, entry: SeenProcess, pid: number): string[] {
  if (entry.tags) return entry.tags;
  const environment = proc.read(`${pid}/environ`);
  const tags = environment?.match(TAGS) ?? [];
  // The environment reads as empty for an instant during an exec.
  if (environment !== '') entry.tags = tags;
  return tags;
}
