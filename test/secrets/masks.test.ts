import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RawLog } from '../../src/jobs/rawLog';
import { CleanMask } from '../../src/secrets/cleanMask';
import { maskTyped } from '../../src/secrets/jobSecrets';
import { maskScreen, maskText } from '../../src/secrets/maskText';
import { SecretSet } from '../../src/secrets/secretSet';
import { secretsInText, secretsInVariables } from '../../src/secrets/values';

const TOKEN = 'sk-made-up-0123456789';
const MASK = '[secret $API_TOKEN]';
const secrets = [
  { name: 'API_TOKEN', value: TOKEN },
  { name: 'LONGER_KEY', value: `${TOKEN}-and-more` },
  { name: 'PASSWORD', value: 'ssésame-ss' },
];
const set = new SecretSet(secrets);
const pieces = fc.constantFrom(...secrets.map(({ value }) => value), 's', 'sk-made', '-and', 'é', ' ', '\r\n');
const cuts = fc.array(fc.nat(), { maxLength: 60, size: 'max' });
const masked = (text: string) =>
  text.replace(
    /sk-made-up-0123456789(-and-more)?|ssésame-ss/g,
    (found) => `[secret $${secrets.find(({ value }) => value === found).name}]`,
  );

function split<Whole extends { length: number; slice(from: number, to: number): Whole }>(whole: Whole, at: number[]) {
  const ends = [...at.map((cut) => cut % (whole.length + 1)).sort((a, b) => a - b), whole.length];
  return ends.map((end, index) => whole.slice(ends[index - 1] ?? 0, end));
}

/** What is on a terminal that reads after each write, once the backspaces have acted. */
function shown(writes: Buffer[]): string {
  const raw = new RawLog();
  let [text, position] = ['', 0];
  for (const [index, bytes] of writes.entries()) {
    raw.append(bytes);
    const read = raw.textFrom(position, set, index === writes.length - 1);
    [text, position] = [text + read.data, read.position];
  }
  while (text.includes('\b')) text = text.replace(/[^\b][\b]/, '');
  return text;
}

test('a terminal shows the same wherever the writes are split', () => {
  const holds = (parts: string[], at: number[]) => {
    expect(shown(split(Buffer.from(parts.join('')), at))).toBe(masked(parts.join('')));
  };
  fc.assert(fc.property(fc.array(pieces), cuts, holds), { seed: 3, numRuns: 500 });
});

test('a transcript reads the same wherever its commits are split', () => {
  const holds = (parts: string[], at: number[]) => {
    const mask = new CleanMask(() => set);
    const committed = split(parts.join(''), at).map((text) => mask.commit(Buffer.from(text)));
    expect(Buffer.concat([...committed, mask.end()]).toString()).toBe(masked(parts.join('')));
  };
  fc.assert(fc.property(fc.array(pieces), cuts, holds), { seed: 3, numRuns: 500 });
});

test('a value is masked across the pieces of an enormous line, and across commits of its own lines', () => {
  const mask = new CleanMask(() => new SecretSet([...secrets, { name: 'KEY', value: 'line one\nline two' }]));
  const filler = 'é'.repeat(30_000);
  const texts = [filler + TOKEN.slice(0, 9), `${TOKEN.slice(9)} db://a:pa`, 'ss1@db\nline one\n', 'line two\n'];
  const committed = texts.map((text) => mask.commit(Buffer.from(text)).toString());
  expect(committed.join('')).toBe(`${filler}${MASK} db://a:[secret password]@db\n[secret $KEY]\n`);
});

test('a value is masked through colours, also a byte at a time, and the colours stay', () => {
  const bytes = Buffer.from(`a sk-\x1b[1;31m\x1b[Kmade\x1b(B\x1b[m${TOKEN.slice(7)}!`);
  const expected = `a ${MASK}\x1b[1;31m\x1b[K\x1b(B\x1b[m!`;
  expect([shown([bytes]), shown([...bytes].map((byte) => Buffer.of(byte)))]).toEqual([expected, expected]);
});

test('a prompt that ends as a value starts is not held back', () => {
  const raw = new RawLog();
  raw.append(Buffer.from('type yes'));
  expect([raw.textFrom(0, set, false).data, new CleanMask(() => set).tail(Buffer.from('type yes')).toString()]).toEqual(
    ['type yes', 'type yes'],
  );
});

test('a note that was cut inside a value does not show its start', () => {
  expect(maskText(`a ${TOKEN} b ${TOKEN.slice(0, 15)}… sk-made`, set)).toBe(`a ${MASK} b … sk-made`);
});

test('a screen hides a value that is wrapped, or cut at an edge', () => {
  const screen = `${TOKEN.slice(5)} top\nsome ${TOKEN.slice(0, 6)}\n${TOKEN.slice(6)} é\n${TOKEN.slice(0, 14)}>`;
  expect(maskScreen(screen, new SecretSet([secrets[0]]))).toBe(`${MASK} top\nsome ${MASK}\n${MASK} é\n${MASK}>`);
});

