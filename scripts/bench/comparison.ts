import { passTurn } from './turns';

export interface Figure {
  name: string;
  value: number;
}

/** One line of the table. A row's `measure` resolves to a list of them. */
export interface Comparison {
  work: Figure;
  /** Measured in the same run, so that the ratio means the same on any machine. */
  reference: Figure;
  unit: string;
  goal: string;
  met: boolean;
  /** Set for a speed or a score. Any other figure is a cost. */
  moreIsBetter?: boolean;
}

/** Under `--against`, the other commit is the reference, so a row may skip one of its own that is slow to measure. */
export const NEEDS_REFERENCE = process.env.BENCH_AGAINST === undefined;

/** Fewer would measure each build with the other's code in the processor's caches. */
const ROUNDS_PER_TURN = 10;

/** Enough for the JIT and the caches to settle. */
const WARM_UP_ROUNDS = 30;

/**
 * Each task's median in milliseconds. They take turns, so that a busy moment falls on all alike. `orders` lists their
 * indexes for one round after another.
 */
export async function medianTimes(
  rounds: number,
  tasks: (() => Promise<unknown>)[],
  orders = [[...tasks.keys()]],
): Promise<number[]> {
  const times = tasks.map((): number[] => []);
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    if (round % ROUNDS_PER_TURN === 0) await passTurn();
    for (const index of orders.at(round % orders.length)!) {
      const start = performance.now();
      await tasks[index]();
      if (round >= 0) times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}

export function median(samples: number[]): number {
  return samples.toSorted((one, other) => one - other)[Math.floor(samples.length / 2)];
}

export async function timed(task: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await task();
  return performance.now() - start;
}
