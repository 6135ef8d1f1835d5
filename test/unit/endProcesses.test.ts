import { expect, test } from 'vitest';
import { endProcesses } from '../../src/process/endProcesses';

test('parents are signalled before their children, also where pids have wrapped round', async () => {
  const starts = ['1000', '999', '999'];
  let listed = [7, 10_000, 9999].map((pid, index) => ({ pid, started: starts[index], name: 'sh', cpuMs: 0 }));
  const signalled: number[] = [];
  const tree = {
    processes: async () => listed,
    async signal(processes, signal) {
      if (signal === 'SIGTERM') signalled.push(...processes.map(({ pid }) => pid));
      listed = [];
    },
  };
  await endProcesses(tree, 1000);
  expect(signalled).toEqual([9999, 10_000, 7]);
});
