import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import script from './table.ps1?raw';
import { parseTable, type Row } from './table';

/** Room for PowerShell to start on a busy machine. One that takes longer is replaced. */
const ANSWER_MS = 15_000;

/** Node cannot list processes, and PowerShell is slow to start, so one is kept. It ends when its input does. */
export class TableReader {
  private child: ChildProcessByStdio<Writable, Readable, null> | undefined;
  private readonly waiting: ((table: Row[] | undefined) => void)[] = [];
  private readonly unanswered = new Map<number, Promise<Row[] | undefined>>();
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly powerShell: string) {}

  start(): void {
    if (this.child) return;
    const args = ['-NoLogo', '-NoProfile', '-NonInteractive', '-Command', script];
    // PowerShell 7's module path, if inherited, keeps 5.1 from loading its own modules.
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^PSModulePath$/i.test(name)));
    const child = spawn(this.powerShell, args, { env, stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true });
    this.child = child;
    const lines: string[] = [];
    createInterface(child.stdout).on('line', (line) => {
      if (line !== 'end') lines.push(line);
      else this.waiting.shift()?.(parseTable(lines.splice(0).join('\n')));
    });
    // Each failure is followed by `close`.
    for (const source of [child, child.stdin]) source.on('error', () => undefined);
    child.once('close', () => {
      this.child = undefined;
      this.waiting.shift()?.(undefined);
    });
    for (const handle of [child, child.stdin as Socket, child.stdout as Socket]) handle.unref();
  }

  /** Empty if the system will not tell. Questions about one console that wait their turn share an answer. */
  async read(consolePid = 0): Promise<Row[]> {
    let answer = this.unanswered.get(consolePid);
    if (!answer) {
      this.last = answer = this.last.then(async () => {
        this.unanswered.delete(consolePid);
        // A ctrl+c on the console that it is looking at ends it, so it gets a second try.
        return (await this.ask(consolePid)) ?? this.ask(consolePid);
      });
      this.unanswered.set(consolePid, answer);
    }
    return (await answer) ?? [];
  }

  private async ask(consolePid: number): Promise<Row[] | undefined> {
    const limit = setTimeout(() => this.child?.kill(), ANSWER_MS);
    try {
      this.start();
      this.child?.stdin.write(`${consolePid}\n`);
      return await new Promise((resolve) => this.waiting.push(resolve));
    } catch {
      return undefined;
    } finally {
      clearTimeout(limit);
    }
  }
}
