// The harness's end of the socket to the agent extension.
import { once } from 'node:events';
import { copyFileSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { CancellationTokenSource, createMessageConnection, type MessageConnection } from 'vscode-jsonrpc/node.js';
import { onAbort } from '../../../src/common/lifecycle';
import type { AgentMethods } from './agent/extension';
import type { Profile } from './backend';
import { waitUntil } from './wait';

export class AgentLink {
  private connection: MessageConnection | undefined;
  private connections = 0;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((socket) => this.accept(socket));

  /** Puts the agent extension into the profile and listens for it in a directory that only this user can read. */
  async install(profile: Profile): Promise<void> {
    const source = join(import.meta.dirname, 'agent');
    const target = join(profile.extensions, 'agent-exec.test-agent-1.0.0');
    await build({
      entryPoints: [join(source, 'extension.ts')],
      outdir: target,
      bundle: true,
      platform: 'node',
      external: ['vscode'],
    });
    copyFileSync(join(source, 'manifest.json'), join(target, 'package.json'));
    const path = process.platform === 'win32' ? `\\\\.\\pipe\\${basename(profile.root)}` : join(profile.root, 'agent');
    writeFileSync(join(target, 'socket-path'), path);
    await once(this.server.listen(path), 'listening');
  }

  /** Runs `start`, and waits for the extension host that it brings up. */
  async connectAfter<T>(start: () => Promise<T>): Promise<T> {
    const before = this.connections;
    const result = await start();
    await waitUntil('the agent extension to connect', () => this.connections > before);
    return result;
  }

  disconnected(): Promise<unknown> {
    return waitUntil('the extension host to end', () => this.sockets.size === 0);
  }

  async request<M extends keyof AgentMethods>(
    method: M,
    params: Parameters<AgentMethods[M]>[0],
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<AgentMethods[M]>>> {
    const connection = await waitUntil('an extension host', () => this.connection);
    const cancellation = new CancellationTokenSource();
    const response = connection.sendRequest(method, params, cancellation.token);
    const listener = onAbort(signal, () => cancellation.cancel());
    return response.finally(() => listener.dispose()) as never;
  }

  close(): void {
    for (const socket of this.sockets) socket.destroy();
    this.server.close();
  }

  private accept(socket: Socket): void {
    const connection = createMessageConnection(socket, socket);
    socket.once('close', () => {
      this.sockets.delete(socket);
      if (this.connection === connection) this.connection = undefined;
      // Rejects the calls that were still under way.
      connection.dispose();
    });
    connection.listen();
    this.sockets.add(socket);
    this.connection = connection;
    this.connections++;
  }
}
