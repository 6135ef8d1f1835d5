import { distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { Refusal } from '../common/errors';
import { oneLine } from '../common/format';
import type { Tool } from './tool';

/** Enough to recognise a value, without echoing a megabyte of it. */
const SHOWN_VALUE_LENGTH = 80;

/** Enough to fix a call in one go, while the error stays short. */
const MAX_PROBLEMS = 5;

/** What other agents' tools call our fields, in lower case without separators. */
const OTHER_NAMES: Record<string, string[]> = {
  command: ['cmd', 'script', 'commandline'],
  description: ['explanation', 'goal'],
  cwd: ['dir', 'directory', 'workdir', 'workingdirectory', 'path'],
  stdin: ['input'],
  interactive: ['tty', 'pty'],
  job: ['id', 'name'],
  grep: ['pattern', 'regex', 'search', 'filter', 'query'],
  from_line: ['start', 'startline', 'tail'],
  lines: ['limit', 'count', 'head'],
};

/** Only what every model is shown: ranges and defaults are in the descriptions. */
export function toInputSchema(schema: z.ZodObject): Tool['inputSchema'] {
  const { properties = {}, required } = z.toJSONSchema(schema);
  const fields = Object.entries(properties).map(([name, field]): [string, object] => {
    const { type, items, description } = field as z.core.JSONSchema.JSONSchema;
    return [name, { type, ...(items && { items }), ...(description && { description }) }];
  });
  return { type: 'object', properties: Object.fromEntries(fields), ...(required && { required }) };
}

export function parseArguments<Schema extends z.ZodObject>(schema: Schema, input: unknown): z.output<Schema> {
  const names = Object.keys(schema.shape);
  const object = input ?? {};
  if (typeof object !== 'object' || Array.isArray(object)) {
    throw new Refusal(`Invalid arguments: ${show(object)}. Give an object. ${listFields(names)}`);
  }
  const entries: [string, unknown][] = Object.entries(object);
  const given = new Map(entries.filter(([, value]) => value !== null && value !== ''));
  const unknown = entries.filter(([name]) => !names.includes(name));
  const problems = unknown.map(([name, value]) => {
    const near = nearestField(name, names);
    return `Unknown field ${show(name)}: ${show(value)}.${near ? ` Did you mean ${near}?` : ''}`;
  });

  const parsed = schema.safeParse(Object.fromEntries(given));
  if (parsed.success && problems.length === 0) return parsed.data;

  for (const name of names) {
    const issue = parsed.error?.issues.find(({ path }) => path[0] === name);
    if (!issue) continue;
    problems.push(
      given.has(name)
        ? `Invalid ${name}: ${show(given.get(name))}. ${issue.message}`
        : `Missing ${name}, which is required. ${(schema.shape[name] as z.ZodType).description ?? ''}`,
    );
  }
  const lines = problems.slice(0, MAX_PROBLEMS);
  if (unknown.length > 0) lines.push(listFields(names));
  throw new Refusal(lines.join('\n'));
}

export function show(value: unknown): string {
  return oneLine(JSON.stringify(value) ?? 'undefined', SHOWN_VALUE_LENGTH);
}

function listFields(names: string[]): string {
  return names.length > 0 ? `The fields are ${names.join(', ')}.` : 'This tool has no fields.';
}

function nearestField(unknown: string, names: string[]): string | undefined {
  const bare = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');
  const wanted = bare(unknown.slice(0, SHOWN_VALUE_LENGTH));
  if (wanted.length < 2) return undefined;
  return (
    names.find((name) => bare(name) === wanted || OTHER_NAMES[name]?.includes(wanted)) ??
    names.find((name) => bare(name).startsWith(wanted) || wanted.includes(bare(name))) ??
    names.find((name) => distance(bare(name), wanted) <= Math.min(2, wanted.length / 3))
  );
}
