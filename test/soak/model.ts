// What a caller may be told. Every job prints `NAME-1.`, `NAME-2.` and so on, so a few numbers describe its output.
import assert from 'node:assert/strict';
import type { parseResult } from '../support/cases';

export type Result = ReturnType<typeof parseResult>;

export interface Job {
  name: string;
  number?: number;
  /** The statuses that it may have while it is live, and those that it may end with. */
  liveAs: string[];
  endsAs: string[];
  /** How it ends if it is left alone. */
  ownEnd?: string;
  /** How the caller has been told that it ended. */
  ended?: string;
  /** The lines that it prints, and those that the caller has had. */
  lines: number;
  seen: number;
  /** Where the shell's notice stands in its transcript, which puts each later line one further on. */
  noticeLine?: number;
  /** A call on it was cut off: it may not have started or been typed into, and an answer may have gone astray. */
  inDoubt: boolean;
  /** The next result must bring the news of its end. */
  newsIsDue: boolean;
}

export interface Model {
  /** Null where a call that was cut off may have changed it. */
  variables: (string | null)[];
  /** By name. Those that ended stay until they are cleared away. */
  jobs: Map<string, Job>;
  newsHeard: Set<string>;
}

export const lineOf = ({ name }: Pick<Job, 'name'>, number: number | string) => `${name}-${number}.`;

/** Without the times, and without `ready`, which describes the wait and not the job. */
export function statusOf({ state, details }: Pick<Result, 'state' | 'details'>): string {
  const words = [state, ...details].filter((word) => !/^(ready$|quiet |\d[\d.]*[smh]\b)/.test(word));
  return words.join(', ') || 'running';
}

export function checkStatus(job: Job, status: string): void {
  const allowed = job.ended ? [job.ended] : [...job.liveAs, ...job.endsAs];
  assert(allowed.includes(status), `Wrong status: ${job.name} is "${status}", not "${allowed.join('" or "')}"`);
}

/** The caller is told of this status. */
export function tellStatus(job: Job, status: string): void {
  checkStatus(job, status);
  if (!job.endsAs.includes(status)) return;
  job.ended = status;
  job.newsIsDue = false;
}

export function checkNews(model: Model, { notes }: Result): void {
  for (const note of notes) {
    const [, number, status, name] = /^job (\d+) ended meanwhile: (?:(.*?), (j\d+): )?/.exec(note) ?? [];
    if (!number) continue;
    assert(!model.newsHeard.has(`${number} ${status}`), `Doubled news: ${note}`);
    model.newsHeard.add(`${number} ${status}`);
    if (!name) continue;
    const job = model.jobs.get(name);
    assert(job, `News of another caller's job: ${note}`);
    assert(!job.ended, `News of an end that was known: ${note}`);
    tellStatus(job, status);
  }
}

/** Bash prints this when TERM comes as it starts a program, so that it sees a child die before it goes itself. */
const isNotice = (job: Job, line: string) =>
  /^(stopped|timed out)/.test(job.ended ?? '') && /^(\[1\]\+ +)?Terminated( +sleep .*)?$/.test(line);

/** Checks output that should follow line `after`, and gives the last whole line in it. */
export function checkLines(job: Job, output: string, after: number): number {
  if (output === '(no output)') return after;
  // The terminal echoes ctrl+c.
  const lines = output.replace(/\^C$/, '').split('\n');
  let last = after;
  for (const [index, line] of lines.entries()) {
    const omitted = /^\[lines? ([\d,]+)(?: to ([\d,]+))? omitted\]$/.exec(line);
    const next = lineOf(job, last + 1);
    if (omitted) {
      const [from, to] = [omitted[1], omitted[2] ?? omitted[1]].map((text) => Number(text.replaceAll(',', '')));
      const { noticeLine = Infinity } = job;
      assert(from - Number(from > noticeLine) === last + 1, `Lost or doubled lines: ${line} where ${next} was due`);
      last = to - Number(to >= noticeLine);
    } else if (line === next) last++;
    else if (isNotice(job, line)) assert.equal((job.noticeLine ??= last + 1), last + 1, `A second notice: ${line}`);
    // An unfinished line comes again once it is whole.
    else assert(index === lines.length - 1 && next.startsWith(line), `Lost or doubled lines: ${line} for ${next}`);
  }
  assert(last <= job.lines, `${job.name} has ${job.lines} lines, not ${last}`);
  return last;
}

/** For a result that brings unseen output. */
export function checkProgress(job: Job, result: Result): void {
  job.number ??= result.job;
  assert(result.job === undefined || result.job === job.number, `${job.name} was job ${job.number}`);
  tellStatus(job, statusOf(result));
  // An answer that went astray took its lines with it, so the next may start later, though never earlier.
  const resumesAfter = job.inDoubt ? Number(/^j\d+-(\d+)\./.exec(result.output)?.[1] ?? 0) - 1 : 0;
  job.seen = checkLines(job, result.output, Math.max(job.seen, resumesAfter));
  const printedAll = /^(ready|exit|waiting)/.test(result.state);
  if (printedAll && !job.inDoubt) assert(job.seen === job.lines, `Lost lines: ${job.seen} of ${job.lines} came`);
}

export function noteEngineKilled(model: Model): void {
  model.variables.fill('');
  for (const job of model.jobs.values()) {
    job.liveAs = [];
    job.endsAs.push('lost, the engine died');
    // The next engine gives a transcript from the top.
    job.seen = 0;
  }
}
