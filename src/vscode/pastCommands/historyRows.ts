// The History view's row for each command.
import type { ChangeDetails, ChangeSummary } from '../../api/changes';
import type { HistoryEntry } from '../../api/history';
import { oneLine } from '../../common/format';
import { type ChangeSource, withChanges } from '../changedFiles/changeRows';
import { changesFact } from '../changedFiles/changeText';
import { shortName, titleOf } from '../jobText';
import { visible } from '../safeText';
import { labelsFor } from '../view/labels';
import { type Icon, type Row, TEXT_CHARS } from '../view/row';
import { iconOfState, MENDED } from '../view/rows';
import { outcomeOf, shortTime } from './historyText';

export const REFUSED: Icon = ['shield', 'charts.yellow'];
export const UNANSWERED: Icon = ['question', 'charts.yellow'];

/** The last row, which leads to the history's tab. */
export const OLDER_ROW: Row = {
  id: 'older',
  label: 'Older commands...',
  description: '',
  spoken: 'Older commands',
  icon: ['history'],
  traits: 'older',
};

interface MadeRow {
  title: string;
  details: ChangeDetails | undefined;
  row: Row;
}

/** The rows of one list. Each new command brings the whole list again, so a row is kept while it would look the same. */
export class EntryRows {
  /** By all that the row shows of its own command. */
  private made = new Map<string, MadeRow>();

  /** `list` tells the ids apart where one entry has several rows. */
  constructor(
    private readonly changes: ChangeSource,
    private readonly list = 'entry',
  ) {}

  of(entries: HistoryEntry[], now: number): Row[] {
    const { changes, list, made: earlier } = this;
    const today = new Date(now).toDateString();
    const items = entries.map((entry) => {
      const change = changes.ofJob(entry.job);
      const key = JSON.stringify([entry, change, today]);
      const made = earlier.get(key);
      return { entry, change, key, made, title: made?.title ?? titleOfEntry(entry) };
    });
    const labelFor = labelsFor(items.map(({ title }) => title));
    this.made = new Map();
    return items.map(({ entry, change, key, made, title }) => {
      const label = labelFor(title);
      const details = change && changes.detailsOf(change.id);
      const row =
        made?.row.label === label && made.details === details
          ? made.row
          : withChanges(entryRow(entry, { list, title, label }, now, change), change, changes);
      this.made.set(key, { title, details, row });
      return row;
    });
  }
}

/** A question starts with its caller's name, which the row has already. */
function titleOfEntry({ command, caller, outcome }: HistoryEntry): string {
  return titleOf({ command: outcome.kind === 'asked' ? command.replace(caller.label, '') : command }, TEXT_CHARS);
}

function entryRow(
  entry: HistoryEntry,
  { list, title, label }: { list: string; title: string; label: string },
  now: number,
  change: ChangeSummary | undefined,
): Row {
  const { id, job, caller, description, passedIn } = entry;
  const time = shortTime(entry.startedAt, now);
  const news = [...(passedIn === undefined ? [] : [MENDED.fact]), ...(change ? [changesFact(change)] : [])];
  const [agent = '', ...purpose] = [caller.label, description].flatMap((text) =>
    text ? visible(oneLine(text, TEXT_CHARS)) : [],
  );
  // The icon says most of the outcome, and nothing else names the agent, so that comes first.
  const facts = [shortName(caller), ...news, outcomeOf(entry), time, ...purpose];
  return {
    id: `${list}:${id}`,
    label,
    description: [...facts, ...(label === title ? [] : [title])].join(' · '),
    spoken: [title, outcomeOf(entry), ...news, time, agent, ...purpose].join(', '),
    icon: iconOf(entry),
    traits: 'pastCommand',
    job,
    entry,
  };
}

/** The row of what changed while no command ran: the person's edits, or those of an agent's other tools. */
export function betweenRow(change: ChangeSummary, now: number, changes: ChangeSource): Row {
  const label = 'Between commands';
  const facts = [changesFact(change), shortTime(change.endedAt, now)];
  const row: Row = {
    ...{ id: `between:${change.id}`, label, description: facts.join(' · '), spoken: [label, ...facts].join(', ') },
    ...{ icon: ['edit', 'descriptionForeground'], traits: 'between' },
    tooltip: `Changed while no command ran, by you or by another tool: ${visible(change.text)}`,
  };
  return withChanges(row, change, changes);
}

function iconOf({ outcome, passedIn }: HistoryEntry): Icon {
  if (outcome.kind === 'refused') return REFUSED;
  if (outcome.kind === 'asked') return outcome.answer === undefined ? UNANSWERED : ['question'];
  return passedIn === undefined ? iconOfState(outcome) : MENDED.icon;
}
