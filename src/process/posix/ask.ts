// Runs ps and lsof. Undefined means that there is no answer, which is not the same as an empty one.
import { spawnSync } from 'node:child_process';
import { spawnDetached, withTerminalsCovered } from '../detached';

/** The system's own programs come first, and print dates alike for every engine. macOS keeps lsof in /usr/sbin. */
const env = { PATH: '/bin:/usr/bin:/usr/sbin:/sbin:/usr/local/bin', LC_ALL: 'C', TZ: 'UTC0' };
/** Room for a machine that is swapping, without a stop hanging on an lsof that a dead network disk has stuck. */
const TIMEOUT_MS = 10_000;

export function ask(argv: string[]): Promise<string | undefined> {
  return new Promise<string | undefined>((resolve, reject) => {
    const child = spawnDetached(argv, env, ['ignore', 'pipe', 'ignore']);
    const chunks: Buffer[] = [];
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      resolve(undefined);
    }, TIMEOUT_MS).unref();
    child.once('error', reject);
    child.stdout?.on('data', (chunk: Buffer) => chunks.push(chunk));
    child.once('close', (status) => {
      clearTimeout(timer);
      resolve(answered(status) ? Buffer.concat(chunks).toString() : undefined);
    });
  }).catch(() => undefined);
}

export function askNow([program = '', ...args]: string[]): string | undefined {
  const { status, stdout } = withTerminalsCovered(['ignore', 'pipe', 'ignore'], (stdio) =>
    spawnSync(program, args, { cwd: '/', env, stdio, encoding: 'utf8', timeout: TIMEOUT_MS }),
  );
  return answered(status) ? stdout : undefined;
}

/** Both programs exit with 1 when something that they were asked about is not there. */
function answered(status: number | null): boolean {
  return status === 0 || status === 1;
}
