// Persistent shells. This folder runs a caller's commands as scripts, and carries their state from one to the next.
//
//   ShellPool.acquire   lends the idle shell, or starts one (start.ts) and restores the caller's state (state.ts)
//   Lease.prepare       sets the variables that only this command may have (lentVariables.ts)
//   Shell.start         hands the command to the shell's driver: a script in bash/, sh/ or powershell/ (dialect.ts)
//   Shell.ended         resolves when the driver's marker (markers.ts) follows the command's output
//   Lease.settle        reads the driver's snapshot, and merges what changed into the caller's state
//   Lease.release       keeps the shell if it is as a new one would be, and otherwise closes it
import { Emitter } from '../common/events';
import { type Disposable, timer } from '../common/lifecycle';
import type { Request } from './dialect';
import { lendVariables } from './lentVariables';
import type { ShellSetup } from './setup';
import type { Shell } from './shell';
import { runScript, ShellDied, startShell } from './start';
import { CallerState, type Changes } from './state';

/** What became of a command's changes to the caller's state. */
export type StateFate = 'changed' | 'same' | 'dropped';

/** A shell on loan for one command. */
export interface Lease {
  readonly shell: Shell;
  /** What `shell.init` and the caller's earlier commands have defined. */
  readonly definitions: Changes;
  /** Call before the command starts. Gives the shell the variables that are for this command alone. */
  prepare(request: Request): Promise<void>;
  /** Call when the command has ended by itself. Merges its changes, and holds later commands until that is done. */
  settle(options?: { resultWaits: boolean }): Promise<StateFate>;
  /** Call when the command has left nothing running, so that the shell may serve again. */
  release(): void;
}

interface PooledShell {
  shell: Shell;
  setup: ShellSetup;
  state: CallerState;
  /** The version of `state` that the shell matches, or -1 if it matches none. */
  version: number;
}

/** A caller's state between two resets. */
interface Generation {
  state: CallerState;
  dialect: string;
  /** Resolves once `shell.init` has run, with its shell if the script left processes running in it. */
  initialised: Promise<Shell | undefined>;
}

/** How long an idle shell is kept, since nothing says that a chat has ended. Another starts in milliseconds. */
export const IDLE_MS = 10 * 60_000;
/** How long a shell may take to start or to save its state. Both take milliseconds, unless it has been suspended. */
const DRIVER_MS = 20_000;
/** Time for a command's result to go out and be read. Its state is read after that, so as not to compete for a core. */
const RESULT_MS = 3;

/** One caller's state, and the shells that run from it. At most one shell waits idle. */
export class ShellPool {
  private readonly notices = new Emitter<string>();
  private readonly stateChanged = new Emitter();
  private readonly commandCame = new Emitter();
  /** The merges and releases that the next command must wait for. */
  private readonly pending = new Set<Promise<unknown>>();
  private readonly closing = new Set<Promise<unknown>>();
  private current: Generation | undefined;
  private idle: (PooledShell & { expiry: Disposable }) | undefined;
  private init: { script: string; changes: Changes } | undefined;
  private commands = 0;
  private disposed = false;
  readonly onNotice = this.notices.event;
  readonly onStateChange = this.stateChanged.event;

  constructor(
    private readonly idleMs = IDLE_MS,
    private readonly startMs = DRIVER_MS,
  ) {}

  async acquire(setup: ShellSetup): Promise<Lease> {
    const order = ++this.commands;
    this.commandCame.fire();
    const { state, initialised } = this.generationFor(setup);
    await Promise.all([initialised, ...this.pending]);
    const pooled = this.takeIdle(setup, state) ?? (await this.startOrDropState(setup, state));
    if (!pooled) return this.acquire(setup);

    let merging = Promise.resolve();
    const keepOnceMerged = (): Promise<void> => merging.then(() => this.keep(pooled));
    return {
      shell: pooled.shell,
      definitions: state.changes,
      prepare: (request) => lendVariables(pooled.shell, setup, state.changes, request),
      settle: (options) => {
        const due = options?.resultWaits ? Promise.resolve() : this.afterResult();
        const fate = due.then(() => this.merge(pooled, order));
        merging = this.track(this.pending, fate);
        return merging.then(() => fate).catch(() => 'dropped');
      },
      release: () => void this.track(this.pending, keepOnceMerged()),
    };
  }

  /** Resolves once the changes of every command that has ended are merged. */
  async merged(): Promise<void> {
    await Promise.all(this.pending);
  }

  /** The text of all that has changed, and what `shell.init` defined when it last ran. */
  async definitions(): Promise<{ changes: Changes; init?: { script: string; changes: Changes } }> {
    await this.merged();
    return { changes: new Map(this.current?.state.changes), init: this.init };
  }

  /** Drops the state. Commands that are still running keep their shells, and what they change is not merged. */
  reset(): void {
    this.closeIdle();
    const closingInitShell = this.current?.initialised.then((shell) => shell?.close());
    if (closingInitShell) void this.track(this.closing, closingInitShell);
    this.current = undefined;
  }

