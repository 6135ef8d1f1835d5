// `cat` of a large file, timed to the call's result. The compression that follows is not timed.
import assert from 'node:assert/strict';
import { spawn } from 'node-pty';
import { FIXED_SIZE } from '../../../src/common/terminalSize';
import { type Comparison, NEEDS_REFERENCE, timed } from '../comparison';
import { call, withEngine } from '../engine';
import { assertRange, coloured, type Log, MB, plain, type Style, UNTIL_COMPRESSED, writeLog } from '../output';
import { passTurn } from '../turns';

const SIZE = 200 * MB;
/** The faster of them counts, on both sides: other work on the machine can only slow a round. */
const ROUNDS = 2;

/** Only counts the bytes. The shell stays until they have all come, since node-pty drops what is unread at an exit. */
function drain({ command, bytes, lines }: Log): Promise<void> {
  const options = { cols: FIXED_SIZE.columns, rows: FIXED_SIZE.rows, encoding: null };
  const terminal = spawn('sh', ['-c', `${command} && read -r line`], options);
  // The terminal puts a carriage return before each newline.
  let left = bytes + lines;
  terminal.onData((chunk) => (left -= chunk.length) === 0 && terminal.kill());
  return new Promise<unknown>((resolve) => terminal.onExit(resolve)).then(() => assert.equal(left, 0));
}

function compare(name: string, style: Style, share: number): Promise<Comparison> {
  return withEngine(async ({ engine, exec, workspace }) => {
    const log = writeLog(workspace, style, SIZE);
    await exec('true');
    let [work, reference, job] = [Infinity, Infinity, 0];
    for (let round = 0; round < ROUNDS; round++) {
      await passTurn();
      if (NEEDS_REFERENCE) reference = Math.min(reference, await timed(() => drain(log)));
      work = Math.min(work, await timed(async () => ({ job } = await exec(log.command))));
      await exec(UNTIL_COMPRESSED);
      const { lines, bytes } = await engine.details({ job });
      assert.deepEqual([lines, bytes], [log.lines, log.cleanBytes]);
      for (const fromLine of [1, log.lines >> 1, log.lines - 39])
        assertRange((await engine.read({ ...call, job, fromLine, lines: 40 })).output, style, fromLine, 40);
    }
    const rate = (ms: number) => log.bytes / MB / (ms / 1000);
    return {
      work: { name: `${SIZE / MB} MB of ${name}`, value: rate(work) },
      reference: { name: 'a bare node-pty', value: rate(reference) },
      unit: 'MB/s',
      moreIsBetter: true,
      goal: `${share} or more`,
      met: rate(work) >= rate(reference) * share,
    };
  });
}

export async function measure(): Promise<Comparison[]> {
  return [await compare('plain text', plain, 0.9), await compare('coloured build log', coloured, 0.5)];
}
