import { expect, it } from 'vitest';
import { EntryRows } from '../../src/vscode/pastCommands/historyRows';

const NOON = new Date(2026, 2, 1, 12).getTime();
const DAY_MS = 24 * 60 * 60 * 1000;

const entry = (job, more = {}) => ({
  ...{ id: String(job), job, command: `make part${job}`, cwd: '/project', caller: { id: 'chat', label: 'Chat' } },
  ...{ startedAt: NOON, outcome: { kind: 'exited', code: 1 }, ...more },
});

function list() {
  const known = { change: undefined, details: undefined };
  const changes = { ofJob: (job) => (job === 1 ? known.change : undefined), detailsOf: () => known.details };
  return { known, changes, rows: new EntryRows(changes) };
}

it('keeps the row of a command that comes again unchanged, beside a new one', () => {
  const { rows } = list();
  const [first] = rows.of([entry(1)], NOON);
  const [added, kept] = rows.of([entry(2), entry(1)], NOON + 1000);
  expect(added.label).toBe('make part2');
  expect(kept).toBe(first);
});

it('draws a row anew when anything that it shows has changed', () => {
  const { rows, known, changes } = list();
  const long = (job, end) => entry(job, { command: `npm run test --workspace packages/${end}` });
  const mended = { ...long(1, 'server'), passedIn: 2 };
  let [entries, now] = [[{ ...long(1, 'server'), outcome: { kind: 'running' } }], NOON];
  const file = { path: 'a.md', file: '/project/a.md', kind: 'deleted', type: 'file' };
  const steps = {
    'its end': () => (entries = [long(1, 'server')]),
    'a later pass': () => (entries = [mended]),
    'a command that starts alike': () => (entries = [long(2, 'client'), mended]),
    'the next day': () => (now += DAY_MS),
    'a change': () => (known.change = { id: '1', job: 1, deleted: 1, changed: 0, added: 0, text: '1 deleted (a.md)' }),
    "the change's files": () => (known.details = { ...known.change, files: [file], git: [] }),
    'an undo': () => (known.change = { ...known.change, undone: true }),
  };
  const shown = (source) => ({ ...source.of(entries, now).at(-1), entry: undefined, change: undefined });
  for (const [name, step] of Object.entries(steps)) {
    const before = shown(rows);
    step();
    expect(shown(rows), name).not.toEqual(before);
    expect(shown(rows), name).toEqual(shown(new EntryRows(changes)));
  }
});
