import { messageOf } from '../common/errors';
import { when } from '../common/events';
import { type Disposable, DisposableStore } from '../common/lifecycle';
import type { TerminalSize } from '../common/terminalSize';
import { ListingFailure } from '../process/listingFailure';
import type { ProcessInfo } from '../process/system';
import type { Shell } from '../shell/shell';
import { InputMonitor, type Prompt } from './input/inputMonitor';
import { clamp, onSharedBeat, Poller } from './poller';
import { forward, type Forwarder } from './portForwarder';
import type { Screen } from './screen';
import { CTRL_C, Typist } from './input/typing';
import type { JobPlace, RunningJob } from './types';
import { UsageMeter } from './usage';

/** `stdin` is typed at the first prompt, since many programs discard what came before. This is for those that show none. */
const FIRST_PROMPT_MS = 2000;

/** A job that has neither printed nor computed for this long is not about to listen. A call still looks afresh. */
const ASLEEP_MS = 2000;
const LONGEST_PORT_DELAY_MS = 60_000;

/** How long until a job's ports are next looked for. A server says something as it starts to listen, so output is the cue. */
export function portLookDelayMs(ageMs: number, quietMs: number, asleepMs: number): number {
  if (Math.min(quietMs, asleepMs) >= ASLEEP_MS) return LONGEST_PORT_DELAY_MS;
  return clamp(2 * quietMs, clamp(ageMs / 5, 500, 5000), LONGEST_PORT_DELAY_MS);
}

export interface PortListing {
  ports: number[];
  /** Says that the look failed, and why. `ports` are then the last that were seen, and the job may have others or none. */
  failure?: string;
}

/** What can be done to, and learnt of, a command that has started. */
export class Controls implements Disposable {
  private readonly subscriptions = new DisposableStore();
  private readonly portPoller: Poller;
  private readonly typist: Typist;
  private readonly forwarders = new Map<number, Promise<Forwarder>>();
  private firstInput: Promise<void> | undefined;
  private reachesCommand = true;
  private lastPortFailure: string | undefined;
  private commandEndedAt = Infinity;
  private readonly input: InputMonitor;
  /** What the job's processes have used of the CPU, as of the last look at them. */
  readonly meter: UsageMeter;

  constructor(
    private readonly job: RunningJob,
    private readonly shell: Shell,
    private readonly screen: Screen,
    private readonly network: JobPlace['network'],
    onInputChange: () => void,
  ) {
    this.input = this.subscriptions.add(new InputMonitor(job, shell.terminal, screen));
    this.typist = new Typist(shell, screen, this.input);
    this.meter = new UsageMeter(shell.pid);
    const startedAt = performance.now();
    const portDelay = (): number => {
      const now = performance.now();
      return onSharedBeat(portLookDelayMs(now - startedAt, now - job.steadyOutputAt, this.meter.asleepMs));
    };
    this.portPoller = this.subscriptions.add(new Poller(() => this.lookForPorts(), portDelay));
    this.portPoller.schedule();
    this.subscriptions.add(this.input.onChange(onInputChange));
    const { stdin } = job.asTyped;
    if (job.spec.interactive && stdin) this.firstInput = this.typeFirst(stdin);
  }

  /** `stdin` is still to be typed, so a prompt is not yet the caller's to answer. */
  get hasInputPending(): boolean {
    return this.firstInput !== undefined;
  }

  /** False once the command has ended, when keys would reach the shell's driver. */
  get takesInput(): boolean {
    return this.reachesCommand;
  }

  /** The prompt at which the command was waiting when its input was last looked at. */
  get prompt(): Prompt | undefined {
    return this.input.prompt;
  }

  /** The system cannot tell whether the command waits for input. */
  get inputUnknown(): boolean {
    return this.input.unknown;
  }

  /** A line was typed a moment ago, and nothing but its echo has come. */
  get awaitsAnswer(): boolean {
    return this.input.awaitsAnswer;
  }

  /** Looks afresh at whether the command waits for input, and brings the job's state up to date. */
  refreshInput(): Promise<void> {
    return this.input.refresh();
  }

  /** A call began to wait on the job, so its input is looked at more often. */
  noteWaiter(): void {
    this.input.quicken();
  }

  noteOutput(): void {
    this.input.quicken();
    this.portPoller.schedule();
  }

