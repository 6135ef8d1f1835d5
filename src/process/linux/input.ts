import { closeSync, openSync, readSync } from 'node:fs';
import type { InputState, TreeRoot } from '../system';
import { descriptorTarget, listProc, readProc, readStat, type Stat } from './procfs';

type Call = 'read' | 'poll' | 'select' | 'epoll';

const GENERIC_CALLS: Record<number, Call> = { 63: 'read', 65: 'read', 73: 'poll', 72: 'select', 22: 'epoll' };
const CALLS: Record<string, Record<number, Call>> = {
  // prettier-ignore
  x64: { 0: 'read', 19: 'read', 7: 'poll', 271: 'poll', 23: 'select', 270: 'select', 232: 'epoll', 281: 'epoll' },
  arm64: GENERIC_CALLS,
  riscv64: GENERIC_CALLS,
};

/** These read keys only to pass them to a terminal that we cannot see. */
const RELAYS = /^(ssh|mosh-client|telnet|docker|docker-compose|podman|kubectl|oc|tmux.*|screen|script|socat|adb)$/;
/** The bit that asks for input in poll and epoll alike. */
const READABLE = 1;
/** Descriptors looked at in one poll. A program that prompts has few. */
const MAX_WATCHED = 256;

/** Whether a process in the terminal's foreground is asleep in a call that waits for that terminal. */
export function inputState(root: TreeRoot): InputState {
  const calls = CALLS[process.arch];
  const foreground = foregroundOf(root);
  if (!calls || !foreground) return { kind: 'unknown' };
  let state: InputState = { kind: 'busy' };
  for (const { pid, name, state: scheduling } of foreground) {
    const isTerminal = (fd: number): boolean => [root.device, '/dev/tty'].includes(descriptorTarget(pid, fd) ?? '');
    for (const thread of listProc(`${pid}/task`)) {
      const call = readProc(`${pid}/task/${thread}/syscall`);
      // A program that changed its user, as sudo does, may not be looked into.
      if (call === undefined && thread === pid && scheduling === 'S' && readStat(pid))
        state = { kind: 'unknown', hidden: true };
      const [number = -1, ...args] = (call ?? '').split(' ').map((word) => (word ? Number(word) : -1));
      const kind = calls[number];
      const watched = kind ? watchedDescriptors(pid, kind, args) : [];
      if (!watched.some(isTerminal)) continue;
      if (kind !== 'read' && RELAYS.test(name)) return { kind: 'unknown' };
      const how = kind === 'read' ? 'blocked' : watched.length === 1 ? 'polling' : 'amongOthers';
      const wakes = /^voluntary_ctxt_switches:\s*(\d+)/m.exec(readProc(`${pid}/task/${thread}/status`) ?? '')?.[1];
      // Reading on a thread of its own is how other programs poll for keys while they work.
      const onSideThread = thread !== pid && scheduling === 'R';
      if (!onSideThread) return { kind: 'reading', how, turn: `${thread}:${wakes}` };
    }
  }
  return state;
}

function foregroundOf(root: TreeRoot): Stat[] | undefined {
  const group = readStat(root.pid)?.foregroundGroup;
  if (group === undefined) return undefined;
  const listsChildren = readProc(`${root.pid}/task/${root.pid}/children`) !== undefined;
  const pids = listsChildren ? descendantsOf(root.pid) : listProc('');
  return pids.flatMap((pid) => readStat(pid) ?? []).filter((stat) => stat.group === group && stat.pid !== root.pid);
}

function descendantsOf(pid: number): number[] {
  const lists = listProc(`${pid}/task`).map((thread) => readProc(`${pid}/task/${thread}/children`) ?? '');
  const children = lists.join(' ').match(/\d+/g)?.map(Number) ?? [];
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

/** The descriptors that a sleeping call waits to read, from its arguments. */
function watchedDescriptors(pid: number, call: Call, [first = 0, second = 0]: number[]): number[] {
  switch (call) {
    case 'read':
      return [first];
    case 'epoll': {
      const rows = (readProc(`${pid}/fdinfo/${first}`) ?? '').matchAll(/^tfd:\s*(\d+) events:\s*(\w+)/gm);
      const readable = [...rows].filter((row) => parseInt(row[2] ?? '', 16) & READABLE);
      return readable.slice(0, MAX_WATCHED).map((row) => Number(row[1]));
    }
    case 'poll': {
      const entries = readMemory(pid, first, Math.min(second, MAX_WATCHED) * 8);
      const offsets = Array.from({ length: entries.length >> 3 }, (_, index) => index * 8);
      return offsets.filter((at) => entries.readInt16LE(at + 4) & READABLE).map((at) => entries.readInt32LE(at));
    }
    case 'select': {
      const count = Math.min(first, MAX_WATCHED);
      const bits = readMemory(pid, second, Math.ceil(count / 8));
      return Array.from({ length: count }, (_, fd) => fd).filter((fd) => (bits[fd >> 3] ?? 0) & (1 << (fd & 7)));
    }
  }
}

function readMemory(pid: number, address: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(`/proc/${pid}/mem`, 'r');
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, address));
  } catch {
    return bytes.subarray(0, 0);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