test.each([
  ['postgres://app:s3cret@db:5432/shop', 'postgres://app:[secret password]@db:5432/shop'],
  ['redis://:p@ss@[::1]', 'redis://:[secret password]@[::1]'],
  ['https://ghp_madeUp0123456789abcd:x-oauth-basic@git', 'https://[secret password]:x-oauth-basic@git'],
  ...[
    'ssh://git@git.example.com:22/a',
    'postgres://${user}:${pass}@db postgres://%s:%s@db db://user:password@db db://a:$DB_PASSWORD@db',
    'https://registry.example.com:443/@scope/name http://localhost:3000,ann@example.com',
    '{"url":"http://localhost:3000","by":"ann@example.com"}',
  ].map((text) => [text, text]),
])('the addresses in %s read %s', (text, expected) => {
  expect(maskText(text, new SecretSet([]))).toBe(expected);
});

test.each([
  '\ufeffAPI_KEY=made-up-123\r\nB=2\r\n',
  'export API_KEY = "made-up-123" # live\n',
  "A=1\n  API_KEY='made-up-123'",
  'API_KEY=made-up-123   # live',
  '# OLD_TOKEN=made-up-123',
  'A="it\'s"\nAPI_KEY=`made-up-123`',
  '{"auth":{"clientSecret":"made-up-123","id":"12345678"}}',
  'db:\n  password: made-up-123\n',
  'machine git.example.com login ann password made-up-123 account x',
  'URL=jdbc:postgresql://db/shop?user=app&password=made-up-123&ssl=true',
  'DB="Server=db;Password=made-up-123;Port=1"',
  'DATABASE_URL=postgres://app:made%2Dup-123@db/shop',
  'url = https://x-access-token:made-up-123@git.example.com/a.git',
  'HASH_SALT=made-up-123',
  'SLACK_ALERTS_WEBHOOK_URL=made-up-123',
])('the file %j has its value masked anywhere', (text) => {
  expect(maskText('(made-up-123)', new SecretSet(secretsInText(text)))).toMatch(/^\(\[secret [^\]]+\]\)$/);
});

test("an address whose user has a secret's name keeps its host and path", () => {
  const text = 'https://gitlab-ci-token:made-up-123@git.example.com/a.git';
  expect(maskText(text, new SecretSet(secretsInText(text)))).toMatch(/token:\[[^\]]+\]@git\.example\.com\/a\.git$/);
});

test.each([
  ['mysql --password=made-up-123 shop', 'mysql --password=[secret password] shop'],
  ["deploy --api-key 'made-up-123'", "deploy --api-key '[secret $api-key]'"],
  ['curl -H "Authorization: Bearer made-up-123" db', 'curl -H "Authorization: Bearer [secret $Authorization]" db'],
  ...[
    'curl -H "Authorization: Bearer $TOKEN_2024" -H "X-Request-Id: made-up-123"',
    'psql --password production --no-password --port=54321234',
    'login --password-file secrets-2024.txt --token ./token-2024',
  ].map((command) => [command, command]),
])('the command %s is stored as %s', (command, stored) => expect(maskTyped(command, set)).toBe(stored));

test('what is short, names another place or has no secret name is no secret', () => {
  const text = `A_TOKEN=short\nB_TOKEN=\${NPM_TOKEN}\nC_KEY=./keys/a.json\nD_SECRET=$(pass show d)\nEMPTY_KEY=\nNAME=made-up-123
    # Get your token: https://example.com/tokens, or use the password manager-app
    TOKEN_URL=https://example.com/token\nURL=postgres://postgres:postgres@db`;
  expect(secretsInText(text)).toEqual([]);
});

test.each(['postgres', 'Password', '12345678', 'your-key-here'])('%s is masked only beside its name', (value) => {
  const words = new SecretSet(secretsInVariables({ DB_PASSWORD: value }));
  const beside = ['DB_PASSWORD=_', '"DB_PASSWORD": "_"', "db_password => '_'", 'DB_PASSWORD   _'];
  const text = (fill: string) =>
    `${beside.map((form) => form.replace(/_(?=\W*$)/, () => fill))} USER=${value} ${value}`;
  expect(maskText(text(value), words)).toBe(text('[secret $DB_PASSWORD]'));
});

test('the search of repetitive text ends within the time that a test is given', { tags: 'full' }, () => {
  for (const unit of ['://a:', 'TOKEN=', 'TOKEN="', 'A', 'A=', 'password ', '-----BEGIN PRIVATE KEY-----', '…']) {
    const text = `@${unit.repeat(500_000 / unit.length)}`;
    expect(secretsInText(text).filter(({ value }) => value === TOKEN)).toEqual([]);
    expect(maskTyped(`${text} ${TOKEN}`, set).endsWith(` ${MASK}`)).toBe(true);
  }
});
