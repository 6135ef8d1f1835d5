import { realpathSync } from 'node:fs';
import path from 'node:path';

/** Whether `file` is `folder` or lies beneath it, by their names alone. On Windows, letter case makes no difference. */
export function isInside(file: string, folder: string, paths: path.PlatformPath = path): boolean {
  const relative = paths.relative(folder, file);
  return relative.split(paths.sep)[0] !== '..' && !paths.isAbsolute(relative);
}

/** As far as the path exists. */
export function withLinksResolved(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(withLinksResolved(parent), path.basename(file));
  }
}
