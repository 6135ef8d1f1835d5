import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { TerminalModes } from './system';

/** Node cannot read a terminal's settings, so this costs a process. Undefined where there is no `stty`. */
export async function readTerminalModes(device: string): Promise<TerminalModes | undefined> {
  if (process.platform === 'win32') return undefined;
  const deviceFlag = process.platform === 'linux' ? '-F' : '-f';
  const env = { PATH: `/bin:/usr/bin:${process.env.PATH}`, LC_ALL: 'C' };
  // Not execa, whose loading would hold up the first prompt, and whose size the engine's start.
  const listing = promisify(execFile)('stty', [deviceFlag, device, '-a'], { env, timeout: 2000 });
  return listing.then(
    ({ stdout }) => parseTerminalModes(stdout),
    () => undefined,
  );
}

export function parseTerminalModes(listing: string): TerminalModes {
  const flags = listing.split(/[\s;]+/);
  return { canonical: flags.includes('icanon'), echo: flags.includes('echo'), signals: flags.includes('isig') };
}
