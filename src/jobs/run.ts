import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, Refusal } from '../common/errors';
import { oneLine } from '../common/format';
import type { EndState } from '../common/jobState';
import { DisposableStore, timer } from '../common/lifecycle';
import { FIXED_SIZE, INTERACTIVE_SIZE, type TerminalSize } from '../common/terminalSize';
import { endProcesses } from '../process/endProcesses';
import type { ProcessInfo } from '../process/system';
import { maskScreen } from '../secrets/maskText';
import type { Request } from '../shell/dialect';
import type { PipelineEnd } from '../shell/pipelines';
import type { Shell } from '../shell/shell';
import type { Lease } from '../shell/shellPool';
import { maySetVariables, VARIABLES } from '../shell/variables';
import { followChildren } from './children';
import { Controls } from './controls';
import { FloodWatch } from './flood';
import type { RawLog } from './rawLog';
import { Screen } from './screen';
import { timeLimit } from './timeLimit';
import type { JobLaunch, JobSpec, RunningJob } from './types';

/** A shell that has waited idle can turn out to be dead. A new one that fails as well will not get better. */
const MAX_SHELLS = 3;
/** How long a stop lets a shell finish saving the state of a command that has ended. It mostly takes milliseconds. */
const SAVE_MS = 3000;
/** The status with which shells report a command that could not be run. */
const CANNOT_RUN = 126;

export function startingSize({ interactive }: Pick<JobSpec, 'interactive'>): TerminalSize {
  return interactive ? INTERACTIVE_SIZE : FIXED_SIZE;
}

/** A live job's passage from a shell to its one final state. Whichever comes first, its end or a stop, decides that. */
export class Run {
  private readonly subscriptions = new DisposableStore();
  private readonly stopping = new AbortController();
  private readonly stopped = new Promise<undefined>((resolve) =>
    this.stopping.signal.addEventListener('abort', () => resolve(undefined)),
  );
  private outcome: EndState | undefined;
  private graceMs = 0;
  private shell: Shell | undefined;
  /** The watch is dropped once a flood has begun. An interactive job has none, since it may start an editor at any time. */
  private floodWatch: FloodWatch | undefined;
  /** False once the command is known to have run no program. */
  private forked = true;
  readonly screen: Screen;
  /** The controls are present once the command has started. */
  controls: Controls | undefined;
  /** The command has ended, and the job's state does not say so until its children have been looked for. */
  commandEnded = false;
  pipelineEnds: PipelineEnd[] | undefined;

  constructor(
    private readonly job: RunningJob,
    private readonly launch: JobLaunch,
    private readonly raw: RawLog,
    private readonly onInputChange: () => void,
  ) {
    if (!job.spec.interactive) this.floodWatch = new FloodWatch();
    this.screen = this.subscriptions.add(
      new Screen(
        raw,
        startingSize(job.spec),
        (reply) => this.controls?.answerQuery(reply),
        (text) => maskScreen(text, launch.secrets.current()),
      ),
    );
    this.subscriptions.add(launch.takenPorts).ownPorts = async () => (await this.controls?.ports())?.ports ?? [];
    void this.live();
  }

  stop(outcome: EndState, longestGraceMs = Infinity): void {
    if (!this.outcome) {
      this.outcome = outcome;
      this.graceMs = Math.min(this.launch.graceMs, longestGraceMs);
      this.stopping.abort();
      this.job.observe({ stopping: true });
    } else if (longestGraceMs < this.graceMs) {
      this.subscriptions.add(timer(longestGraceMs, () => void this.killNow()));
    }
  }

  async processes(): Promise<ProcessInfo[]> {
    return (await this.shell?.terminal.processes()) ?? [];
  }

  private async killNow(): Promise<void> {
    // The stop that is under way names any survivors, and may close the terminal at any moment.
    if (this.shell) await Promise.allSettled([endProcesses(this.shell.terminal, 0)]);
  }

  private async live(): Promise<void> {
    const { job } = this;
    try {
      await this.execute();
    } catch (error) {
      if (!this.outcome) this.write(Buffer.from(`agent-exec: ${messageOf(error)}\r\n`));
    }
    this.outcome ??= { kind: 'exited', code: CANNOT_RUN };
    this.controls?.dispose();
    const survivors = await this.shell?.close(this.graceMs).catch((error: unknown) => {
      job.addEndNote(`${messageOf(error)}, so some of the job's may still run`);
    });
    if (survivors?.length) job.addEndNote(`would not end: ${survivors.map(describeProcess).join(', ')}`);
    this.launch.secrets.settle(this.forked);
    if (job.transcript.fullScreen) {
      // The program never gave the screen back, so this is what a person would be left looking at.
      job.transcript.write(Buffer.from(`\x1b[?1049l${(await this.screen.text()).replaceAll('\n', '\r\n')}\r\n`));
    }
    job.transcript.finish();
    this.subscriptions.dispose();
    for (const step of this.launch.steps) {
      await step.after?.(job.spec).catch((error: unknown) => job.addEndNote(messageOf(error)));
    }
    job.finish(this.outcome);
  }

