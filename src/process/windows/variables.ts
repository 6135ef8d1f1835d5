/** Names that differ only in letter case are one variable: it keeps its first spelling and last value. `Path` becomes `PATH`. */
export function mergeSpellings<Value>(variables: Record<string, Value>): Record<string, Value> {
  const spellings = new Map([['PATH', 'PATH']]);
  return Object.fromEntries(
    Object.entries(variables).map(([name, value]) => {
      const spelling = spellings.get(name.toUpperCase()) ?? name;
      spellings.set(name.toUpperCase(), spelling);
      return [spelling, value];
    }),
  );
}
