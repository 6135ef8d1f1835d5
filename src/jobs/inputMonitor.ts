import { Emitter } from '../common/events';
import type { Disposable } from '../common/lifecycle';
import type { InputState } from '../process/system';
import type { Terminal } from '../sandbox/sandbox';
import type { Job } from './job';
import { clamp, Poller } from './poller';

export interface Prompt {
  /** Grows each time that the program asks anew. */
  id: number;
  for: 'input' | 'password';
  /** The program only polls for keys, as servers and watchers do while they work. */
  polls: boolean;
}

type Reading = Extract<InputState, { kind: 'reading' }>;

/** How long a program that watches its input among other things must be quiet to count as waiting. */
const QUIET_MOMENT_MS = 150;
/** How long keys get to wake their reader. Those of an unfinished line may never do so. */
const WAKE_MS = { line: 1000, keys: 50 };
/** More than this reaches the reader in several parts, between which it sleeps. */
const ONE_PART_BYTES = 1024;

/** Asks the system whether a job is waiting for input: often while a call waits on it, and seldom otherwise. */
export class InputMonitor implements Disposable {
  private readonly changed = new Emitter();
  private readonly poller = new Poller(
    () => this.look(),
    () => this.delayMs(),
  );
  private stirredAt = Date.now();
  private typed: { turn: string | undefined; wakeMs: number; inParts: boolean } | undefined;
  private typing = 0;
  private inputs = 0;
  private personIsTyping = false;
  private turn: string | undefined;
  /** How things stood at the last prompt. */
  private asked = { id: 0, inputs: -1, reader: '', revision: -1, lines: 0 };
  private modes = { turn: '', canonical: true, echo: true, assumed: false };
  private disposed = false;
  readonly onChange = this.changed.event;
  prompt: Prompt | undefined;
  /** The system cannot tell. */
  unknown = false;

  constructor(
    private readonly job: Job,
    private readonly terminal: Terminal,
  ) {
    this.poller.schedule();
  }

  /** Output came, or a call began to wait. */
  quicken(): void {
    this.poller.schedule();
  }

  refresh(): Promise<void> {
    return this.poller.now();
  }

  /** Runs `write`, and then holds the prompt answered until its reader has woken and gone back to sleep. */
  async answering(text: string, write: () => Promise<void>): Promise<void> {
    const wakeMs = /[\r\n\x03\x04]/.test(text) ? WAKE_MS.line : WAKE_MS.keys;
    this.typed = { turn: this.turn, wakeMs, inParts: text.length > ONE_PART_BYTES };
    this.personIsTyping = false;
    this.inputs++;
    this.typing++;
    this.show(undefined);
    try {
      await write();
    } finally {
      this.typing--;
      this.stirredAt = Date.now();
      this.poller.schedule();
    }
  }

  /** The person's keys short of Enter: their echo is no new prompt. */
  noteUnfinishedLine(): void {
    this.personIsTyping = true;
  }

  dispose(): void {
    this.disposed = true;
    this.poller.dispose();
    this.prompt = undefined;
  }

  private get quietMs(): number {
    return Date.now() - Math.max(this.stirredAt, this.job.lastOutputAt);
  }

  private delayMs(): number {
    if (this.job.waiters === 0) return clamp(this.quietMs, 250, 20_000);
    const soonest = this.job.spec.interactive || this.typed ? 1 : 20;
    // Quick just after typing, when an answer is likely, and slower under a long flood.
    return clamp(this.quietMs / 2, clamp((Date.now() - this.stirredAt) / 20, soonest, 50), 250);
  }

  private async look(): Promise<void> {
    const { inputs } = this;
    const state = await this.terminal.inputState();
    const reading = state.kind === 'reading' && this.hasSettled(state) ? state : undefined;
    // A program that may not be looked into, such as sudo, still shows a password prompt in the terminal's modes.
    const opaque = state.kind === 'unknown' && this.quietMs >= QUIET_MOMENT_MS && state.hidden === true;
    const secret = (reading !== undefined || opaque) && (await this.hidesTyping(reading));
    if (reading || secret) await this.terminal.flush();
    if (this.disposed || this.typing > 0 || inputs !== this.inputs) return;
    this.unknown = state.kind === 'unknown';
    if (state.kind === 'reading' && (reading || !this.typed)) this.turn = state.turn;
    if (!reading && !secret) return this.show(undefined);
    this.typed = undefined;
    const polls = !secret && reading?.how !== 'blocked';
    this.show({ id: this.promptId(readerOf(reading?.turn)), for: secret ? 'password' : 'input', polls });
  }

  private hasSettled({ how, turn }: Reading): boolean {
    const { typed } = this;
    if (typed?.turn === turn && Date.now() - this.stirredAt < typed.wakeMs) return false;
    if (how !== 'amongOthers' && !typed?.inParts) return true;
    return this.quietMs >= QUIET_MOMENT_MS || (this.personIsTyping && this.prompt !== undefined);
  }

  /** Reading the modes costs a process, so a line editor is at first assumed to be as it was at its last prompt. */
  private async hidesTyping(reading: Reading | undefined): Promise<boolean> {
    const turn = reading?.turn ?? `${this.job.transcript.revision}:${this.inputs}`;
    const known = this.modes;
    const sameEditor = reading?.how !== 'blocked' && !known.canonical && readerOf(known.turn) === readerOf(turn);
    if (known.turn !== turn && sameEditor) {
      this.modes = { ...known, turn, assumed: true };
    } else if (known.turn !== turn || (known.assumed && this.quietMs >= QUIET_MOMENT_MS)) {
      this.modes = { canonical: true, echo: true, ...(await this.terminal.modes()), turn, assumed: false };
      // The modes are of no use if the reader moved on while they were being read.
      const after = await this.terminal.inputState();
      if (reading?.how === 'blocked' && (after.kind !== 'reading' || after.turn !== turn)) throw new Error('moved on');
    }
    return this.modes.canonical && !this.modes.echo;
  }

  private promptId(reader: string): number {
    const { asked, inputs } = this;
    const { revision, lines } = this.job.transcript;
    const printed = revision !== asked.revision && !(this.personIsTyping && lines === asked.lines);
    const isNew = inputs !== asked.inputs || reader !== asked.reader || printed;
    this.asked = { id: asked.id + Number(isNew), inputs, reader, revision, lines };
    return this.asked.id;
  }

  private show(prompt: Prompt | undefined): void {
    if (this.disposed) return;
    this.prompt = prompt;
    this.job.update({ state: prompt ? { kind: 'waiting', for: prompt.for } : { kind: 'running' } });
    this.changed.fire();
  }
}

function readerOf(turn = ''): string {
  return turn.split(':')[0] ?? '';
}
