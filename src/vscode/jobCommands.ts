import * as vscode from 'vscode';
import { Refusal } from '../common/errors';
import { oneLine } from '../common/format';
import { describeState, isLive } from '../common/jobState';
import type { JobSummary } from '../engine/results';
import type { Connection } from './connection';
import { transcriptUri } from './documents/addresses';
import type { JobList } from './jobList';
import { plainLabel } from './safeText';
import type { Terminals } from './terminals/terminals';

/** About the width of a quick pick. */
const LABEL_CHARS = 80;

interface JobCommand {
  id: string;
  question: string;
  /** Which jobs to offer when none is given. */
  offers: 'all' | 'running';
  run(job: JobSummary): unknown;
}

/** The commands that take a job's number, and ask which job when given none. */
export function registerJobCommands(connection: Connection, jobs: JobList, terminals: Terminals): vscode.Disposable {
  const commands: JobCommand[] = [
    {
      id: 'agentExec.openTranscript',
      question: 'Open the transcript of which job?',
      offers: 'all',
      run: (job) => vscode.window.showTextDocument(transcriptUri(job), { preview: false }),
    },
    {
      id: 'agentExec.showTerminal',
      question: 'Show the terminal of which job?',
      offers: 'all',
      run: (job) => terminals.showJob(job),
    },
    {
      id: 'agentExec.stop',
      question: 'Stop which job?',
      offers: 'running',
      run: async (job) => (await connection.engine()).stopForPerson({ job: job.number }),
    },
  ];
  const register = (command: JobCommand): vscode.Disposable =>
    vscode.commands.registerCommand(command.id, async (argument?: unknown) => {
      const given = argument ?? (await pickJob(jobs, command));
      if (given === undefined) return;
      // From the engine, because the list may not have a job that has only just started.
      await command.run(await (await connection.engine()).details({ job: jobNumberOf(given) }));
    });
  return vscode.Disposable.from(...commands.map(register));
}

function jobNumberOf(argument: unknown): number {
  const number = typeof argument === 'string' ? Number(argument) : argument;
  if (typeof number === 'number' && Number.isSafeInteger(number) && number > 0) return number;
  throw new Refusal(`Expected a job's number, such as 3, but got ${oneLine(JSON.stringify(argument), LABEL_CHARS)}.`);
}

async function pickJob(jobs: JobList, { question, offers }: JobCommand): Promise<number | undefined> {
  await jobs.loaded();
  const items = jobs
    .all()
    .filter((job) => offers === 'all' || isLive(job.state))
    .map((job) => ({
      number: job.number,
      label: plainLabel(job.name ?? job.command, LABEL_CHARS),
      description: plainLabel(
        `job ${job.number} · ${describeState(job.state).join(', ')} · ${job.caller.label}`,
        LABEL_CHARS,
      ),
    }));
  if (items.length > 0) {
    return (await vscode.window.showQuickPick(items, { placeHolder: question, matchOnDescription: true }))?.number;
  }
  void vscode.window.showInformationMessage(offers === 'all' ? 'There are no jobs yet.' : 'No job is running.');
  return undefined;
}
