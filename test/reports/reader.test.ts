// A running job's output is viewed at each of its caller's calls, so a view must cost little and still be exact.
import { expect, test } from 'vitest';
import { ReportReader } from '../../src/reports/reader';
import { reportOf } from '../../src/reports/report';
import { RUNS, outputOf, readerOf } from '../support/reports';

/** A reader that is given a growing output as a transcript gives it: the newest lines only as a tail. */
function follower(tailLines: number, reader = new ReportReader()) {
  let added = 0;
  return (lines: string[], which: 'whole' | 'recent' = 'whole') => {
    for (; added < lines.length - tailLines; added++) reader.add(added + 1, lines[added]!);
    return reader.view(which, lines.slice(added));
  };
}

test('a view reads only the lines that are new since the last', () => {
  const judged = new Set<number>();
  const reader = new ReportReader();
  reader.startRecent((line) => Boolean(judged.add(line)));
  const view = follower(500, reader);
  const log = Array.from({ length: 1800 }, (_, index) => `GET /items/${index} 200 1 ms`);
  view(log, 'recent');

  judged.clear();
  const { failures } = reportOf(view([...log, 'Error: no database'], 'recent'));
  expect(failures).toMatchObject([{ message: 'Error: no database', transcriptLine: 1801 }]);
  expect(judged.size).toBeLessThan(10);
});

test.each(RUNS)('views on the way through $name, in the middle of a line, do not change the last', ({ name }) => {
  const output = outputOf(name);
  const view = follower(40);
  const step = Math.ceil(output.length / 60);
  for (let end = step; end < output.length; end += step) view(output.slice(0, end).split('\n'));
  expect(view(output.split('\n')).round).toEqual(readerOf(output).view('whole').round);
});

test('a line of the tail that has been redrawn is read again', () => {
  const view = follower(500);
  const rest = Array.from({ length: 50 }, (_, index) => `unit ${index} is waiting`);
  const messagesUnder = (first: string) => reportOf(view([first, ...rest])).failures.map(({ message }) => message);
  expect(['connecting', 'Error: no database', 'connected'].map(messagesUnder)).toEqual([
    [],
    ['Error: no database'],
    [],
  ]);
});
