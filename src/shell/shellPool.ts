import { Refusal } from '../common/errors';
import { Emitter } from '../common/events';
import { oneLine } from '../common/format';
import { type Disposable, timer } from '../common/lifecycle';
import type { Request } from './dialect';
import type { ShellSetup } from './setup';
import { Shell } from './shell';
import { CallerState, type Changes } from './state';

/** A shell on loan for one command. */
export interface Lease {
  readonly shell: Shell;
  /** The command ended by itself: merges its changes, and holds later commands until that is done. */
  settle(): void;
  /** It left nothing running, so the shell may serve again. */
  release(): void;
}

interface Held {
  shell: Shell;
  setup: ShellSetup;
  state: CallerState;
  version: number;
}

/** Nothing says that a chat has ended. Starting a shell again costs a few milliseconds. */
export const IDLE_MS = 10 * 60_000;
/** For a shell to start or to save its state, which takes milliseconds unless it has been stopped. */
const DRIVER_MS = 20_000;
/** Room for a slow version manager, without letting a prompt in the script hold every command for ever. */
const INIT_MS = 30_000;

/** One caller's state, and the shells that run from it. At most one waits idle. */
export class ShellPool {
  private readonly notices = new Emitter<string>();
  private readonly stateChanged = new Emitter();
  private readonly pending = new Set<Promise<unknown>>();
  private readonly closing = new Set<Promise<unknown>>();
  private current: { state: CallerState; dialect: string; initialised: Promise<Shell | undefined> } | undefined;
  private idle: (Held & { expiry: Disposable }) | undefined;
  private introduced: string | undefined;
  private init: { script: string; changes: Changes } | undefined;
  private commands = 0;
  private disposed = false;
  readonly onNotice = this.notices.event;
  readonly onStateChange = this.stateChanged.event;

  constructor(private readonly idleMs = IDLE_MS) {}

  async acquire(setup: ShellSetup): Promise<Lease> {
    const order = ++this.commands;
    if (this.current?.dialect !== setup.dialect.name) {
      if (this.current) this.notices.fire(`the shell is now ${setup.dialect.name}, and starts with no earlier state`);
      this.reset();
      const fresh = new CallerState();
      this.current = { state: fresh, dialect: setup.dialect.name, initialised: this.runInit(setup, fresh) };
    }
    const { introduction } = setup.dialect;
    if (introduction && introduction !== this.introduced) this.notices.fire(introduction);
    this.introduced = introduction;
    const { state, initialised } = this.current;
    await Promise.all([initialised, ...this.pending]);
    const held = this.takeIdle(setup, state) ?? (await this.startOrDropState(setup, state));
    if (!held) return this.acquire(setup);

    let settled: Promise<void> | undefined;
    return {
      shell: held.shell,
      settle: () => void (settled = this.track(this.pending, this.merge(held, order))),
      release: () =>
        void this.track(
          this.pending,
          Promise.resolve(settled).then(() => this.keep(held)),
        ),
    };
  }

  /** Resolves once the changes of every command that has ended are merged. */
  async merged(): Promise<void> {
    await Promise.all(this.pending);
  }

  /** The text of all that has changed, and what the initial script defined when it last ran. */
  async definitions(): Promise<{ changes: Changes; init?: { script: string; changes: Changes } }> {
    await this.merged();
    return { changes: new Map(this.current?.state.changes), init: this.init };
  }

