/** Habits from other tools that make a valid JavaScript pattern with another meaning. */
const HABITS: [habit: RegExp, hint: string][] = [
  [/\\\|/, 'in this pattern \\| is a literal bar; for alternatives write a|b'],
  [/^\/.+\/[gim]{1,3}$/, 'a pattern takes no slashes or flags; write [Ee]rror to match either case'],
  [/\[:[a-z]{5,6}:\]/, 'a pattern has no [:classes:]; write \\d, \\s, \\w or a range'],
  [/\n|(?<!\\|\[[^\]]*)\\n/, 'a pattern sees one line at a time, without its newline; write $ for its end'],
];

/** Why a pattern that matched nothing may be at fault itself. Without this, a model concludes that the line is absent. */
export function patternHints(source: string): string[] {
  return HABITS.filter(([habit]) => habit.test(source)).map(([, hint]) => hint);
}
