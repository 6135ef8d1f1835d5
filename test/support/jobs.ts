import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startEngine } from './engine';
import { SOON } from './processes';

/** An engine, with ways to steer and watch its jobs that are no call of an agent's. */
export async function startJobs(options?: Parameters<typeof startEngine>[0]) {
  const started = await startEngine(options);
  const { engine, workspace, exec } = started;
  const details = (job: number) => engine.details({ job });
  return {
    ...started,
    details,
    touch: (name: string) => writeFileSync(path.join(workspace, name), ''),
    start: async (command: string, input: object = {}) => (await exec(command, { wait_ms: 0, ...input })).job!,
    reaches: (job: number, kind: string) => expect.poll(async () => (await details(job)).state.kind, SOON).toBe(kind),
    prints: (job: number, lines: number) => expect.poll(async () => (await details(job)).lines, SOON).toBe(lines),
  };
}

/** Listens on loopback until the test ends. Undefined if the machine lacks this address. */
export async function listen(host = '127.0.0.1') {
  const server = createServer((socket) => socket.destroy());
  const close = () => new Promise((resolve) => server.close(resolve));
  onTestFinished(async () => void (await close()));
  const listening = await new Promise((resolve) =>
    server.on('error', () => resolve(false)).listen(0, host, () => resolve(true)),
  );
  return listening ? { port: (server.address() as AddressInfo).port, close } : undefined;
}

export async function freePort(): Promise<number> {
  const { port, close } = (await listen())!;
  await close();
  return port;
}

/** Shell text for a server that says nothing until it is asked. */
export function httpServer(port: number, host = '127.0.0.1'): string {
  const answer = '(request, response) => { console.log("asked " + request.url); response.end("pong") }';
  return `node -e 'require("http").createServer(${answer}).listen(${port}, "${host}")'`;
}
