import * as vscode from 'vscode';
import { messageOf } from '../../common/errors';
import { oneLine } from '../../common/format';
import { hasFailed } from '../../common/jobState';
import type { Disposable } from '../../common/lifecycle';
import type { Engine } from '../../api/engine';
import type { JobSummary } from '../../api/results';
import type { Connection } from '../connection';
import { failureSummary } from '../failures/failureText';
import { addressOf, stateOf, titleOf } from '../jobText';
import { visible } from '../safeText';
import { pause } from '../waiting';
import { ChannelText, RECENT_CHARS } from './channelText';

/** Writes are batched: live to the eye, and never more than the editor takes in with ease. */
const MIN_PAUSE_MS = 100;
const CHARS_PER_MS = 250;
/** While a job prints without a break, the pause grows to this. At each write the window reads the channel's file. */
const STREAM_PAUSE_MS = 400;

/** The editor keeps every write in a file, replaced text too. A flood reaches this in about seven minutes. */
const MAX_WRITTEN_CHARS = 100_000_000;

/** Room for a command, or any of the engine's messages, on one line. */
const LINE_CHARS = 300;

/** About what the panel shows at its usual height. */
const LINES_IN_VIEW = 10;

/** One job's output channel, which follows its transcript. */
export class JobChannel implements Disposable {
  private readonly channel: vscode.OutputChannel;
  private readonly lifetime = new AbortController();
  /** The channel has yet to follow the job, or gave up before the job's end. */
  private isIdle = true;

  constructor(
    private readonly connection: Connection,
    private readonly job: JobSummary,
  ) {
    this.channel = vscode.window.createOutputChannel(`Job ${job.number}: ${titleOf(job)}`);
  }

  show(): void {
    if (this.isIdle) void this.run(this.lifetime.signal);
    this.channel.show(true);
  }

  dispose(): void {
    this.lifetime.abort();
    this.channel.dispose();
  }

  private async run(signal: AbortSignal): Promise<void> {
    this.isIdle = false;
    const heading = `$ ${visible(oneLine(this.job.command, LINE_CHARS))}`;
    const contents = new ChannelText(heading, `[earlier output is in the transcript, ${addressOf(this.job)}]`);
    const remark = await this.follow(contents, signal).catch((error: unknown) => this.giveUp(messageOf(error)));
    if (!signal.aborted) this.channel.append(contents.closing(remark));
  }

  /** Resolves to the channel's last line. */
  private async follow(contents: ChannelText, signal: AbortSignal): Promise<string> {
    const job = this.job.number;
    let position: { offset: number; revision?: number } = { offset: 0 };
    let pauseMs = 0;
    for (let written = 0; written < MAX_WRITTEN_CHARS && !signal.aborted;) {
      const engine = await this.connection.engine();
      // Twice the recent text, so that a page from near the end reaches it although the job prints on.
      const maxBytes = 2 * RECENT_CHARS;
      const askedAt = performance.now();
      let page = await engine.watchText({ job, ...position, maxBytes }, signal);
      const offset = page.more ? (await engine.details({ job })).bytes - RECENT_CHARS : 0;
      if (offset > page.nextOffset) {
        contents.skip();
        page = await engine.watchText({ job, offset, maxBytes }, signal);
      }
      if (signal.aborted) break;
      position = { offset: page.nextOffset, revision: page.revision };
      const { kind, text } = contents.advance(page.text, page.tail);
      if (text !== '') this.channel[kind](text);
      written += text.length;
      if (page.ended && !page.more) return this.conclude(engine, contents);
      const grownMs = performance.now() - askedAt < MIN_PAUSE_MS ? Math.min(2 * pauseMs, STREAM_PAUSE_MS) : 0;
      pauseMs = Math.max(MIN_PAUSE_MS, text.length / CHARS_PER_MS, grownMs);
      await pause(pauseMs, signal);
    }
    return this.giveUp('It has printed more than a channel should hold.');
  }

  /** Repeats a failed job's failures at the end, unless they are in view there. Resolves to the channel's last line. */
  private async conclude(engine: Engine, contents: ChannelText): Promise<string> {
    const ended = await engine.details({ job: this.job.number });
    const { failures = [] } = hasFailed(ended.state) ? await engine.watchReport({ job: ended.number }) : {};
    const isOutOfView = failures.some(({ transcriptLine }) => transcriptLine <= ended.lines - LINES_IN_VIEW);
    if (isOutOfView && !this.lifetime.signal.aborted) {
      this.channel.append(contents.ownLines(failureSummary(failures, addressOf(ended))));
    }
    return stateOf(ended);
  }

  private giveUp(reason: string): string {
    this.isIdle = true;
    return `No longer following the job. ${oneLine(reason, LINE_CHARS)} Click the job to follow it again.`;
  }
}
