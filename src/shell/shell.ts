import { randomUUID } from 'node:crypto';
import { messageOf } from '../common/errors';
import { Emitter, when } from '../common/events';
import { timer } from '../common/lifecycle';
import { quote } from '../common/quote';
import { FIXED_SIZE, type TerminalSize } from '../common/terminalSize';
import type { ProcessInfo } from '../process/system';
import { endProcesses } from '../process/endProcesses';
import type { Terminal } from '../sandbox/sandbox';
import type { Dialect, Request } from './dialect';
import editTodo from './editTodo.sh?raw';
import { interruptCommand, resumeForeground } from './interrupt';
import { type Marker, MarkerScanner } from './markers';
import { PIPELINES_FILE, type PipelineEnd, parsePipelineEnds } from './pipelines';
import type { ShellSetup } from './setup';
import { OutputEnd, SIGINT, signalThatEnded } from './signals';
import { type Changes, changesBetween, type Snapshot } from './state';

const EMPTY_STATE = { state: Buffer.alloc(0) };

export interface Ending {
  code: number;
  /** The name of the signal that is known to have ended the command. */
  signal?: string;
  /** The command may have started a process. If not, it cannot have left children. */
  forked: boolean;
  /** The pipelines that hid a failure, if there were any. */
  pipelines?: PipelineEnd[];
}

/** The command that was last handed over, and what the driver has said of it. */
interface CurrentCommand {
  token: string;
  text: Buffer;
  onOutput: (bytes: Buffer) => void;
  outputEnd: OutputEnd;
  /** The numbers of the signals that reached the shell itself. */
  signals: Set<number>;
  started: boolean;
  ending?: Ending;
  saved: boolean;
  pipelineHidFailure?: boolean;
  terminalIsReset: boolean;
}

/** Enough of what a shell printed outside any command to explain why it would not start. */
const STRAY_CHARS = 500;
/** Room for `stty` on a busy machine. The next command waits this long after one that left no way to type a line. */
const RESET_MS = 3000;
const CTRL_C = 0x03;

/** One shell process, and the hand-over of commands to its driver. */
export class Shell {
  private readonly progress = new Emitter();
  private command: CurrentCommand | undefined;
  private snapshot: Snapshot | undefined;
  private commands = 0;
  /** Something was done to the shell or its terminal that the next command must not inherit. */
  private altered = false;
  /** Resolves once the keys so far have begun to be typed. A ctrl+c takes a while, and later keys must follow it. */
  private typingOrder: Promise<unknown> = Promise.resolve();
  private exitCode: number | undefined;
  private hasEmptyState = false;
  private closing: Promise<ProcessInfo[]> | undefined;
  /** The end of what was printed outside any command. */
  strayOutput = '';
  pid: number | undefined;

  static async open({ sandbox, program, dialect, env }: ShellSetup): Promise<Shell> {
    const keeperToken = newToken();
    let privateFolder = '';
    const terminal = await sandbox.openTerminal((directory) => {
      privateFolder = directory;
      const launch = dialect.launch(program, keeperToken);
      return {
        ...launch,
        env: { GIT_SEQUENCE_EDITOR: `sh ${quote(`${directory}/edit-todo`)}`, ...env },
        files: { ...launch.files, 'edit-todo': editTodo },
        size: FIXED_SIZE,
      };
    });
    return new Shell(terminal, dialect, privateFolder, keeperToken);
  }

  private constructor(
    readonly terminal: Terminal,
    private readonly dialect: Dialect,
    /** The terminal's private folder, as the shell sees it. */
    readonly directory: string,
    keeperToken: string,
  ) {
    const scanner = new MarkerScanner(
      (token) => token === keeperToken || token === this.command?.token,
      (marker) => this.onMarker(marker),
      (bytes) => this.onOutput(bytes),
    );
    terminal.onData((chunk) => scanner.write(chunk));
    void terminal.exited.then((value) => {
      // The keeper never exits by itself, so a status above 128 is its own death by a signal, as from `kill -9 0`.
      this.command?.signals.add(value - 128);
      this.onMarker({ token: keeperToken, kind: 'gone', value });
    });
  }

