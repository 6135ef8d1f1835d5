// `--against COMMIT`: each row on that commit's build and on this checkout's, in turns, so that both meet the same machine.
import { cpSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { measure, needsEditor, rowsIn } from './measure.mjs';

/** The most that a figure may cost, as a multiple of the commit's. */
const TOLERANCE = 1.1;

/** The commit's sources, with this checkout's dependencies and benchmark, so that only the product differs. */
async function unpack(root, commit) {
  const folder = mkdtempSync(path.join(tmpdir(), 'agent-exec-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  await execa({ cwd: root })`git archive ${commit}`.pipe`tar -x -C ${folder}`;
  const ownRows = rowsIn(folder);
  symlinkSync(path.join(root, 'node_modules'), path.join(folder, 'node_modules'));
  cpSync(path.join(root, 'scripts/bench'), path.join(folder, 'scripts/bench'), { recursive: true });
  return { folder, ownRows };
}

/** Each checkout's results, one for each round. They take turns at going first. */
async function inTurns(roots, file, rounds, env) {
  const results = roots.map(() => []);
  for (let round = 0; round < rounds; round++) {
    const sides = round % 2 === 0 ? [0, 1] : [1, 0];
    const runs = sides.map(async (side) => results[side].push(await measure(roots[side], file, env)));
    // A failure waits for the other side, which would otherwise run into the next row.
    await Promise.allSettled(runs);
    await Promise.all(runs);
  }
  return results;
}

/** A round's two figures met the same machine, so they are compared with each other. The middle round counts. */
function linesOf(row, results) {
  return results[1][0].map(({ work, unit, moreIsBetter }, index) => {
    const rounds = results[0].map((_, round) => {
      const [before, now] = results.map((side) => side[round][index].work.value);
      return { before, now, cost: moreIsBetter ? before / now : now / before };
    });
    const { before, now, cost } = rounds.toSorted((one, other) => one.cost - other.cost)[rounds.length >> 1];
    const each = rounds.map((round) => round.cost.toFixed(2)).join(' ');
    const figure = (value) => `${Number(value.toPrecision(3))} ${unit}`;
    const cells = [row, work.name, figure(before), figure(now), each, cost.toFixed(2)];
    return { cells, met: cost <= TOLERANCE };
  });
}

export async function compareWithCommit(root, commit, rows, rounds) {
  const { folder, ownRows } = await unpack(root, commit);
  const shared = [...rows].filter(([row]) => ownRows.has(row));
  const newer = [...rows.keys()].filter((row) => !ownRows.has(row));
  if (newer.length > 0) console.error(`Left out, since ${commit} has no such row: ${newer.join(', ')}`);
  if (shared.some(([, file]) => needsEditor(file))) await execa('npm', ['run', 'package'], { cwd: folder });

  // Loaded ahead, so that the sides queue in the order in which they are started.
  await Promise.all([folder, root].map((each) => import(path.join(each, 'scripts/bundle.mjs'))));
  const lines = [];
  for (const [row, file] of shared) {
    console.error(`Measuring ${row}...`);
    try {
      lines.push(...linesOf(row, await inTurns([folder, root], file, rounds, { BENCH_AGAINST: commit })));
    } catch (error) {
      // The other rows' figures took minutes, and are still worth showing.
      console.error(error.shortMessage ?? error.message);
      lines.push({ cells: [row, 'failed; see above', '', '', '', ''], met: false });
    }
  }
  return { heading: ['row', 'work', commit, 'now', 'each round', `cost (${TOLERANCE} or less)`], lines };
}
