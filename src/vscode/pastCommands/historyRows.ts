// The History view's row for each command.
import type { ChangeSummary } from '../../api/changes';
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

/** `list` tells the ids apart where one entry has several rows. */
export function entryRows(entries: HistoryEntry[], now: number, changes: ChangeSource, list = 'entry'): Row[] {
  // A question starts with its caller's name, which the row has already.
  const titleFor = ({ command, caller, outcome }: HistoryEntry): string =>
    titleOf({ command: outcome.kind === 'asked' ? command.replace(caller.label, '') : command }, TEXT_CHARS);
  const titles = entries.map(titleFor);
  const labelFor = labelsFor(titles);
  return entries.map((entry, index): Row => {
    const { id, job, caller, description, passedIn } = entry;
    const title = titles[index]!;
    const label = labelFor(title);
    const time = shortTime(entry.startedAt, now);
    const change = changes.ofJob(job);
    const news = [...(passedIn === undefined ? [] : [MENDED.fact]), ...(change ? [changesFact(change)] : [])];
    const [agent = '', ...purpose] = [caller.label, description].flatMap((text) =>
      text ? visible(oneLine(text, TEXT_CHARS)) : [],
    );
    // The icon says most of the outcome, and nothing else names the agent, so that comes first.
    const facts = [shortName(caller), ...news, outcomeOf(entry), time, ...purpose];
    const row: Row = {
      id: `${list}:${id}`,
      label,
      description: [...facts, ...(label === title ? [] : [title])].join(' · '),
      spoken: [title, outcomeOf(entry), ...news, time, agent, ...purpose].join(', '),
      icon: iconOf(entry),
      traits: 'pastCommand',
      job,
      entry,
    };
    return withChanges(row, change, changes);
  });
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