  /** Commands that are still running keep their shells, and what they change is not merged. */
  reset(): void {
    this.closeIdle();
    const initialised = this.current?.initialised;
    if (initialised)
      void this.track(
        this.closing,
        initialised.then((shell) => shell?.close()),
      );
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

  private takeIdle(setup: ShellSetup, state: CallerState): Held | undefined {
    const { idle } = this;
    if (idle?.setup !== setup || idle.state !== state || idle.version !== state.version || !idle.shell.reusable) {
      return void this.closeIdle();
    }
    idle.expiry.dispose();
    this.idle = undefined;
    return idle;
  }

  /** State that no shell can start from would otherwise fail every later command. */
  private async startOrDropState(setup: ShellSetup, state: CallerState): Promise<Held | undefined> {
    try {
      return await this.startShell(setup, state);
    } catch (error) {
      if (!(error instanceof Refusal) || !state.changedByCommand) throw error;
      this.discard((await this.startShell(setup, new CallerState())).shell);
      if (this.current?.state !== state) return undefined;
      this.notices.fire('no shell could start from the earlier variables, functions and aliases, so they are gone');
      return void this.reset();
    }
  }

  private async startShell(setup: ShellSetup, state: CallerState): Promise<Held> {
    const { version } = state;
    const restore: Request = {
      command: setup.dialect.restoreCommand(state.changes),
      cwd: '/',
      input: { from: 'nothing' },
    };
    const shell = await Shell.open(setup);
    const limit = timer(DRIVER_MS, () => this.discard(shell));
    try {
      await shell.start(restore, () => undefined);
      await shell.ended();
      await shell.changes();
      if (!shell.reusable) throw new Refusal(`${setup.program} did not start: ${oneLine(shell.strayOutput, 300)}`);
      return { shell, setup, state, version };
    } catch (error) {
      this.discard(shell);
      throw error;
    } finally {
      limit.dispose();
    }
  }

  /** Gives the script's shell, which stays for the sake of any agent or daemon that the script started. */
  private async runInit(setup: ShellSetup, state: CallerState): Promise<Shell | undefined> {
    const { script, cwd } = setup.init;
    if (!script.trim()) return undefined;
    // A shell that cannot start is reported by the command that needs one next.
    const shell = (await this.startShell(setup, state).catch(() => undefined))?.shell;
    if (!shell) return undefined;
    let output = '';
    let late = false;
    const limit = timer(INIT_MS, () => {
      late = true;
      this.discard(shell);
    });
    const request: Request = { command: Buffer.from(script), cwd, input: { from: 'nothing' } };
    await shell
      .start(request, (bytes) => (output = (output + bytes.toString()).slice(-200)))
      .catch(() => this.discard(shell));
    const { code } = await shell.ended();
    this.init = { script, changes: await shell.changes() };
    state.merge(this.init.changes, 0);
    limit.dispose();
    const failure = late ? `was stopped after ${INIT_MS / 1000} s` : `ended with exit ${code}`;
    if (late || code !== 0) this.notices.fire(`agentExec.shell.init ${failure}: ${oneLine(output, 200)}`);
    if ((await shell.children()).length > 0) return shell;
    return void this.discard(shell);
  }

  private async merge(held: Held, order: number): Promise<void> {
    const changes = await held.shell.changes(DRIVER_MS);
    const wasInStep = held.version === held.state.version;
    const whole = held.state.merge(changes, order);
    held.version = wasInStep && whole ? held.state.version : -1;
    if (changes.size > 0) this.stateChanged.fire();
  }

  private async keep(held: Held): Promise<void> {
    const inStep = held.state === this.current?.state && held.version === held.state.version;
    if (this.disposed || !inStep || !held.shell.reusable) return this.discard(held.shell);
    this.closeIdle();
    this.idle = { ...held, expiry: timer(this.idleMs, () => this.closeIdle()) };
    await held.shell.tidy();
  }

  private closeIdle(): void {
    if (this.idle) this.discard(this.idle.shell);
    this.idle?.expiry.dispose();
    this.idle = undefined;
  }

  private discard(shell: Shell): void {
    void this.track(this.closing, shell.close());
  }

  /** A failure here concerns one shell, which is then found unusable and replaced. */
  private track(set: Set<Promise<unknown>>, work: Promise<unknown>): Promise<void> {
    const forget = (): void => void set.delete(tracked);
    const tracked: Promise<void> = work.then(forget, forget);
    set.add(tracked);
    return tracked;
  }
}
