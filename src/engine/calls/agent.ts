// What each of the six tools does in the engine.
import { CLIENT_GONE } from '../../api/engine';
import type { ExecRequest, InputRequest, ReadRequest, StopRequest, WaitOptions, WaitRequest } from '../../api/requests';
import type { JobResult, ListResult } from '../../api/results';
import { Refusal } from '../../common/errors';
import { describeState } from '../../common/jobState';
import type { Job } from '../../jobs/job';
import { type Waited, waitOn } from '../../jobs/wait/wait';
import { portProbe } from '../../jobs/wait/waitForPort';
import { admitInput } from '../approval/denyRules';
import { refuseMasks, secretsFor } from '../approval/secrets';
import { hintNotes } from '../results/hints';
import { deadlineNote, noteCharsFor } from '../results/hostLimits';
import { admitInputOutside } from '../edge/outside';
import { commandNotes, otherJobsNotes, promptNotes, quietNotes } from '../results/notes';
import { buildResult, type ResultOptions, showScreen, statusOf } from '../results/result';
import { sandboxNotes } from '../results/sandboxNotes';
import { summaryOf } from '../results/summary';
import { type AgentCall, configurationOf } from './call';
import { startJob } from './start';
import { leavesLineOpen, LINE_LEFT_OPEN, typeInto } from './typeInto';

const LIST_NOTE_CHARS = 2000;

export async function exec(call: AgentCall, request: ExecRequest): Promise<JobResult> {
  const job = await startJob(call, request);
  try {
    return await firstResult(call, job, request);
  } finally {
    // A call that failed gave no result. Its job is kept for the caller to find, and no view goes on waiting for it.
    if (job.status.inCall) job.update({ inCall: false, persisted: true });
  }
}

async function firstResult(call: AgentCall, job: Job, request: ExecRequest): Promise<JobResult> {
  const { workspace, session, signal } = call;
  const waited = await waitForJob(call, job, request, request.background);
  if (signal?.aborted) {
    job.update({ inCall: false, persisted: true });
    if (signal.reason !== CLIENT_GONE) await end(job, 'cancelled');
    else session.told.noteCallLost(job);
    return statusOf(job);
  }
  const notes = [...waited.notes, ...promptNotes(job), ...commandNotes(request.command)];
  notes.push(...sandboxNotes(job, session.told.of(job)), ...hintNotes(job, session.told.of(job)));
  if (request.background) {
    const others = workspace.registry.liveOf(session.caller.id).filter((other) => other !== job && other.outlivesCall);
    notes.push(...otherJobsNotes(others));
  }
  const outlivesCall = job.live;
  const reporting = buildResult(job, session, workspace.registry, {
    ...request,
    host: call.host,
    ready: waited.ready,
    notes,
  });
  if (outlivesCall) job.update({ inCall: false, persisted: true });
  const { clipped, ...result } = await reporting;
  job.update({ inCall: false, endedInCall: !outlivesCall });
  return { ...result, showsNumber: outlivesCall || clipped };
}

export async function wait(call: AgentCall, request: WaitRequest): Promise<JobResult> {
  const job = find(call, request);
  const waited = await waitForJob(call, job, request);
  const advice = call.signal?.aborted || waited.ready ? [] : await quietNotes(job, call.session.told.of(job));
  return conclude(call, job, request, { ...waited, notes: [...waited.notes, ...advice] });
}

export async function input(call: AgentCall, request: InputRequest): Promise<JobResult> {
  const job = find(call, request);
  const { text = '', keys = [] } = request;
  refuseMasks({ text }, await secretsFor(call));
  const controls = await job.run?.started();
  await admitInputOutside(call, job, request);
  if (text || keys.some((key) => key !== 'ctrl+c')) {
    await controls?.input.refresh();
    refuseInput(job, text);
  }
  await admitInput(job, request, configurationOf(call).settings);
  const deadline = Date.now() + request.waitMs;
  const outputAt = job.raw?.end ?? 0;
  const waited = await job.watchDuring(async () => {
    const notes = await typeInto(job, request, call.signal);
    const rest = await waitForJob(call, job, { ...request, waitMs: Math.max(0, deadline - Date.now()) });
    return { ...rest, notes: [...notes, ...rest.notes] };
  });
  if (leavesLineOpen(job, request, outputAt)) waited.notes.push(LINE_LEFT_OPEN);
  return conclude(call, job, request, waited);
}

