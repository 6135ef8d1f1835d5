import { addDescendants, type ProcessId, type ProcessInfo, TAG_PREFIX, type TreeRoot } from '../system';
import { descriptorTarget, listProc, readProc, readStat, type Stat } from './procfs';

/** A process cannot join a tree later, so what was read of it holds until its pid could have come round again. */
const CACHE_MS = 2000;
/** A daemon that forks as we look can slip between the listing and the reading. One more look finds it. */
const MAX_LOOKS = 3;
const TAGS = new RegExp(`${TAG_PREFIX}\\w+=\\w+`, 'g');

interface Sighting {
  stat: Stat | undefined;
  tags?: string[];
}

let cache = new Map<number, Sighting>();
let cachedAt = 0;

export function identify(pid: number): ProcessId | undefined {
  const stat = readStat(pid);
  return stat && { pid, started: stat.started };
}

export function living(processes: ProcessId[]): ProcessInfo[] {
  return processes.flatMap(({ pid, started }) => {
    const stat = readStat(pid);
    if (stat?.started !== started) return [];
    return [{ pid, started, name: stat.name, cpuMs: stat.cpuMs, foreground: stat.group === stat.foregroundGroup }];
  });
}

export function tree(root: TreeRoot, known: ProcessInfo[]): ProcessInfo[] {
  for (let looks = 1; ; looks++) {
    const { sightings, missed } = sightAll();
    const members = membersOf(root, living(known), sightings);
    const alive = living(members);
    if (looks === MAX_LOOKS || (!missed && alive.length === members.length)) return alive;
    for (const { pid } of members) cache.delete(pid);
  }
}

function sightAll(): { sightings: Sighting[]; missed: boolean } {
  if (performance.now() - cachedAt > CACHE_MS) {
    cache = new Map();
    cachedAt = performance.now();
  }
  let missed = false;
  const sightings = listProc('').map((pid) => {
    let sighting = cache.get(pid);
    if (!sighting) {
      cache.set(pid, (sighting = { stat: readStat(pid) }));
      missed ||= !sighting.stat;
    }
    return sighting;
  });
  return { sightings, missed };
}

function membersOf(root: TreeRoot, known: ProcessInfo[], sightings: Sighting[]): Stat[] {
  const members = new Set(known.map(({ pid }) => pid));
  const rootStat = readStat(root.pid);
  // The root's pid speaks for its session only while it is still our child, or is nobody's.
  const ownsSession = !rootStat || rootStat.parent === process.pid;
  const since = ownsSession ? Number(rootStat?.started ?? 0) : 0;
  const candidates: Stat[] = [];
  for (const sighting of sightings) {
    const { stat } = sighting;
    if (!stat || Number(stat.started) < since || stat.pid === process.pid) continue;
    candidates.push(stat);
    const belongs =
      (ownsSession && stat.session === root.pid) ||
      tagsOf(sighting, stat.pid).includes(root.tag) ||
      (rootStat && ownsSession && !stat.hasTerminal && descriptorTarget(stat.pid, 2) === root.device);
    if (belongs) members.add(stat.pid);
  }
  addDescendants(members, candidates);
  return candidates.filter(({ pid }) => members.has(pid));
}

function tagsOf(sighting: Sighting, pid: number): string[] {
  if (sighting.tags) return sighting.tags;
  const environment = readProc(`${pid}/environ`);
  const tags = environment?.match(TAGS) ?? [];
  // The environment reads as empty for an instant during an exec.
  if (environment !== '') sighting.tags = tags;
  return tags;
}
