// npm run bench [-- row ...]. A row is a file in rows/ that exports `measure`; see comparison.ts.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { execaNode } from 'execa';
import { bundle } from '../bundle.mjs';

const rowsFolder = path.join(import.meta.dirname, 'rows');
const known = readdirSync(rowsFolder).map((file) => path.basename(file, '.ts'));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : known;

/** In a process of its own, so that no row inherits another's heap or compiled code. */
async function measure(row) {
  const scratch = mkdtempSync(path.join(tmpdir(), 'agent-exec-bench-'));
  try {
    const outfile = path.join(scratch, 'row.cjs');
    const contents = `import { measure } from './${row}';
      measure().then((comparisons) => process.send(comparisons, () => process.disconnect()));`;
    await bundle({ stdin: { contents, resolveDir: rowsFolder }, outfile });
    return (await execaNode(outfile, { stdio: 'inherit' })).ipcOutput[0];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function cellsOf(row, { work, reference, unit, goal, met }) {
  const figure = ({ name, value }) => `${name}: ${Number(value.toPrecision(3))} ${unit}`;
  return [row, figure(work), figure(reference), (work.value / reference.value).toFixed(2), goal, met ? 'yes' : 'NO'];
}

const unknown = chosen.filter((row) => !known.includes(row));
if (unknown.length > 0) {
  console.error(`No row is named ${unknown.join(' or ')}. The rows are ${known.join(', ')}.`);
  process.exit(2);
}

const table = [['row', 'work', 'reference', 'ratio', 'goal', 'met']];
for (const row of chosen) {
  console.error(`Measuring ${row}...`);
  for (const comparison of await measure(row)) {
    table.push(cellsOf(row, comparison));
    if (!comparison.met) process.exitCode = 1;
  }
}

const widths = table[0].map((_, column) => Math.max(...table.map((cells) => cells[column].length)));
console.log(`\nNode ${process.version}, ${process.platform} ${process.arch}, ${cpus().length} x ${cpus()[0]?.model}\n`);
for (const cells of table)
  console.log(
    cells
      .map((cell, column) => cell.padEnd(widths[column]))
      .join('  ')
      .trimEnd(),
  );
