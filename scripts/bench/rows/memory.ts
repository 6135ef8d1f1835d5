import assert from 'node:assert/strict';
import { formatCount } from '../../../src/common/format';
import type { Comparison } from '../comparison';
import { withEngine } from '../engine';

const MB = 1e6;
const LINE_BYTES = 100;
const LINES = (1000 * MB) / LINE_BYTES;
const MAX_GROWTH_MB = 100;

export function measure(): Promise<Comparison[]> {
  return withEngine(async (exec) => {
    await exec('true');
    const atRest = process.memoryUsage.rss() / MB;
    const { notes } = await exec(`yes ${'x'.repeat(LINE_BYTES - 1)} | head -n ${LINES}`);
    assert.match(notes.join('\n'), new RegExp(`^${formatCount(LINES)} lines`, 'm'));
    // The system's own high-water mark, which sampling could miss.
    const peak = (process.resourceUsage().maxRSS * 1024) / MB;
    return [
      {
        work: { name: 'peak over 1 GB of output', value: peak },
        reference: { name: 'at rest', value: atRest },
        unit: 'MB',
        goal: `up by under ${MAX_GROWTH_MB} MB`,
        met: peak - atRest < MAX_GROWTH_MB,
      },
    ];
  });
}