  /** Leaves `shell` set unless it has been given back. */
  private async execute(): Promise<void> {
    const lease = await this.startCommand();
    if (!lease) return;
    const { shell } = lease;
    const { timeoutMs } = this.job.spec;
    // Counted from here, since a shell in a container can take longer to start than the limit.
    if (timeoutMs !== undefined) {
      const onExpired = (): void => this.stop({ kind: 'timedOut', limit: 'timeout' });
      this.subscriptions.add(timeLimit(timeoutMs, () => shell.terminal.flush(), onExpired));
    }
    const controls = new Controls(this.job, shell, this.screen, this.launch.network, this.onInputChange);
    this.controls = controls;
    this.job.observe({ pid: shell.pid });
    this.onInputChange();

    const ending = await this.unlessStopped(shell.ended());
    if (!ending || this.outcome) {
      if (maySetVariables(this.job.spec.command)) this.job.addEndNote(VARIABLES.stopped);
      return;
    }
    this.commandEnded = true;
    this.forked = ending.forked;
    controls.commandEnded();
    this.pipelineEnds = ending.pipelines;
    const setsVariables = maySetVariables(this.job.spec.command);
    const settled = lease.settle({ resultWaits: setsVariables });
    const outlivedCall = !this.job.status.inCall;
    const exit = { code: ending.code, signal: ending.signal };
    if (ending.forked) {
      const failure = await followChildren(shell, this.stopping.signal, (children) =>
        this.job.observe({ state: { kind: 'childrenRunning', ...exit, children } }),
      );
      if (failure && !this.outcome) this.job.addEndNote(`${failure.message}, so it may have left some running`);
      await shell.terminal.flush();
    }
    // Other commands' results do not wait for their state to be saved.
    const { outside } = this.launch.confinement;
    if (this.outcome || setsVariables) {
      const fate = await Promise.race([settled, sleep(SAVE_MS, undefined, { ref: false })]);
      if (setsVariables && outside && fate === 'changed') this.job.addEndNote(VARIABLES.outside);
      else if (setsVariables && fate === 'dropped') this.job.addEndNote(VARIABLES.unsaved);
      else if (setsVariables && fate === 'changed' && outlivedCall) this.job.addEndNote(VARIABLES.arrived);
    }
    // A stop that came after the command's end, and found nothing left to stop, does not change how it ended.
    if (this.outcome && (await shell.children().catch(() => undefined))?.length !== 0) return;
    this.outcome = { kind: 'exited', ...exit };
    this.shell = undefined;
    lease.release();
  }

  private async startCommand(): Promise<Lease | undefined> {
    const { spec } = this.job;
    const steps = this.launch.steps.map(async (step) => step.before?.(spec, this.stopping.signal));
    const prepared = Promise.all([this.launch.takenPorts.beforeStart, ...steps]);
    for (let attempt = 1; attempt <= MAX_SHELLS; attempt++) {
      const lease = await this.shellOnce(prepared);
      if (!lease) return undefined;
      const shell = (this.shell = lease.shell);
      this.launch.secrets.learnFromShell(lease.definitions);
      const request = requestOf({ ...spec, ...this.job.asTyped });
      await this.unlessStopped(lease.prepare(request));
      for (const step of this.launch.steps) await step.starting?.(this.stopping.signal);
      if (this.outcome) return undefined;
      if (spec.interactive) shell.resize(INTERACTIVE_SIZE);
      if (await this.unlessStopped(shell.start(request, (bytes) => this.write(bytes)))) return lease;
      if (this.outcome) return undefined;
      await shell.close();
    }
    throw new Refusal(`the shell ended before the command could start: ${oneLine(this.shell?.strayOutput ?? '', 300)}`);
  }

  /** A shell, once `prepared` has resolved too. If the job is stopped or that rejects, the shell goes back unused. */
  private async shellOnce(prepared: Promise<unknown>): Promise<Lease | undefined> {
    const acquiring = this.launch.acquireShell();
    let lease: Lease | undefined;
    try {
      const ready = await this.unlessStopped(Promise.all([acquiring, prepared]));
      return (lease = this.outcome ? undefined : ready?.[0]);
    } finally {
      if (!lease) void Promise.allSettled([acquiring.then((unused) => unused.release())]);
    }
  }

  private unlessStopped<T>(work: Promise<T>): Promise<T | undefined> {
    return Promise.race([this.stopped, work]);
  }

  private write(bytes: Buffer): void {
    const { job } = this;
    if (!job.live || bytes.length === 0) return;
    const previousAt = job.lastOutputAt;
    job.write(bytes);
    this.screen.notice(bytes, job.transcript);
    if (this.floodWatch?.add(bytes.length, job.lastOutputAt)) {
      this.floodWatch = undefined;
      // A program that has moved the cursor may mean a bare LF to keep the column, which a viewer could not tell.
      if (job.transcript.sequences === 0) this.raw.lacksReturns = this.shell?.stopAddingReturns() ?? false;
    }
    // Its timers count in milliseconds, and a flood brings dozens of chunks in each.
    if (job.lastOutputAt !== previousAt) this.controls?.noteOutput();
  }
}

/** Many watchers, such as Tailwind's and esbuild's, quit at the end of their input, so theirs has none. */
export function hasOpenInput({ interactive, stdin, background, readyOn }: JobSpec): boolean {
  return !interactive && stdin === undefined && (background || readyOn !== undefined);
}

function requestOf(spec: JobSpec): Request {
  const { command, cwd, interactive, stdin } = spec;
  const empty = { from: hasOpenInput(spec) ? 'open' : 'nothing' } as const;
  const given = stdin === undefined ? empty : ({ from: 'text', text: stdin } as const);
  return { command: Buffer.from(command), cwd, input: interactive ? { from: 'terminal' } : given };
}

export function describeProcess({ name, pid }: ProcessInfo): string {
  return `${oneLine(name, 30)} (pid ${pid})`;
}