export async function read(call: AgentCall, request: ReadRequest): Promise<JobResult> {
  const job = find(call, request);
  const { transcript, run } = job;
  const selects = (request.grep ?? request.fromLine ?? request.lines ?? request.offset) !== undefined;
  const screen = !selects && transcript.fullScreen ? await run?.screen.text() : undefined;
  return resultFor(call, job, {
    maxChars: request.maxChars,
    signal: call.signal,
    excerpt: async (budget) =>
      screen === undefined
        ? transcript.read(request, budget, job.documentUri, call.signal)
        : showScreen(screen, budget),
  });
}

export async function stop(call: AgentCall, request: StopRequest): Promise<JobResult> {
  const job = find(call, request);
  const notes = job.live ? [] : ['it had already ended'];
  await end(job, 'agent');
  return conclude(call, job, request, { ready: false, notes });
}

export async function list({ workspace: { registry }, session, host }: AgentCall): Promise<ListResult> {
  const own = (): Job[] =>
    registry.all().filter((job) => job.spec.caller.id === session.caller.id && (job.status.persisted || job.live));
  const controls = own().flatMap(({ run }) => run?.controls ?? []);
  const [listings] = await Promise.all([
    Promise.all(controls.map((each) => each.ports())),
    ...controls.map(({ input }) => input.refresh()),
  ]);
  const failure = listings.find((listing) => listing.failure)?.failure;
  const portNotes = failure === undefined ? [] : [`${failure}, so a job may listen on others than are shown`];
  const pending = session.told.pendingNotes(
    registry.awaitingReport(session.caller.id),
    Math.min(LIST_NOTE_CHARS, noteCharsFor(host)),
  );
  for (const item of pending) item.markTold();
  return { jobs: own().map(summaryOf), notes: [...pending.map(({ note }) => note), ...portNotes] };
}

function find({ workspace, session }: AgentCall, request: Pick<WaitRequest, 'job'>): Job {
  return workspace.registry.find(request.job, session.caller.id);
}

function waitForJob(call: AgentCall, job: Job, options: WaitOptions, settles = false): Promise<Waited> {
  const { workspace, session, signal, deadline = Infinity } = call;
  const port = options.port === undefined ? undefined : portProbe(job, options.port, () => workspace.registry.live());
  return job.watchDuring(async () => {
    // What was last seen of its input may be many seconds old.
    if (job.status.state.kind === 'waiting' || options.waitMs === 0) await job.run?.controls?.input.refresh();
    const waitMs = Math.min(options.waitMs, Math.max(0, Math.ceil(deadline - performance.now())));
    const waited = await waitOn(job, { ...options, waitMs, port, settles, known: session.told.of(job) }, signal);
    // Timers can fire a millisecond early.
    const cutShort = waitMs < options.waitMs && job.live && !waited.ready && performance.now() > deadline - 5;
    return cutShort ? { ...waited, notes: [deadlineNote(call.host), ...waited.notes] } : waited;
  });
}

function end(job: Job, by: 'agent' | 'cancelled'): Promise<void> {
  return job.watchDuring(() => {
    job.run?.stop({ kind: 'stopped', by });
    return job.ended();
  });
}

/** A cancelled call's result is thrown away, so it must not use up any output or pending note. */
async function conclude(
  call: AgentCall,
  job: Job,
  { maxChars }: { maxChars: number },
  waited: Waited,
): Promise<JobResult> {
  if (call.signal?.aborted) return statusOf(job);
  const told = call.session.told.of(job);
  const notes = [...waited.notes, ...promptNotes(job), ...sandboxNotes(job, told), ...hintNotes(job, told)];
  return resultFor(call, job, { maxChars, ready: waited.ready, notes });
}

function resultFor({ session, workspace, host }: AgentCall, job: Job, options: ResultOptions): Promise<JobResult> {
  return buildResult(job, session, workspace.registry, { ...options, host });
}

function refuseInput(job: Job, text: string): void {
  const { state } = job.status;
  const controls = job.run?.controls;
  if (!controls?.takesInput) {
    const ended = describeState(state).join(', ');
    throw new Refusal(
      `job: ${job.number} has ended (${ended}), so nothing was typed. exec_wait gives its last output.`,
    );
  }
  if (text && state.kind === 'waiting' && state.for === 'password') {
    throw new Refusal(
      `text is refused: job ${job.number} is waiting for a password, which only the person may type, in the terminal. ` +
        'Ask them to, then call exec_wait; or give up with keys: ["ctrl+c"].',
    );
  }
  if (!job.spec.interactive && state.kind !== 'waiting' && !controls.input.unknown) {
    throw new Refusal(
      `job: ${job.number} is not interactive and is not waiting for input, so nothing was typed. ` +
        'Start it with interactive: true to type into it. keys: ["ctrl+c"] works on any job.',
    );
  }
}
