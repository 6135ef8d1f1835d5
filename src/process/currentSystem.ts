import { existsSync } from 'node:fs';
import { linuxSystem } from './linux/linuxSystem';
import { posixSystem } from './posix/posixSystem';
import type { System } from './system';
import { windowsSystem } from './windows/windowsSystem';

/** `AGENT_EXEC_SYSTEM=ps` takes the way of macOS on Linux too, which is how it is tested. */
export function currentSystem(): System {
  if (process.platform === 'win32') return windowsSystem;
  if (process.env.AGENT_EXEC_SYSTEM === 'ps') return posixSystem;
  return process.platform === 'linux' && existsSync('/proc/self/stat') ? linuxSystem : posixSystem;
}