  /** Whether the next command would find this shell as a new one with the same state would be. */
  get reusable(): boolean {
    return !this.altered && !this.gone && this.commands < this.dialect.maxCommands;
  }

  get gone(): boolean {
    return this.exitCode !== undefined || this.closed;
  }

  get closed(): boolean {
    return this.closing !== undefined;
  }

  /** False if the shell went without starting the command. Its output, and its children's, goes to `onOutput`. */
  async start(request: Request, onOutput: (bytes: Buffer) => void): Promise<boolean> {
    const command: CurrentCommand = {
      ...{ token: newToken(), text: request.command, onOutput, outputEnd: new OutputEnd(request.command.length) },
      ...{ signals: new Set(), started: false, saved: false, terminalIsReset: false },
    };
    this.command = command;
    this.commands++;
    try {
      await this.terminal.handOver({
        ...this.dialect.requestFiles(request, this.directory, command.token, this.snapshot),
        ...(!this.hasEmptyState && EMPTY_STATE),
      });
      this.hasEmptyState = false;
      await this.terminal.type(Buffer.from(`${command.token}\n`));
    } catch (error) {
      // The private folder may have been cleared away while the shell was idle, which a new shell mends.
      this.strayOutput = messageOf(error);
      this.exitCode ??= 1;
    }
    await this.until(() => command.started);
    return command.started;
  }

  async ended(): Promise<Ending> {
    const { command } = this;
    await this.until(() => command?.ending !== undefined);
    const ending = command?.ending ?? { code: this.exitCode ?? 1, forked: true };
    if (!command?.pipelineHidFailure) return ending;
    // They are only for a note, which a sandbox that has just died must not turn into a failure.
    const saved = await this.terminal.collect(PIPELINES_FILE).catch(() => undefined);
    return { ...ending, pipelines: parsePipelineEnds(saved) };
  }

  /** What the command that has ended changed. Undefined if the shell was killed before it could say, or could not write. */
  async changes(limitMs?: number): Promise<Changes | undefined> {
    const { command, snapshot: before } = this;
    await this.until(() => command?.saved === true, limitMs);
    const saved = await this.terminal.collect('state');
    if (saved && command?.saved) await this.clearFiles();
    const after = saved && command && this.dialect.parseSnapshot(saved, command.text, before);
    if (!after || !command?.saved || (before && before.resetFingerprint !== after.resetFingerprint))
      this.altered = true;
    this.snapshot = after;
    return after && (before ? changesBetween(before, after) : new Map());
  }

  /** Lets go of the last command, and undoes what its programs may have done to the terminal's modes and size. */
  async resetTerminal(): Promise<void> {
    const { command, dialect } = this;
    if (!command) return;
    command.started = false;
    if (!command.ending?.forked || command.terminalIsReset) return;
    const type = (text: string): Promise<void> =>
      this.terminal.type(Buffer.from(text)).catch(() => void (this.altered = true));
    // With `stty inlcr`, it is the carriage return that ends the line.
    await type(dialect.posix ? 'tidy\n\r' : 'tidy\n');
    if (!dialect.posix) return;
    // A token that was typed any sooner would be read under the command's modes.
    await this.until(() => command.terminalIsReset, RESET_MS);
    if (!command.terminalIsReset) this.altered = true;
    // A terminal that was raw has kept the carriage return, which must not start the next token's line.
    else await type('\n');
  }

  /** Speeds up a flood, where the terminal can. If this gives true, lines may end in a bare LF from now on. */
  stopAddingReturns(): boolean {
    const stopped = this.terminal.stopAddingReturns?.() ?? false;
    this.altered ||= stopped;
    return stopped;
  }

