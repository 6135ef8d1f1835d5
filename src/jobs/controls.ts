import { when } from '../common/events';
import { type Disposable, DisposableStore } from '../common/lifecycle';
import type { TerminalSize } from '../common/terminalSize';
import type { ProcessInfo } from '../process/system';
import type { Shell } from '../shell/shell';
import { InputMonitor } from './inputMonitor';
import type { Job } from './job';
import { clamp, Poller } from './poller';
import type { Screen } from './screen';
import { typeKeys, typeText } from './typing';

/** `stdin` is typed at the first prompt, since many programs discard what came before. This is for those that show none. */
const FIRST_PROMPT_MS = 2000;
const CTRL_C = '\x03';

/** What can be done to, and learnt of, a command that has started. */
export class Controls implements Disposable {
  private readonly subscriptions = new DisposableStore();
  private readonly portSurvey: Poller;
  private firstInput: Promise<void> | undefined;
  private reachesCommand = true;
  readonly input: InputMonitor;

  constructor(
    private readonly job: Job,
    private readonly shell: Shell,
    private readonly screen: Screen,
    onInputChange: () => void,
  ) {
    this.input = this.subscriptions.add(new InputMonitor(job, shell.terminal));
    // A server says something as it starts to listen, so output is the cue to look.
    const surveyDelay = (): number =>
      clamp(Date.now() - job.lastOutputAt, clamp((Date.now() - job.spec.startedAt) / 5, 500, 5000), 60_000);
    this.portSurvey = this.subscriptions.add(new Poller(() => this.lookForPorts(), surveyDelay));
    this.portSurvey.schedule();
    this.subscriptions.add(this.input.onChange(onInputChange));
    const { interactive, stdin } = job.spec;
    if (interactive && stdin) this.firstInput = this.typeFirst(stdin);
  }

  /** `stdin` is still to be typed, so a prompt is not yet the caller's to answer. */
  get hasInputPending(): boolean {
    return this.firstInput !== undefined;
  }

  /** False once the command has ended, when keys would reach the shell's driver. */
  get takesInput(): boolean {
    return this.reachesCommand;
  }

  noteOutput(): void {
    this.input.quicken();
    this.portSurvey.schedule();
  }

  async type(text: string, keys: string[]): Promise<void> {
    if (!keys.includes('ctrl+c')) await this.firstInput;
    if (!this.reachesCommand) return keys.includes('ctrl+c') ? this.interruptChildren() : undefined;
    await this.input.answering(keys.includes('enter') ? `${text}\r` : text, async () => {
      if (text) await typeText(this.shell, text);
      await typeKeys(this.shell, this.screen, keys);
    });
  }

  async typeForPerson(data: string): Promise<void> {
    if (!this.reachesCommand) return data.includes(CTRL_C) ? this.interruptChildren() : undefined;
    if (/[\r\n\x03\x04]/.test(data)) return this.input.answering(data, () => typeText(this.shell, data));
    this.input.noteUnfinishedLine();
    await typeText(this.shell, data);
  }

  answerQuery(reply: string): void {
    // A program that asks and never reads goes without.
    if (this.reachesCommand) this.shell.type(Buffer.from(reply)).catch(() => undefined);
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

  async ports(): Promise<number[]> {
    await this.portSurvey.now();
    return this.job.status.ports;
  }

  commandEnded(): void {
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
    const typing = this.reachesCommand ? input.answering(text, () => typeText(this.shell, text)) : undefined;
    await typing?.catch((error: Error) => this.job.endNotes.push(`stdin: ${error.message}`));
    this.firstInput = undefined;
  }

  private async interruptChildren(): Promise<void> {
    if (this.job.status.state.kind === 'childrenRunning')
      await this.shell.terminal.signal(await this.processes(), 'SIGINT');
  }

  private async lookForPorts(): Promise<void> {
    const ports = await this.shell.terminal.listeningPorts(await this.shell.terminal.processes());
    if (this.job.live) this.job.update({ ports });
  }
}
