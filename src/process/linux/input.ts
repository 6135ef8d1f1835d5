import { closeSync, openSync, readSync } from 'node:fs';
import type { InputState, TreeRoot } from '../system';
import { descriptorTarget, listProc, readProc, readStat, type Stat } from './procfs';

type Call = 'read' | 'poll' | 'ppoll' | 'select' | 'epoll';

const GENERIC_CALLS: Record<number, Call> = { 63: 'read', 65: 'read', 73: 'ppoll', 72: 'select', 22: 'epoll' };
const CALLS: Record<string, Record<number, Call>> = {
  // prettier-ignore
  x64: { 0: 'read', 19: 'read', 7: 'poll', 271: 'ppoll', 23: 'select', 270: 'select', 232: 'epoll', 281: 'epoll' },
  arm64: GENERIC_CALLS,
  riscv64: GENERIC_CALLS,
};

/** These read keys only to pass them to a terminal that we cannot see. */
const RELAYS = /^(ssh|mosh-client|telnet|docker|docker-compose|podman|kubectl|oc|script|socat|adb|sudo|su)$/;
/** These hand the terminal itself to a server, which reads it from outside the job. */
const MULTIPLEXERS = /^(tmux: client|screen)$/;
/** A poll that gives up sooner is a program's tick. One that lasts longer is a question with a time limit. */
const QUESTION_SECONDS = 5;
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
  for (const { pid, name, hasTerminal, state: scheduling } of foreground) {
    if (hasTerminal && MULTIPLEXERS.test(name)) return { kind: 'unknown' };
    const names = hasTerminal ? [root.device, '/dev/tty'] : [root.device];
    const isTerminal = (fd: number): boolean => names.includes(descriptorTarget(pid, fd) ?? '');
    const threads = listProc(`${pid}/task`);
    for (const thread of threads) {
      const call = readProc(`${pid}/task/${thread}/syscall`);
      // A program that changed its user, as sudo does, may not be looked into.
      if (call === undefined && hasTerminal && thread === pid && scheduling === 'S' && readStat(pid))
        state = { kind: 'unknown', hidden: true };
      const [number = -1, ...args] = (call ?? '').split(' ').map((word) => (word ? Number(word) : -1));
      const kind = calls[number];
      const watched = kind ? watchedDescriptors(pid, kind, args) : [];
      if (!kind || !watched.some(isTerminal)) continue;
      if (kind !== 'read' && RELAYS.test(name)) return { kind: 'unknown' };
      // Reading on a thread of its own is how other programs poll for keys while they work.
      if (thread !== pid && scheduling === 'R') continue;
      const how = thread === pid && watched.length === 1 ? mannerOf(pid, kind, args) : 'amongOthers';
      const hasOtherWork =
        how === 'amongOthers' || (kind !== 'read' && (threads.length > 1 || descendantsOf(pid).length > 0));
      const wakes = /^voluntary_ctxt_switches:\s*(\d+)/m.exec(readProc(`${pid}/task/${thread}/status`) ?? '')?.[1];
      return { kind: 'reading', how, hasOtherWork, turn: `${thread}:${wakes}` };
    }
  }
  return state;
}

/** Of a call that watches nothing but the terminal. */
function mannerOf(pid: number, call: Call, args: number[]): 'blocked' | 'polling' | 'amongOthers' {
  if (call === 'read') return 'blocked';
  const seconds = timeLimitSeconds(pid, call, args);
  if (seconds === Infinity) return 'polling';
  return seconds >= QUESTION_SECONDS ? 'blocked' : 'amongOthers';
}

function timeLimitSeconds(pid: number, call: Exclude<Call, 'read'>, args: number[]): number {
  const limit = args[{ poll: 2, ppoll: 2, epoll: 3, select: 4 }[call]] ?? 0;
  // Milliseconds as an int, where a negative one means none; or else the address of a time, seconds first.
  if (call === 'poll' || call === 'epoll') return limit >= 2 ** 31 ? Infinity : limit / 1000;
  if (limit === 0) return Infinity;
  const time = readMemory(pid, limit, 4);
  return time.length === 4 ? time.readUInt32LE() : 0;
}

function foregroundOf(root: TreeRoot): Stat[] | undefined {
  const group = readStat(root.pid)?.foregroundGroup;
  if (group === undefined) return undefined;
  const listsChildren = readProc(`${root.pid}/task/${root.pid}/children`) !== undefined;
  const pids = listsChildren ? descendantsOf(root.pid) : listProc('');
  // A descendant that gave up its controlling terminal, as under `su -c`, reads it wherever the foreground is.
  const canRead = (stat: Stat): boolean => stat.group === group || (listsChildren && !stat.hasTerminal);
  return pids.flatMap((pid) => readStat(pid) ?? []).filter((stat) => canRead(stat) && stat.pid !== root.pid);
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
    case 'poll':
    case 'ppoll': {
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