  /** Input that goes unread would reach the driver, so a shell that was typed into runs nothing more. */
  type(bytes: Buffer): Promise<void> {
    this.altered = true;
    // Where the processes cannot be listed or signalled, the key itself is still typed.
    const interrupted = this.typingOrder
      .then(() => bytes.includes(CTRL_C) && this.signalInterrupt(true))
      .catch(() => false);
    this.typingOrder = interrupted;
    return interrupted.then(async (done) => {
      await this.terminal.type(done ? Buffer.from(bytes.filter((byte) => byte !== CTRL_C)) : bytes);
      // A program may have suspended itself between the listing and the key.
      if (bytes.includes(CTRL_C) && this.dialect.posix) await resumeForeground(this.terminal).catch(() => undefined);
    });
  }

  /** Does all that ctrl+c should without the key, as for a terminal that is full. */
  async interrupt(): Promise<void> {
    await this.signalInterrupt(false);
  }

  resize(size: TerminalSize): void {
    this.altered = true;
    this.terminal.resize(size);
  }

  /** The processes that commands started, without the shell itself. */
  async children(): Promise<ProcessInfo[]> {
    return (await this.terminal.processes()).filter(({ pid }) => pid !== this.pid);
  }

  /** Ends the shell and all that it started, and gives the survivors. Their last output is still delivered. */
  close(graceMs = 0): Promise<ProcessInfo[]> {
    this.closing ??= (async () => {
      try {
        const survivors = await endProcesses(this.terminal, graceMs);
        await this.terminal.flush();
        return survivors;
      } finally {
        await this.terminal.close();
      }
    })();
    this.progress.fire();
    return this.closing;
  }

  /** Does ahead what the next command would wait for. If that fails, the next command does it. */
  private async clearFiles(): Promise<void> {
    if (!this.terminal.discard || this.dialect.name !== 'bash') return;
    this.terminal.discard(['request']);
    const [written] = await Promise.allSettled([this.terminal.handOver(EMPTY_STATE)]);
    this.hasEmptyState = written.status === 'fulfilled';
  }

  /** True if the key's own part has been done too. */
  private async signalInterrupt(keyFollows: boolean): Promise<boolean> {
    this.command?.signals.add(SIGINT);
    // PowerShell may hear of the key only after its program has ended, and this file makes it wait for that.
    if (!this.dialect.posix) await this.terminal.handOver({ interrupted: Buffer.alloc(0) });
    return (this.dialect.posix || !keyFollows) && interruptCommand(this.terminal, this.pid, keyFollows);
  }

  /** Resolves once `holds` is true, the shell has gone, or the time is up. */
  private async until(holds: () => boolean, limitMs?: number): Promise<void> {
    let late = false;
    // A timer, since a signal costs several times as much, and the command's result is waiting to go.
    const limit = limitMs === undefined ? undefined : timer(limitMs, () => ((late = true), this.progress.fire()));
    await when(() => holds() || this.gone || late, [this.progress.event]);
    limit?.dispose();
  }

  private onOutput(bytes: Buffer): void {
    const { command } = this;
    if (!command?.started) {
      // The terminal echoes the token.
      this.strayOutput = (this.strayOutput + bytes.toString()).replace(command?.token ?? '', '').slice(-STRAY_CHARS);
      return;
    }
    if (!command.ending) command.outputEnd.add(bytes);
    command.onOutput(bytes);
  }

  private onMarker({ kind, value }: Marker): void {
    const { command } = this;
    if (kind === 'gone') this.exitCode ??= value;
    if (command) {
      if (kind === 'start') [command.started, this.pid] = [true, value];
      else if (kind === 'signal') command.signals.add(value);
      else if (kind === 'saved') command.saved = true;
      else if (kind === 'piped') command.pipelineHidFailure = true;
      else if (kind === 'tidied') command.terminalIsReset = true;
      else if (!command.ending) {
        const signal = signalThatEnded(value, command.signals, command.outputEnd.take());
        command.ending = { code: value, forked: kind !== 'end', ...(signal && { signal }) };
      }
    }
    this.progress.fire();
  }
}

/** Digits, which no terminal mode can alter. A UUID comes from a pool, and costs a tenth of fresh random bytes. */
function newToken(): string {
  return BigInt(`0x${randomUUID().replaceAll('-', '').slice(0, 26)}`).toString();
}