  /** Types for an agent, and gives notes for its result. */
  async type(text: string, keys: string[]): Promise<string[]> {
    if (!keys.includes('ctrl+c')) await this.firstInput;
    if (this.reachesCommand) return this.typist.type(text, keys);
    if (keys.includes('ctrl+c')) await this.interruptChildren();
    return [];
  }

  async typeForPerson(data: string): Promise<void> {
    if (this.reachesCommand) await this.typist.typeForPerson(data);
    else if (data.includes(CTRL_C)) await this.interruptChildren();
  }

  answerQuery(reply: string): void {
    // A program that asks and never reads goes without.
    if (this.reachesCommand) this.typist.reply(reply).catch(() => undefined);
  }

  resize(size: TerminalSize): void {
    if (!this.job.spec.interactive || !this.reachesCommand) return;
    this.job.transcript.resize(size);
    this.screen.resize(size);
    this.shell.resize(size);
  }

  processes(): Promise<ProcessInfo[]> {
    return this.shell.children();
  }

  /** Lists the job's listening ports afresh, and brings its status up to date. */
  async ports(): Promise<PortListing> {
    await this.portPoller.now();
    return { ports: this.job.status.ports, failure: this.job.live ? this.lastPortFailure : undefined };
  }

  /** The port of the machine's loopback that reaches this port of the job, for as long as the job lives. */
  async portOnMachine(port: number): Promise<number> {
    const { network } = this;
    if (network === 'machine') return port;
    let opening = this.forwarders.get(port);
    if (!opening) {
      this.forwarders.set(port, (opening = forward(network, port)));
      opening.then(
        (forwarder) => this.job.ended().then(() => forwarder.dispose()),
        () => this.forwarders.delete(port),
      );
    }
    return (await opening).port;
  }

  /** Brings the job's state up to date on whether it is suspended, and gives the processes that were seen. */
  async lookForSuspended(): Promise<ProcessInfo[]> {
    const processes = await this.shell.terminal.processes();
    this.input.noteSuspended(processes.some(({ suspended }) => suspended));
    return processes;
  }

  /** Brings the job's status up to date on its memory and CPU. It lists the job's processes unless given them. */
  async measure(listed?: ProcessInfo[]): Promise<void> {
    const processes = listed ?? (await this.shell.terminal.processes());
    const memoryBytes = await this.shell.terminal.privateMemory(processes);
    const leftSilentMs = Math.max(0, performance.now() - Math.max(this.commandEndedAt, this.job.steadyOutputAt));
    if (this.job.live) this.job.observe({ usage: this.meter.add(processes, memoryBytes, leftSilentMs) });
  }

  commandEnded(): void {
    this.commandEndedAt = performance.now();
    this.reachesCommand = false;
    this.input.dispose();
  }

  dispose(): void {
    this.commandEnded();
    this.subscriptions.dispose();
  }

  private async typeFirst(text: string): Promise<void> {
    const { input } = this;
    await when(
      () => input.prompt !== undefined || input.unknown,
      [input.onChange],
      AbortSignal.timeout(FIRST_PROMPT_MS),
    );
    const typing = this.reachesCommand ? this.typist.type(text) : undefined;
    await typing?.catch((error: Error) => this.job.addEndNote(`stdin: ${error.message}`));
    this.firstInput = undefined;
  }

  private async interruptChildren(): Promise<void> {
    if (this.job.status.state.kind !== 'childrenRunning') return;
    const children = await this.processes();
    await this.shell.terminal.signal(children, 'SIGINT');
    // What a script puts in the background ignores SIGINT, so it is asked to end in the other way.
    const deaf = children.filter(({ ignoresInterrupt }) => ignoresInterrupt !== false);
    await this.shell.terminal.signal(deaf, 'SIGTERM');
    // One that suspended itself hears nothing until it runs again.
    await this.shell.terminal.signal(children, 'SIGCONT');
  }

  private async lookForPorts(): Promise<void> {
    try {
      const processes = await this.lookForSuspended();
      // The last figures stand if these cannot be had, and the ports are still worth listing.
      await this.measure(processes).catch(() => undefined);
      const ports = await this.shell.terminal.listeningPorts(processes);
      this.lastPortFailure = undefined;
      if (this.job.live) this.job.observe({ ports });
    } catch (error) {
      // A sandbox passes on only the text of a failure inside it.
      const reason = error instanceof ListingFailure ? error.reason : messageOf(error);
      this.lastPortFailure = `ports could not be listed (${reason})`;
      throw error;
    }
  }
}
