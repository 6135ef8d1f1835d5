#!/usr/bin/env node
// The `agent-exec` program. Like extension.ts, it only joins a client to the engine's process.
import path from 'node:path';
import { version } from '../package.json';
import { messageOf, Refusal } from './common/errors';
import { chosenStateRoot } from './common/stateDirectory';
import { EngineClient } from './daemon/client/engineClient';
import { check } from './mcp/check';
import { HELP, readCommandLine } from './mcp/commandLine';
import { printSetup } from './mcp/setup';
import { serveOverStdio } from './mcp/stdio';

const USAGE_ERROR = 2;

async function main(): Promise<void> {
  const invocation = readCommandLine(process.argv.slice(2));
  if (invocation.kind === 'help') return console.log(HELP);
  if (invocation.kind === 'version') return console.log(version);

  const engineScript = path.join(__dirname, 'engine.js');
  const engine = new EngineClient({ engineScript, kind: 'mcp', stateRoot: chosenStateRoot() });
  if (invocation.kind === 'setup') return printSetup(engine, __filename, invocation);

  const configuration = { ...invocation.configuration, environment: { ...process.env } };
  await engine.configure(configuration);
  if (invocation.kind === 'check') console.log(await check(engine, invocation.command));
  else await serveOverStdio(engine, configuration, invocation.hostLimits);
  engine.dispose();
  // After a signal stdin is still open, and would keep the process.
  process.exit();
}

main().catch((error: unknown) => {
  const refused = error instanceof Refusal;
  console.error(refused ? `agent-exec: ${messageOf(error)}\nSee agent-exec --help.` : error);
  process.exit(refused ? USAGE_ERROR : 1);
});
