import { chmod, readdir, rm } from 'node:fs/promises';
import path from 'node:path';

/** Removes what commands left, read-only folders too, as Go's module cache has. What still resists is left. */
export async function removeTemporaryFolder(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  await remove()
    .catch(() => unlock(folder).then(remove))
    .catch(() => undefined);
}

async function unlock(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await unlock(path.join(folder, entry.name));
  }
}
