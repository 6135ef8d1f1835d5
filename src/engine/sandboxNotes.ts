// What the model is told of its sandbox.
import type { SandboxSettings } from '../sandbox/confinement';

export const STALE_MOUNTS =
  '.agent-exec, .vscode or a git file appeared or was replaced; this sandbox cannot make it read-only until its jobs end';

export function introduction({ kind, network, writable }: SandboxSettings): string | undefined {
  if (kind === 'none') return undefined;
  const places = writable.length > 0 ? 'the workspace, /tmp and listed paths' : 'the workspace and /tmp';
  return `in a ${kind} sandbox: writes only to ${places}, network ${network ? 'on' : 'off'}`;
}
