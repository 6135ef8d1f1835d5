// Runs on Windows, with cmd and Node in the place of Git Bash, whose pipes hang under Wine. As there, the terminal runs a
// keeper that at once starts the shell. That leaves a detached process. This lists the tree, then closes the terminal.
import { writeSync } from 'node:fs';
import { Emitter, when } from '../../src/common/events';
import { FIXED_SIZE } from '../../src/common/terminalSize';
import { openPty } from '../../src/process/pty';
import { windowsSystem } from '../../src/process/windows/windowsSystem';

/** Prints the pid of a process that has no console, and whose parent ends at once. */
const DETACH = `c = child_process.spawn(process.execPath, ['-e', 'setTimeout(() => {}, 3e5)'], { detached: true, stdio: 'ignore' }); c.unref(); c.pid + ''`;
const SHELL = `process.stdin.once('data', () => {
  const detached = child_process.execFileSync(process.execPath, ['-p', process.env.DETACH]);
  console.log('pids', process.pid + '', parseInt(detached) + ';');
})`;

async function main() {
  const env = { ...(process.env as Record<string, string>), DETACH, SHELL };
  const args = ['/c', 'node', '-e', 'eval(process.env.SHELL)'];
  const pty = openPty({ program: process.env.ComSpec!, args, cwd: 'C:\\', env, size: FIXED_SIZE });
  let output = '';
  const printed = new Emitter();
  pty.onData((bytes) => ((output += bytes), printed.fire()));
  await pty.write(Buffer.from('go\n'));
  const pids = () => /pids (\d+) (\d+);/.exec(output)?.slice(1).map(Number);
  await when(() => pids() !== undefined, [printed.event]);

  const [shell, detached] = pids()!;
  const tree = await windowsSystem.tree(
    { pid: pty.pid, leader: windowsSystem.identify(pty.pid), device: '', tag: '' },
    [],
  );
  writeSync(1, JSON.stringify({ shell, detached, listed: tree.map(({ pid }) => pid) }));
  await pty.close();
  process.exit();
}

void main();
