import type { TerminalModes } from './system';

/** Node cannot read a terminal's settings, so this costs a process. Undefined where there is no `stty`. */
export async function readTerminalModes(device: string): Promise<TerminalModes | undefined> {
  if (process.platform === 'win32') return undefined;
  const deviceFlag = process.platform === 'linux' ? '-F' : '-f';
  const env = { PATH: `/bin:/usr/bin:${process.env.PATH}`, LC_ALL: 'C' };
  const options = { env, extendEnv: false, reject: false, stdin: 'ignore', stderr: 'ignore', timeout: 2000 } as const;
  // Loaded on first use, which keeps it off the path of an engine's first command.
  const { execa } = await import('execa');
  const { stdout, failed } = await execa('stty', [deviceFlag, device, '-a'], options);
  return failed ? undefined : parseTerminalModes(stdout);
}

export function parseTerminalModes(listing: string): TerminalModes {
  const flags = listing.split(/[\s;]+/);
  return { canonical: flags.includes('icanon'), echo: flags.includes('echo'), signals: flags.includes('isig') };
}
