// The guard's mounts in one sandbox, and what they prove about who can have changed a real file.
import { lstatSync } from 'node:fs';
import path from 'node:path';
import { isInside } from '../../common/paths';
import { changeMounts, type MountStep, pathsInUse } from '../liveMounts';
import { identityOf, type Mount } from '../mounts';
import type { Sandbox } from '../sandbox';

/** `replaced`: it was shielded until someone outside replaced or removed it, which undid the mount. */
export type Shield = 'shielded' | 'replaced' | 'exposed';

export interface Cover {
  mount: Mount;
  /** Of the real file and of its folder, from before the mount was made. */
  identity: string;
  parent: string;
  /** All that was written before the mount has been judged, and no process has a way around it. */
  isSealed: boolean;
  /** The guard itself undid the mount, by taking the file away. */
  wasTaken?: boolean;
}

export function coverOf(mount: Mount): Cover {
  return { mount, identity: identityOf(mount.path), parent: identityOf(path.dirname(mount.path)), isSealed: false };
}

export class Covers {
  private readonly mounted: Map<string, Cover>;
  private pid: Promise<number | undefined> | undefined;
  /** False once it has turned out that this sandbox keeps the mounts that it started with. */
  canChange = true;
  /** A folder was moved outside, and took a mount along to where it does not belong. */
  isAstray = false;

  constructor(
    private readonly sandbox: Sandbox,
    initial: Cover[],
    private readonly searchPath: string | undefined,
  ) {
    this.mounted = new Map(initial.map((cover) => [cover.mount.path, cover]));
  }

  has(file: string): boolean {
    return this.mounted.has(file);
  }

  showsCopyAt(file: string): boolean {
    return this.mounted.get(file)?.mount.source !== undefined;
  }

  shieldOf(file: string): Shield {
    const cover = this.mounted.get(file);
    if (!cover?.isSealed || cover.parent !== identityOf(path.dirname(file))) return 'exposed';
    return cover.identity === identityOf(file) ? 'shielded' : 'replaced';
  }

  unsealed(): Cover[] {
    return [...this.mounted.values()].filter(({ isSealed }) => !isSealed);
  }

  /** The guard has taken this file out of the tree. What comes in its place must not pass for the person's replacement. */
  noteTaken(file: string): void {
    const cover = this.mounted.get(file);
    if (cover && cover.identity !== identityOf(file)) Object.assign(cover, { isSealed: false, wasTaken: true });
  }

  /** Seals these mounts, but for those that a living process can still get around. */
  async seal(covers: Cover[], hasProcesses: boolean): Promise<void> {
    const pid = hasProcesses && covers.length > 0 ? await this.pid : undefined;
    const inUse = pid === undefined ? [] : pathsInUse(pid);
    for (const cover of covers.filter(({ wasTaken }) => !wasTaken)) {
      const file = cover.mount.path;
      cover.isSealed = inUse?.every((used) => !path.isAbsolute(used) || !isInside(used, file)) ?? false;
    }
  }

  /** Makes these the mounts, as far as it can. False if some are still otherwise. `wanted` has parents first. */
  async change(wanted: Mount[]): Promise<boolean> {
    const byPath = new Map(wanted.map((mount) => [mount.path, mount]));
    const gone = new Set<string>();
    const hasAbove = (paths: Set<string>, file: string): boolean =>
      file.length > 1 && (paths.has(path.dirname(file)) || hasAbove(paths, path.dirname(file)));
    const fresh = new Set(wanted.filter((mount) => !this.mounted.has(mount.path)).map((mount) => mount.path));
    for (const [file, { mount, identity }] of [...this.mounted].sort(([a], [b]) => a.length - b.length)) {
      const next = byPath.get(file);
      const isRight = next?.source === mount.source && next?.access === mount.access && identity === identityOf(file);
      // A new mount would hide those below it.
      if (!isRight || hasAbove(gone, file) || hasAbove(fresh, file)) gone.add(file);
    }
    const removed = [...gone].reverse();
    const added = wanted.filter((mount) => fresh.has(mount.path) || gone.has(mount.path)).map(coverOf);
    if (removed.length + added.length === 0) return true;

    const isOnCopy = (file: string): boolean =>
      [...byPath.values()].some((other) => other.source && file.startsWith(`${other.path}/`));
    const steps: MountStep[] = [
      ...removed.map((remove) => ({ remove })),
      ...added.map(({ mount }) => ({
        add: mount,
        inode: mount.source === mount.path && isOnCopy(mount.path) ? undefined : inodeOf(mount.path),
      })),
    ];
    const pid = this.canChange ? await (this.pid ??= this.sandbox.firstProcess?.()) : undefined;
    const results =
      pid === undefined || this.sandbox.gone ? undefined : await changeMounts(pid, steps, this.searchPath);
    this.canChange = results !== undefined;

    const renewed = new Map<string, Cover>();
    for (const [index, file] of removed.entries()) {
      const cover = this.mounted.get(file);
      const isUndone = cover?.identity !== identityOf(file);
      if (!cover || !(results?.[index] || isUndone)) continue;
      const hasMoved = cover.parent !== identityOf(path.dirname(file));
      this.isAstray ||= hasMoved && !results?.[index];
      if (isUndone && !hasMoved && cover.isSealed && cover.mount.isReplaceable) renewed.set(file, cover);
      this.mounted.delete(file);
    }
    for (const [index, cover] of added.entries()) {
      // Where git has replaced its config once more meanwhile, the next change tries again.
      const kept = results?.[removed.length + index] ? cover : results && renewed.get(cover.mount.path);
      if (kept) this.mounted.set(cover.mount.path, kept);
    }
    const mountedAgain = [...renewed.keys()].flatMap((file) => this.mounted.get(file) ?? []);
    await this.seal(mountedAgain, true);
    return results?.slice(removed.length).every(Boolean) ?? false;
  }
}

function inodeOf(file: string): bigint {
  try {
    return lstatSync(file, { bigint: true }).ino;
  } catch {
    // No file has this number, so the mount fails.
    return -1n;
  }
}
