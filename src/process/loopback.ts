import { connect } from 'node:net';

/** Loopback answers at once, unless the listener's queue is full. */
const CONNECT_MS = 1000;

export async function portAccepts(port: number): Promise<boolean> {
  return (await accepts('127.0.0.1', port)) || accepts('::1', port);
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
