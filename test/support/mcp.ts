// The command line, as an MCP client meets it.
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport, type StdioServerParameters } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { execa } from 'execa';
import { vi } from 'vitest';
import { parseResult } from './cases';
import { SOON } from './processes';

const PROJECT = path.join(import.meta.dirname, '../..');

export async function connectMcp(server: StdioServerParameters, name = 'test-client') {
  const client = new Client({ name, version: '1.0.0' });
  const transport = new StdioClientTransport(server);
  await client.connect(transport);
  /** Rejects on an `isError` result, as the other routes to the tools do. */
  const call = async (tool: string, input: Record<string, unknown>, options?: RequestOptions): Promise<string> => {
    const { content, isError } = await client.callTool({ name: tool, arguments: input }, undefined, options);
    const [{ text }] = content as { text: string }[];
    if (isError) throw new Error(text);
    return text;
  };
  const exec = async (command: string, input: object = {}, options?: RequestOptions) =>
    parseResult(await call('exec', { command, ...input }, options));
  return { client, pid: transport.pid!, call, exec, close: () => client.close() };
}

/** A folder for installations, homes and workspaces. It is removed once no process runs from it. */
export function mcpScratch() {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'agent-exec-mcp-')));
  const folder = (name: string) => mkdtempSync(path.join(root, `${name}-`));
  const remove = async () => {
    await vi.waitFor(async () => {
      const left = (await execa('ps', ['-eww', '-o', 'args='], { lines: true })).stdout.filter((l) => l.includes(root));
      if (left.length > 0) throw new Error(`Still running:\n${left.join('\n')}`);
    }, SOON);
    rmSync(root, { recursive: true, force: true });
  };
  return { root, folder, remove, env: { HOME: folder('home') } };
}

/** The project's sources alone. Building there leaves this checkout's dist to the tests that are using it. */
export function copyProject(target: string): void {
  const made = /^(\.git|\.vscode-test|\.agent-exec|node_modules|dist|test-results|[^/]*\.(vsix|tgz))$/;
  cpSync(PROJECT, target, { recursive: true, filter: (file) => !made.test(path.relative(PROJECT, file)) });
}

/** Gives the folder of a copy that can be built with this checkout's dependencies. */
export function buildableCopy(target: string): string {
  copyProject(target);
  symlinkSync(path.join(PROJECT, 'node_modules'), path.join(target, 'node_modules'), 'junction');
  return target;
}

/** Gives the path of a fresh `cli.js`. */
export async function buildCli(target: string): Promise<string> {
  await execa('node', ['esbuild.mjs'], { cwd: buildableCopy(target) });
  return path.join(target, 'dist', 'cli.js');
}

/** Installs the package into an empty folder, and gives the result of one command through `npx agent-exec mcp`. */
export async function runInstalled(scratch: ReturnType<typeof mcpScratch>, source: string[], command: string) {
  const cwd = scratch.folder('empty');
  await execa('npm', ['install', '--no-audit', '--no-fund', '--prefix', cwd, ...source], { cwd });
  const args = ['--offline', '--no-update-notifier', 'agent-exec', 'mcp', '--linger-seconds', '0'];
  const { call, close } = await connectMcp({ command: 'npx', args, cwd, env: scratch.env });
  return call('exec', { command }).finally(close);
}
