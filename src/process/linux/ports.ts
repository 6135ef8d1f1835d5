import type { ProcessInfo } from '../system';
import { hostProc, type Procfs } from './procfs';

const LISTEN = '0A';
// Loopback or any address, as the kernel prints them: in words of four bytes, the lowest first.
const REACHED_BY_IPV4 = /^(0{16}FFFF0000)?(0100007F|0{8})$/;
const REACHED_BY_IPV6 = /^0{24}0[01]0{6}$/;

export function listeningPorts(processes: ProcessInfo[], proc = hostProc): number[] {
  const targets = processes.flatMap(({ pid }) => proc.list(`${pid}/fd`).map((fd) => proc.descriptorTarget(pid, fd)));
  const sockets = new Set(targets.filter((target) => target?.startsWith('socket:')));
  // The kernel walks every connection of the machine for these tables, so they are read only when needed.
  return sockets.size === 0 ? [] : portsInUse((socket) => sockets.has(socket), proc);
}

export function portsInUse(counts: (socket: string) => boolean = () => true, proc = hostProc): number[] {
  const ports = listeners(proc).flatMap(({ socket, port }) => (counts(socket) ? port : []));
  return [...new Set(ports)].sort((a, b) => a - b);
}

/** The loopback address at which a port is listened on, if any. */
export function loopbackAddressOf(port: number, proc: Procfs): string | undefined {
  const addresses = listeners(proc).flatMap((listener) => (listener.port === port ? listener.address : []));
  if (addresses.some((address) => REACHED_BY_IPV4.test(address))) return '127.0.0.1';
  return addresses.some((address) => REACHED_BY_IPV6.test(address)) ? '::1' : undefined;
}

function listeners(proc: Procfs): { address: string; port: number; socket: string }[] {
  return `${proc.read('net/tcp') ?? ''}${proc.read('net/tcp6') ?? ''}`.split('\n').flatMap((row) => {
    const [, local = '', , state, , , , , , inode] = row.trim().split(/\s+/);
    const [, address, port] = /^(\w+):([0-9A-F]{4})$/.exec(local) ?? [];
    return state === LISTEN && address && port
      ? { address, port: parseInt(port, 16), socket: `socket:[${inode}]` }
      : [];
  });
}
