import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { messageOf } from '../../common/errors';
import { oneLine } from '../../common/format';
import { ListingFailure } from '../listingFailure';
import script from './table.ps1?raw';
import { CLOCK_SLACK_MS, parseTable, type Row } from './table';

/** Room for PowerShell to start on a busy machine. One that takes longer is replaced. */
const ANSWER_MS = 30_000;
/** After a failure, questions fail at once for this long, or a stop would wait for PowerShell at each of its looks. */
const RETRY_MS = 5000;
/** Enough of PowerShell's complaint to name the cause. */
const COMPLAINT_CHARS = 200;

/** The rows, or why there are none. */
type Answer = Row[] | string;

/** Node cannot list processes, and PowerShell is slow to start, so one PowerShell is kept until its input ends. */
export class TableReader {
  private child: ChildProcessByStdio<Writable, Readable, Readable> | undefined;
  private onAnswer: ((answer: Answer) => void) | undefined;
  private readonly queued = new Map<string, Promise<Answer>>();
  private last: Promise<unknown> = Promise.resolve();
  private failure: { cause: string; at: number } | undefined;

  constructor(private readonly powerShell: string) {}

  start(): void {
    if (this.child) return;
    const args = ['-NoLogo', '-NoProfile', '-NonInteractive', '-Command', script];
    // PowerShell 7's module path, if inherited, keeps 5.1 from loading its own modules.
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^PSModulePath$/i.test(name)));
    let child;
    try {
      child = this.child = spawn(this.powerShell, args, { env, windowsHide: true });
    } catch (error) {
      // Node throws some failures to start, such as a policy's refusal, and emits the others.
      return this.onAnswer?.(messageOf(error));
    }
    const lines: string[] = [];
    createInterface(child.stdout).on('line', (line) => {
      if (line !== 'end') return void lines.push(line);
      const rows = parseTable(lines.splice(0).join('\n'));
      this.onAnswer?.(rows.length > 0 ? rows : 'Windows gave an empty list');
    });
    let complaint = '';
    child.stderr.on('data', (bytes: Buffer) => (complaint ||= oneLine(bytes.toString(), COMPLAINT_CHARS)));
    child.on('error', (error) => (complaint ||= error.message));
    // A write fails only if PowerShell has gone, which `close` reports.
    child.stdin.on('error', () => undefined);
    child.once('close', (code) => {
      if (this.child !== child) return;
      this.child = undefined;
      this.onAnswer?.(complaint || `Windows PowerShell ended with exit ${code}`);
    });
    for (const handle of [child, ...([child.stdin, child.stdout, child.stderr] as Socket[])]) handle.unref();
  }

  /** Rejects with a `ListingFailure`. */
  read(shellPid = 0): Promise<Row[]> {
    return this.askInTurn(String(shellPid));
  }

  /** Puts a shell that is running now, and what it has started, in a job object that ends with the shell. */
  async enclose(shellPid: number): Promise<void> {
    await this.askInTurn(`${shellPid} ${Date.now() + CLOCK_SLACK_MS}`);
  }

  /** Equal questions that wait their turn share an answer. */
  private async askInTurn(question: string): Promise<Row[]> {
    let queued = this.queued.get(question);
    if (!queued) {
      this.last = queued = this.last.then(() => {
        this.queued.delete(question);
        return this.askUnlessFailing(question);
      });
      this.queued.set(question, queued);
    }
    const answer = await queued;
    if (typeof answer === 'string') throw new ListingFailure(answer);
    return answer;
  }

  private async askUnlessFailing(question: string): Promise<Answer> {
    const askedAt = performance.now();
    if (this.failure && askedAt - this.failure.at < RETRY_MS) return this.failure.cause;
    let answer = await this.ask(question);
    // A ctrl+c on the console that PowerShell is looking at ends it, so it gets a second try, unless it hung.
    if (typeof answer === 'string' && performance.now() - askedAt < ANSWER_MS) answer = await this.ask(question);
    if (typeof answer === 'string') this.failure = { cause: answer, at: performance.now() };
    return answer;
  }

  private ask(question: string): Promise<Answer> {
    return new Promise((resolve) => {
      const limit = setTimeout(() => {
        this.child?.kill();
        this.child = undefined;
        this.onAnswer?.(`Windows PowerShell gave no answer in ${ANSWER_MS / 1000} s`);
      }, ANSWER_MS);
      this.onAnswer = (answer) => {
        clearTimeout(limit);
        this.onAnswer = undefined;
        resolve(answer);
      };
      this.start();
      this.child?.stdin.write(`${question}\n`);
    });
  }
}
