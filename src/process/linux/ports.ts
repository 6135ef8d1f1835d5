import type { ProcessInfo } from '../system';
import { descriptorTarget, listProc, readProc } from './procfs';

const LISTEN = '0A';

export function listeningPorts(processes: ProcessInfo[]): number[] {
  const targets = processes.flatMap(({ pid }) => listProc(`${pid}/fd`).map((fd) => descriptorTarget(pid, fd)));
  const sockets = new Set(targets.filter((target) => target?.startsWith('socket:')));
  // The kernel walks every connection of the machine for these tables, so they are read only when needed.
  return sockets.size === 0 ? [] : portsInUse((socket) => sockets.has(socket));
}

export function portsInUse(counts: (socket: string) => boolean = () => true): number[] {
  const ports = new Set<number>();
  for (const row of `${readProc('net/tcp') ?? ''}${readProc('net/tcp6') ?? ''}`.split('\n')) {
    const [, address = '', , state, , , , , , inode] = row.trim().split(/\s+/);
    if (state === LISTEN && counts(`socket:[${inode}]`)) ports.add(parseInt(address.split(':')[1] ?? '', 16));
  }
  return [...ports].sort((a, b) => a - b);
}
