// What holds in every dialect for the state that carries over. Each dialect's test adds its own kinds.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openShells } from './shells';

/** What is defined, a command that shows it, and what that prints. */
export type Kind = [name: string, define: string, show: string, shown: string];

const KINDS: Kind[] = [
  ['exported and not', 'export E=1; P=2', `echo $P; sh -c 'echo "$E[$P]"'`, '2\n1[]'],
  ['empty and valueless', 'EMPTY=; export BARE', 'echo "${EMPTY+set} ${BARE-unset}"', 'set unset'],
  ['readonly', 'readonly RO=1', '(RO=2) 2>/dev/null || echo $RO', '1'],
  ['unset', 'unset INHERITED', 'echo ${INHERITED-gone}', 'gone'],
  ['heredoc function', 'hd() { cat <<END\n}\n$1\nEND\n}', 'hd x', '}\nx'],
  ['alias', `alias say='echo "it'\\''s"' ..='echo up'`, 'say so; ..', "it's so\nup"],
  ['umask', 'umask 027', 'umask', '0027'],
];

const ENDINGS: [name: string, ending: string, code: unknown, after?: string][] = [
  ['its end', 'true', 0],
  ['exit', 'exit 7', 7],
  ['exit with its own trap', 'trap "true" EXIT; exit 7', 7],
  ['set -e', 'set -e; false', 1],
  ['set -e with its own trap', 'trap "true" EXIT; set -e; f() { false; }; f', 1],
  ['set -u', 'set -u; : $NOT_SET', expect.toBeOneOf([1, 2])],
  ['set -u with its own trap', 'trap "true" EXIT; set -u; : $NOT_SET', expect.toBeOneOf([1, 2])],
  ['exec', 'exec sh -c "exit 5"', 5],
  ['TERM', 'kill $$; sleep 9', 143],
  ['a later kill -9', 'true', 0, 'kill -9 $$'],
];

export function testState(settings: { path: string }, ownKinds: Kind[]) {
  const kinds = [...KINDS, ...ownKinds];

  test.each(ENDINGS)('of every kind carries past %s', async (_, ending, code, after) => {
    const { run } = await openShells(settings, { INHERITED: 'i', HIDDEN: 'h' });
    expect((await run([...kinds.map(([, define]) => define), ending].join('\n'))).code).toEqual(code);
    if (after) expect((await run(after)).code).toBe(137);
    for (const [name, , show, output] of kinds) expect.soft(await run(show), name).toEqual({ code: 0, output });
  });

  test("a function's locals and arguments do not leak when it exits", async () => {
    const { run } = await openShells(settings);
    await run('X=global; f() { local X=local Y=local; Z=kept; exit 1; }');
    await run('f');
    expect((await run('echo $X,$Y,$Z')).output).toBe('global,,kept');
  });

  test("what a command's EXIT trap changes is kept", async () => {
    const { run } = await openShells(settings);
    await run('A=1 B=2; trap "unset A" EXIT');
    expect((await run('echo "[$A$B]"')).output).toBe('[2]');
  });

  test('a subshell changes nothing, even by exit', async () => {
    const { run } = await openShells(settings);
    await run('(S=1; exit 1); echo | { S=2; exit; }; : $(S=3; exit); kill -9 $$');
    expect((await run('echo "[$S]"')).output).toBe('[]');
  });

  test('a Python environment is activated and deactivated across shells', async () => {
    const { run, cwd } = await openShells(settings);
    const before = await run('echo $PATH');
    await run('python3 -m venv --without-pip env && . env/bin/activate; exit');
    expect((await run('command -v python; exit')).output).toBe(`${cwd}/env/bin/python`);
    expect(await run('deactivate; exit')).toEqual({ code: 0, output: '' });
    expect((await run('echo $PATH$VIRTUAL_ENV; PATH=/none command -v deactivate')).output).toBe(before.output);
  });

  test('parallel commands keep each other’s names, and the later one wins a shared name', async () => {
    const { run, start, cwd } = await openShells(settings);
    const slow = await start('export A=slow BOTH=slow; until [ -e go ]; do sleep 0.01; done');
    expect((await run('echo "[$A]"; export B=quick BOTH=quick')).output).toBe('[]');
    writeFileSync(join(cwd, 'go'), '');
    await slow.outcome;
    expect((await run('echo $A $B $BOTH')).output).toBe('slow quick quick');
  });

  test('a command that outlives a reset is not merged', async () => {
    const { run, start, pool, cwd } = await openShells(settings);
    const slow = await start('A=1; until [ -e go ]; do sleep 0.01; done');
    pool.reset();
    await run('B=2');
    writeFileSync(join(cwd, 'go'), '');
    await slow.outcome;
    expect((await run('echo "[$A$B]"')).output).toBe('[2]');
  });
}
