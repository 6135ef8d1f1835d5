import { createHash } from 'node:crypto';

export type Random = ReturnType<typeof randomFrom>;

export function randomFrom(seed: string) {
  let draws = 0;
  const below = (limit: number) => createHash('md5').update(`${seed} ${draws++}`).digest().readUInt32LE() % limit;
  return {
    below,
    pick: <T>(items: readonly T[]): T => items[below(items.length)],
    weighted<T extends { weight: number }>(items: readonly T[]): T {
      let left = below(items.reduce((sum, { weight }) => sum + weight, 0));
      return items.find(({ weight }) => (left -= weight) < 0)!;
    },
  };
}
