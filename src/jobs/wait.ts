import { messageOf } from '../common/errors';
import { Emitter, when } from '../common/events';
import { oneLine } from '../common/format';
import { DisposableStore, onAbort, timer } from '../common/lifecycle';
import { Pattern } from '../transcript/read/pattern';
import type { Job } from './job';
import { type PortProbe, waitForPort } from './waitForPort';

export interface Wait {
  waitMs: number;
  until?: string;
  port?: PortProbe;
  idleMs?: number;
  /** End once the first output has settled. */
  settles?: boolean;
}

export interface Waited {
  ready: boolean;
  notes: string[];
}

/** The pause after which a server's first output counts as settled, and the longest wait for that. */
const SETTLED_MS = 500;
const MAX_SETTLE_MS = 2800;
/** For an interactive job of which the system cannot tell whether it waits for input. */
const DEFAULT_IDLE_MS = 300;
/** Even the shortest wait gets one look at what has already happened. */
const FIRST_LOOK_MS = 50;
const QUOTED_CHARS = 200;

/** Returns as soon as there is something to tell the caller. It changes nothing, so it can be cancelled at any time. */
export async function waitOn(job: Job, wait: Wait, signal?: AbortSignal): Promise<Waited> {
  const store = new DisposableStore();
  const progress = new Emitter();
  const notes: string[] = [];
  const hasGoal = wait.until !== undefined || wait.port !== undefined;
  const startedAt = Date.now();
  let unmetGoals = 0;
  let canBeReady = hasGoal;
  let over = false;
  const end = (): void => {
    over = true;
    progress.fire();
  };

  if (hasGoal && job.live) {
    const goals = new AbortController();
    store.add({ dispose: () => goals.abort() });
    const pursue = (goal: Promise<boolean>): void => {
      unmetGoals++;
      const failed = (error: unknown): void => void (notes.push(messageOf(error)), end());
      goal.then((met) => met && --unmetGoals === 0 && end(), failed);
    };
    if (wait.until !== undefined) pursue(matchLine(job, wait.until, notes, goals.signal));
    if (wait.port) {
      // Most likely the command is about to fail for want of its port.
      const onTaken = (note: string): void => void (notes.push(note), store.add(timer(MAX_SETTLE_MS, end)));
      pursue(waitForPort(job, wait.port, onTaken, goals.signal));
    }
  } else {
    canBeReady = false;
  }

  const settles = wait.settles && !hasGoal;
  const idleMs = (): number | undefined => {
    const guesses = job.spec.interactive && job.run?.controls?.input.unknown && !hasGoal;
    return wait.idleMs ?? (guesses ? DEFAULT_IDLE_MS : settles ? SETTLED_MS : undefined);
  };
  let idleTimer: NodeJS.Timeout | undefined;
  const watchIdle = (): void => {
    const limit = idleMs();
    if (limit === undefined || idleTimer || (job.lastOutputAt <= startedAt && !job.transcript.hasUnseen)) return;
    const left = Math.max(job.lastOutputAt, startedAt) + limit - Date.now();
    if (left <= 0) return end();
    idleTimer = setTimeout(() => ((idleTimer = undefined), watchIdle()), left);
  };
  store.add({ dispose: () => clearTimeout(idleTimer) });
  store.add(job.transcript.onChange(watchIdle));
  if (job.run) store.add(job.run.onInputChange(() => (watchIdle(), progress.fire())));
  watchIdle();

  const waitMs = settles ? Math.min(wait.waitMs, MAX_SETTLE_MS) : wait.waitMs;
  store.add(timer(hasGoal ? Math.max(waitMs, FIRST_LOOK_MS) : waitMs, end));
  store.add(onAbort(signal, end));
  job.run?.controls?.input.quicken();
  await when(() => over || hasNews(job, hasGoal), [progress.event, job.onChange]);
  store.dispose();
  return { ready: canBeReady && unmetGoals === 0 && job.live, notes: [...notes] };
}

function hasNews(job: Job, hasGoal: boolean): boolean {
  if (!job.live) return true;
  // With a goal, the children may be the very server that is being waited for.
  if (job.status.state.kind === 'childrenRunning') return !job.toldOfChildren && !hasGoal;
  const controls = job.run?.controls;
  const prompt = controls?.hasInputPending ? undefined : controls?.input.prompt;
  return prompt !== undefined && prompt.id !== job.toldOfPrompt && !(hasGoal && prompt.polls);
}

async function matchLine(job: Job, until: string, notes: string[], signal: AbortSignal): Promise<boolean> {
  const line = await Promise.race([job.transcript.match(until, signal), matchScreen(job, until, signal)]);
  if (line !== undefined) notes.push(`until matched: ${oneLine(line, QUOTED_CHARS)}`);
  return line !== undefined;
}

/** What a full-screen program draws is not in the transcript. */
async function matchScreen(job: Job, until: string, signal: AbortSignal): Promise<string | undefined> {
  const { transcript, run } = job;
  const pattern = new Pattern('until', until);
  try {
    for (let seen = -1; !signal.aborted;) {
      await when(() => transcript.fullScreen && transcript.revision !== seen, [transcript.onChange], signal);
      seen = transcript.revision;
      const text = (await run?.screen.text()) ?? '';
      const [hit] = await pattern.search(text, 0);
      if (hit) return text.slice(hit[1], hit[3]);
    }
    return undefined;
  } finally {
    pattern.dispose();
  }
}
