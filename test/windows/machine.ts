// The built product on Windows: on this system if it is that, or else in the Wine prefix of `npm run test:wine`.
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, vi } from 'vitest';
import { bundle } from '../../scripts/bundle.mjs';
import { wineEnvironment } from '../../scripts/wine/prefix.mjs';
import { buildCli, connectMcp } from '../support/mcp';
import { SOON } from '../support/processes';

const prefix = process.env.AGENT_EXEC_TEST_WINE_PREFIX;
const drive = prefix && path.join(prefix, 'drive_c');
const RELAY = path.join(import.meta.dirname, '../../scripts/wine/relay.cjs');

/** Under Wine on a busy machine, a first command waits this long for its two PowerShells. */
const SLOW_MS = 120_000;
export const PATIENTLY = { timeout: 2 * SLOW_MS };

/** A path of the tests' system, as a Windows program names it. */
export const windowsPath = (file: string): string =>
  drive ? path.win32.join('C:\\', path.relative(drive, file)) : file;

/** The command line that runs Node for Windows with these arguments. */
function nodeCommand(args: string[], variables: Record<string, string> = {}) {
  const env = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off', ...variables };
  if (!prefix) return { command: process.execPath, args, env };
  // Wine passes on real pipes only, and Node's are sockets, so each end goes through a cat.
  const wine = ['-c', 'cat | wine "$@" 2> >(cat >&2) | cat', 'bash', 'node.exe', 'C:\\relay.cjs'];
  return { command: 'bash', args: [...wine, ...args], env: { ...wineEnvironment(prefix), ...env }, cwd: drive };
}

/** Gives its stdout. */
export async function runNode(args: string[], variables?: Record<string, string>): Promise<string> {
  const line = nodeCommand(args, variables);
  return (
    await execa(line.command, line.args, {
      env: line.env,
      cwd: drive,
      extendEnv: !prefix,
      input: '',
      stderr: 'inherit',
    })
  ).stdout;
}

/** Those of the pids that Windows still runs. */
export async function stillRunning(pids: number[]): Promise<number[]> {
  const script = `JSON.stringify([${pids}].filter((pid) => { try { return process.kill(pid, 0) } catch {} }))`;
  return JSON.parse(await runNode(['-p', script]));
}

interface ServerOptions {
  flags?: string[];
  env?: Record<string, string>;
  /** JavaScript that runs in the server's process first. Wine sets some variables itself, which only this can change. */
  prelude?: string;
  workspace?: string;
}

/** Builds the product before the file's tests, and removes it, with all workspaces and state, after them. */
export function installOnWindows() {
  const root = realpathSync.native(mkdtempSync(path.join(drive ?? tmpdir(), 'agent-exec-')));
  const folder = (name: string) => mkdtempSync(path.join(root, `${name}-`));
  const home = folder('home');
  const cli = path.join(root, 'project', 'dist', 'cli.js');
  beforeAll(async () => {
    await buildCli(path.join(root, 'project'));
    if (!drive) return;
    copyFileSync(RELAY, path.join(drive, 'relay.cjs'));
    copyFileSync(path.join(drive, 'conpty.dll'), path.join(cli, '../node-pty/prebuilds/win32-x64/conpty/conpty.dll'));
  });
  // Windows keeps a folder until the last engine and shell in it have gone.
  afterAll(() => vi.waitFor(() => rmSync(root, { recursive: true, force: true }), SOON));

  function cliArguments(args: string[], prelude = '') {
    const start = `process.env.USERPROFILE = ${JSON.stringify(windowsPath(home))}; ${prelude}; require(process.argv[1])`;
    return ['-e', start, '--', windowsPath(cli), ...args];
  }

  async function serve({
    flags = [],
    env,
    prelude,
    workspace = path.join(folder('case'), 'workspace'),
  }: ServerOptions = {}) {
    mkdirSync(workspace, { recursive: true });
    const args = ['mcp', '--workspace', windowsPath(workspace), '--linger-seconds', '0', ...flags];
    const server = await connectMcp(nodeCommand(cliArguments(args, prelude), env));
    const run = (command: string, input = {}) => server.exec(command, { wait_ms: SLOW_MS, ...input }, PATIENTLY);
    return { ...server, workspace, run };
  }

  /** Runs a program of the tests' own, which may import the product's sources, and gives its stdout. */
  async function runProgram(file: string, ...args: string[]): Promise<string> {
    const outfile = path.join(cli, '..', `${path.parse(file).name}.js`);
    await bundle({ entryPoints: [file], outfile }, './node-pty/lib/index.js');
    return runNode([windowsPath(outfile), ...args]);
  }
  return { home, folder, serve, runProgram, runCli: (...args: string[]) => runNode(cliArguments(args)) };
}
