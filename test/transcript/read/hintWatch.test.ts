// Only new text is searched for a running job's errors, which must not let one slip between two looks.
import { expect, test } from 'vitest';
import { live, numbered, print } from '../../support/transcripts';

const requests = (count: number) => numbered(count, (number) => `GET /items/${number} 200 1 ms`);

/** What a caller is told after each piece of output. */
function toldAfter(...pieces: string[]) {
  const transcript = live();
  return pieces.map((piece) => {
    print(transcript, piece);
    const headline = transcript.newErrors()?.headline;
    transcript.markErrorsTold();
    return headline;
  });
}

test.for([0, 100, 5000, 40_000])('an error is told once, with %i lines before and after it', (count) => {
  const other = count > 0 ? requests(count) : '';
  const told = toldAfter(other, `${other}Error: no database\n${other}`, other, '');
  expect(told).toEqual([undefined, 'Error: no database', undefined, undefined]);
});

test('an error is told once its line is whole, however long that gets', () => {
  const told = toldAfter('Err', `or: no database${' '.repeat(20_000)}`, '\n');
  expect(told).toEqual([undefined, undefined, expect.stringMatching(/^Error: no database /)]);
});

test('an error that is drawn over a line already searched is told', () => {
  const told = toldAfter(`connecting to the database\n${requests(2)}`, '\x1b[3A\x1b[2KError: no database\x1b[3B\r');
  expect(told).toEqual([undefined, 'Error: no database']);
});

test('a failure that shows itself only after its hint is told', () => {
  const [, told] = toldAfter('  1 failing\n\n', '  1) cart adds tax:\n     expected 250 to equal 750\n\n');
  expect(told).toContain('cart adds tax');
});

test('a failure that shows itself only after its hint is told, though earlier looks found nothing', () => {
  const failure = '  1) cart adds tax:\n     expected 250 to equal 750\n\n';
  const told = toldAfter(requests(3), requests(3), '  1 failing\n\n', '\n', failure);
  expect(told.at(-1)).toContain('cart adds tax');
});
