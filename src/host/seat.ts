// Which of several engines that start at once gets to serve.
import { once } from 'node:events';
import { chmodSync, mkdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:net';
import path from 'node:path';
import { dial, occupants, privateFolder, seatPath, socketPath } from './address';

/** An attempt fails when another engine takes the seat, and the next then finds it there. More means a faulty disk. */
const MAX_ATTEMPTS = 20;

/**
 * False if a live engine has the seat. The seat arrives by a rename with a listening socket in it, which cannot
 * replace a seat that is filled. A dead engine's entry has a name of its own, so removing it never hits a live one.
 */
export async function takeSeat(seat: string, engineId: string, server: Server): Promise<boolean> {
  const draft = path.join(privateFolder(engineId), 'seat');
  const entry = path.join(draft, engineId);
  mkdirSync(draft, { mode: 0o700 });
  if (process.platform === 'win32') writeFileSync(entry, '');
  await once(server.listen(process.platform === 'win32' ? socketPath(seat, engineId) : entry), 'listening');
  chmodSync(entry, 0o600);

  for (let attempt = 1; ; attempt++) {
    try {
      renameSync(draft, seatPath(seat));
      return true;
    } catch (error) {
      if (attempt === MAX_ATTEMPTS) throw error;
    }
    for (const occupant of occupants(seat)) {
      const answer = await dial(socketPath(seat, occupant));
      if (typeof answer === 'object') answer.destroy();
      if (answer !== 'dead') return false;
      leaveSeat(seat, occupant);
    }
    removeIfEmpty(seatPath(seat));
  }
}

/** Safe at any time, also once another engine has the seat. */
export function leaveSeat(seat: string, engineId: string): void {
  rmSync(path.join(seatPath(seat), engineId), { recursive: true, force: true });
  removeIfEmpty(seatPath(seat));
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It is gone already, or is another engine's by now.
  }
}
