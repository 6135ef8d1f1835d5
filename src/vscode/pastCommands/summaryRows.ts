// The rows at the top of the History view, which sum up what is new since the person last looked.
import type { ChangeSummary } from '../../api/changes';
import { hasEntryFailed, type HistoryEntry, type HistoryPage } from '../../api/history';
import { formatCount, plural } from '../../common/format';
import { tasksOf } from '../../common/tasks';
import type { ChangeSource } from '../changedFiles/changeRows';
import { netChanges } from '../changedFiles/netChanges';
import type { Icon, Row } from '../view/row';
import { EntryRows, REFUSED, UNANSWERED } from './historyRows';
import { shortTime } from './historyText';

/** More than anyone works through under one line of the summary. The filters find the rest. */
const MAX_LISTED = 100;

/** Newest first. Each key is also the id of its row. */
type NewChanges = Record<'byCommands' | 'betweenCommands', ChangeSummary[]>;

interface News {
  page: Pick<HistoryPage, 'entries' | 'more'>;
  changed: NewChanges;
  /** The time of the last look, or 0 if there was none. */
  since: number;
}

/** A command and its undo cancel out, if both are new. */
export function changesSince(all: ChangeSummary[], since: number): NewChanges {
  const recent = all.filter(({ endedAt }) => endedAt > since);
  const undone = new Set(recent.filter((entry) => entry.undone).map(({ id }) => id));
  const standing = recent.filter(({ id, undoes }) => !undone.has(id) && !undoes?.every((one) => undone.has(one)));
  return {
    byCommands: standing.filter(({ job }) => job !== undefined),
    betweenCommands: standing.filter(({ job }) => job === undefined),
  };
}

/** No row if no command or question is new. */
export function summaryRows(
  { page: { entries, more }, changed, since }: News,
  now: number,
  changes: ChangeSource,
): Row[] {
  if (entries.length === 0) return [];
  const listRow = (id: string, own: HistoryEntry[], label: string, icon: Icon, description = ''): Row[] => {
    const children = new EntryRows(changes, id).of(own.slice(0, MAX_LISTED), now);
    return own.length === 0 ? [] : [{ ...rowOf(id, label, description, icon, 'list'), children }];
  };
  const filesRow = (id: keyof NewChanges, where: string): Row[] => {
    const files = netChanges(changed[id].flatMap((entry) => changes.detailsOf(entry.id) ?? []));
    const deleted = files.filter(({ kind }) => kind === 'deleted').length;
    const description = [where, deleted > 0 && `${formatCount(deleted)} deleted`].filter(Boolean).join(', ');
    const row = rowOf(id, `${plural(files.length, 'file')} changed`, description, ['diff-multiple'], 'newFiles');
    return files.length === 0 ? [] : [{ ...row, tooltip: 'Open them as one diff' }];
  };
  const failing = latestOfEach(entries.filter((entry) => hasEntryFailed(entry) && entry.passedIn === undefined));
  const refused = entries.filter(({ outcome }) => outcome.kind === 'refused');
  const asked = entries.filter(({ outcome }) => outcome.kind === 'asked');
  const open = asked.filter(({ outcome }) => outcome.kind === 'asked' && outcome.answer === undefined).length;
  const questions = plural(asked.length, 'question');
  const children = [
    ...listRow('failing', failing, `${formatCount(failing.length)} still failing`, ['error', 'charts.red']),
    ...listRow('refused', refused, `${formatCount(refused.length)} refused`, REFUSED),
    ...(open > 0
      ? listRow('questions', asked, questions, UNANSWERED, `${formatCount(open)} not answered`)
      : listRow('questions', asked, questions, ['question'])),
    ...filesRow('byCommands', ''),
    ...filesRow('betweenCommands', 'between commands'),
  ];
  const label = `${more ? 'Over ' : ''}${plural(entries.length - asked.length, 'new command')}`;
  const description = since > 0 ? `since ${shortTime(since, now)}` : '';
  return [{ ...rowOf('summary', label, description, ['bell-dot', 'charts.blue'], 'group summary'), children }];
}

function rowOf(id: string, label: string, description: string, icon: Icon, traits: string): Row {
  return { id, label, description, spoken: description ? `${label}, ${description}` : label, icon, traits };
}

/** An agent that tries the same work five times has one failure to mend. Takes entries newest first. */
function latestOfEach(entries: HistoryEntry[]): HistoryEntry[] {
  const seen = new Set<string>();
  return entries.filter((entry) => {
    const work = String(tasksOf(entry).map(({ key }) => key));
    return !seen.has(work) && seen.add(work);
  });
}