  /** Closes the shells that wait in a sandbox which is about to close. The state stays. */
  async vacate(sandbox: ShellSetup['sandbox']): Promise<void> {
    await Promise.all(this.pending);
    if (this.idle?.setup.sandbox === sandbox) this.closeIdle();
    await Promise.all(this.closing);
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    this.reset();
    await Promise.all(this.pending);
    await Promise.all(this.closing);
  }

  private generationFor(setup: ShellSetup): Generation {
    const dialect = setup.dialect.name;
    if (this.current?.dialect === dialect) return this.current;
    if (this.current) this.notices.fire(`the shell is now ${dialect}, and starts with no earlier state`);
    this.reset();
    const state = new CallerState();
    const initialised = this.runInit(setup, state).catch((error: unknown) => {
      // No command may run without `shell.init`, so this one fails and the next tries it again.
      if (this.current?.state === state) this.current = undefined;
      throw error;
    });
    return (this.current = { state, dialect, initialised });
  }

  private takeIdle(setup: ShellSetup, state: CallerState): PooledShell | undefined {
    const { idle } = this;
    if (idle?.setup !== setup || idle.state !== state || idle.version !== state.version || !idle.shell.reusable) {
      return void this.closeIdle();
    }
    idle.expiry.dispose();
    this.idle = undefined;
    return idle;
  }

  /**
   * State that no shell can start from would fail every later command, so it is dropped, and this gives undefined.
   * The state is blamed only if it kills two shells, and a shell without it starts in between.
   */
  private async startOrDropState(setup: ShellSetup, state: CallerState): Promise<PooledShell | undefined> {
    const attempt = async (): Promise<PooledShell | undefined> => {
      const { version } = state;
      try {
        return { shell: await startShell(setup, state.changes, this.startMs), setup, state, version };
      } catch (error) {
        if (error instanceof ShellDied && state.changedByCommand) return undefined;
        throw error;
      }
    };
    const first = await attempt();
    if (first) return first;
    this.discard(await startShell(setup, new Map(), this.startMs));
    const second = await attempt();
    if (second || this.current?.state !== state) return second;
    this.notices.fire('no shell could start from the earlier variables, functions and aliases, so they are gone');
    return void this.reset();
  }

  /** Gives the script's shell if it must stay, for the sake of an agent or a daemon that the script started. */
  private async runInit(setup: ShellSetup, state: CallerState): Promise<Shell | undefined> {
    const { script, cwd } = setup.init;
    if (!script.trim()) return undefined;
    const shell = await startShell(setup, state.changes, this.startMs);
    let hasChildren = false;
    try {
      const { changes, failure } = await runScript(shell, Buffer.from(script), cwd);
      this.init = { script, changes };
      state.merge(changes, 0);
      if (failure) this.notices.fire(`agentExec.shell.init ${failure}`);
      // If its children cannot be listed, it may have some.
      hasChildren = !shell.closed && (await shell.children().catch(() => undefined))?.length !== 0;
    } finally {
      if (!hasChildren) this.discard(shell);
    }
    return hasChildren ? shell : undefined;
  }

  /** The next command cuts this short, since it waits for the state. */
  private afterResult(): Promise<void> {
    return new Promise((resolve) => {
      const end = (): void => {
        for (const item of held) item.dispose();
        resolve();
      };
      const held = [timer(RESULT_MS, end), this.commandCame.event(end)];
    });
  }

  private async merge(pooled: PooledShell, order: number): Promise<StateFate> {
    const changes = await pooled.shell.changes(DRIVER_MS);
    const wasUpToDate = pooled.version === pooled.state.version;
    const allAccepted = pooled.state.merge(changes ?? new Map<string, string>(), order);
    pooled.version = wasUpToDate && allAccepted ? pooled.state.version : -1;
    if (!changes?.size) return changes ? 'same' : 'dropped';
    this.stateChanged.fire();
    return 'changed';
  }

  private async keep(pooled: PooledShell): Promise<void> {
    const { shell, state } = pooled;
    const canServe = (): boolean =>
      !this.disposed && state === this.current?.state && pooled.version === state.version && shell.reusable;
    // The shell is not idle until this is done, or a parallel command could take it in the middle.
    if (canServe()) await shell.resetTerminal();
    if (!canServe()) return this.discard(shell);
    this.closeIdle();
    this.idle = { ...pooled, expiry: timer(this.idleMs, () => this.closeIdle()) };
  }

  private closeIdle(): void {
    if (this.idle) this.discard(this.idle.shell);
    this.idle?.expiry.dispose();
    this.idle = undefined;
  }

  private discard(shell: Shell): void {
    void this.track(this.closing, shell.close());
  }

  /** Holds `work` in `set` until it ends. A failure concerns one shell, which is then found unusable and replaced. */
  private track(set: Set<Promise<unknown>>, work: Promise<unknown>): Promise<void> {
    const forget = (): void => void set.delete(tracked);
    const tracked: Promise<void> = work.then(forget, forget);
    set.add(tracked);
    return tracked;
  }
}
