import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Sandbox } from '../sandbox/sandbox';
import { resolveSetup, type ShellSetup } from '../shell/setup';
import { ShellPool } from '../shell/shellPool';
import type { Caller } from './requests';
import type { Configuration } from './settings';

const STATE_GONE = 'this is a new shell: the variables, functions and environment of earlier commands are gone';

/** What the engine keeps for one caller: its shells, their state, and what it has yet to be told. */
export class Session {
  /** An empty file that outlives the engine, to show that this caller had state. The state itself is never stored. */
  private readonly marker: string;
  private hasMarker = false;
  private resolved: { key: Configuration; setup: ShellSetup } | undefined;
  private calls = 0;
  private lastCallEndedAt = Date.now();
  readonly pool: ShellPool;
  readonly notices: string[] = [];

  constructor(
    public caller: Caller,
    readonly sandbox: Sandbox,
    stateDirectory: string,
    idleShellMs?: number,
  ) {
    this.pool = new ShellPool(idleShellMs);
    const name = createHash('sha256').update(caller.id).digest('hex').slice(0, 24);
    this.marker = path.join(stateDirectory, 'callers', name);
    if (existsSync(this.marker)) this.noteStateGone();
    this.pool.onNotice((notice) => this.notices.push(notice));
    this.pool.onStateChange(() => this.hasMarker || this.setMarker(true));
  }

  get lastCallAt(): number {
    return this.calls > 0 ? Date.now() : this.lastCallEndedAt;
  }

  async during<T>(call: () => Promise<T>): Promise<T> {
    this.calls++;
    try {
      return await call();
    } finally {
      this.calls--;
      this.lastCallEndedAt = Date.now();
    }
  }

  async setup(configuration: Configuration): Promise<ShellSetup> {
    if (this.resolved?.key === configuration) return this.resolved.setup;
    const { settings, environment, folders } = configuration;
    const setup = await resolveSetup(this.sandbox, settings.shell, environment, folders[0] ?? '');
    if (this.resolved?.key !== configuration) this.resolved = { key: configuration, setup };
    return this.resolved.setup;
  }

  noteStateGone(): void {
    if (!this.notices.includes(STATE_GONE)) this.notices.push(STATE_GONE);
    this.setMarker(false);
  }

  reset(): void {
    this.pool.reset();
    this.setMarker(false);
  }

  async dispose(): Promise<void> {
    await this.pool.dispose();
    await this.sandbox.dispose();
  }

  private setMarker(present: boolean): void {
    this.hasMarker = present;
    try {
      if (!present) return rmSync(this.marker, { force: true });
      mkdirSync(path.dirname(this.marker), { recursive: true, mode: 0o700 });
      writeFileSync(this.marker, '');
    } catch {
      // All that is lost is one note.
    }
  }
}
