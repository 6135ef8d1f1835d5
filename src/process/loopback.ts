import { once } from 'node:events';
import { connect, type Socket } from 'node:net';

/** Loopback answers at once, unless the listener's queue is full. */
const CONNECT_MS = 1000;

export async function portAccepts(port: number): Promise<boolean> {
  return (await accepts('127.0.0.1', port)) || accepts('::1', port);
}

export function connectLoopback(port: number): Promise<Socket> {
  const reach = async (host: string): Promise<Socket> => {
    const socket = connect({ host, port, allowHalfOpen: true });
    await once(socket, 'connect');
    return socket;
  };
  return reach('127.0.0.1').catch(() => reach('::1'));
}

function accepts(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: CONNECT_MS });
    const settle = (accepted: boolean): void => {
      socket.destroy();
      resolve(accepted);
    };
    // A connection to a free port can be given that same port for its own end, and so reach itself.
    socket.on('connect', () => settle(socket.localPort !== port));
    socket.on('error', () => settle(false)).on('timeout', () => settle(false));
  });
}
