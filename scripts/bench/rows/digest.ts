// What results show of the logs in test/fixtures/reports, each printed with its exit code, and what digesting costs others.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { renderResult } from '../../../src/tools/render';
import { type Comparison, median, timed } from '../comparison';
import { type Bench, call, withEngine } from '../engine';
import { passTurn } from '../turns';

/** run.mjs builds each row in a folder of its own in node_modules/.cache. */
const FIXTURES = path.resolve(__dirname, '../../../test/fixtures/reports');
const AVERAGE_CHARS = 2000;

/** The first and the last half of a result's room. */
function headAndTail(text: string): string {
  const half = call.maxChars / 2;
  return text.length <= call.maxChars ? text : text.slice(0, half) + text.slice(-half);
}

/** The longest that another caller's `echo` takes while 24,000 lines are printed and digested. */
async function longestWait({ engine, exec }: Bench, line: string): Promise<number> {
  let done = false;
  const command = `seq -f '${line}' 24000; (exit 1)`;
  void engine.exec({ ...call, caller: { id: 'loud', label: 'Loud' }, command }).finally(() => (done = true));
  let longest = 0;
  while (!done) longest = Math.max(longest, await timed(() => exec('echo')));
  return longest;
}

async function stall(bench: Bench): Promise<Comparison> {
  const [failing, plain]: number[][] = [[], []];
  for (let round = 0; round < 7; round++) {
    await passTurn();
    failing.push(await longestWait(bench, 'not ok %g - saves the cart'));
    plain.push(await longestWait(bench, 'compiled unit %g of the cart'));
  }
  return {
    work: { name: "another caller's longest wait, beside 24,000 failures", value: median(failing) },
    reference: { name: 'beside plain lines', value: median(plain) },
    unit: 'ms',
    goal: '2 times or less',
    met: median(failing) <= 2 * median(plain),
  };
}

export function measure(): Promise<Comparison[]> {
  return withEngine(async (bench) => {
    const { engine } = bench;
    const runs: { name: string; exit: number; needs: string[] }[] = JSON.parse(
      readFileSync(path.join(FIXTURES, 'index.json'), 'utf8'),
    );
    const [digests, clips] = [0, 1].map(() => ({ shown: 0, chars: 0 }));
    let [needs, reports] = [0, 0];
    for (const run of runs) {
      const file = path.join(FIXTURES, `${run.name}.log`);
      const whole = readFileSync(file, 'utf8');
      const result = renderResult(await engine.exec({ ...call, command: `cat '${file}'; (exit ${run.exit})` }));
      // A diff is meant to fill its budget.
      const counts = whole.length > call.maxChars && !run.name.includes('diff');
      for (const [side, text] of [
        [digests, result],
        [clips, headAndTail(whole)],
      ] as const) {
        const squeezed = text.replace(/ +/g, ' ');
        side.shown += run.needs.filter((need) => squeezed.includes(need.replace(/ +/g, ' '))).length;
        if (counts) side.chars += text.length;
      }
      needs += run.needs.length;
      if (counts) reports++;
    }
    return [
      {
        work: { name: `needs shown, of ${needs} in ${runs.length} runs`, value: digests.shown },
        reference: { name: 'by a head and a tail', value: clips.shown },
        unit: 'needs',
        moreIsBetter: true,
        goal: 'all',
        met: digests.shown === needs,
      },
      {
        work: { name: "a report's result, on average", value: digests.chars / reports },
        reference: { name: 'a head and a tail', value: clips.chars / reports },
        unit: 'chars',
        goal: `${AVERAGE_CHARS} or fewer`,
        met: digests.chars / reports <= AVERAGE_CHARS,
      },
      await stall(bench),
    ];
  });
}
