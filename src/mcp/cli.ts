#!/usr/bin/env node
import { version } from '../../package.json';
import { messageOf, Refusal } from '../common/errors';
import { HELP, readCommandLine } from './commandLine';
import { serveOverStdio } from './stdio';

const USAGE_ERROR = 2;

async function main(): Promise<void> {
  const invocation = readCommandLine(process.argv.slice(2));
  if (invocation.kind !== 'mcp') return console.log(invocation.kind === 'help' ? HELP : version);
  if (process.stdin.isTTY) console.error('agent-exec: waiting for an MCP client on stdin. Press Ctrl+C to leave.');
  await serveOverStdio({ ...invocation.configuration, environment: { ...process.env } });
  // After a signal stdin is still open, and would keep the process.
  process.exit();
}

main().catch((error: unknown) => {
  const refused = error instanceof Refusal;
  console.error(refused ? `agent-exec: ${messageOf(error)}\nSee agent-exec --help.` : error);
  process.exit(refused ? USAGE_ERROR : 1);
});
