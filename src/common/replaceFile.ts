import { renameSync } from 'node:fs';
import { codeOf } from './errors';

/** A reader or a virus scanner holds a small file for moments. The pauses block, so they stay short. */
const PAUSES_MS = [2, 10, 40, 100];

/** A rename over another file, which Windows refuses while anyone has that open. */
export function replaceFile(draft: string, file: string): void {
  for (const pause of process.platform === 'win32' ? PAUSES_MS : []) {
    try {
      return renameSync(draft, file);
    } catch (error) {
      if (!['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  renameSync(draft, file);
}
