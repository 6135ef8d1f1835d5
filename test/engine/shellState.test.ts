import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openShells } from '../support/shells';

/** What is defined, a command that shows it, and what that prints. */
const KINDS: [name: string, define: string, show: string, shown: string][] = [
  ['exported and not', 'export E=1; P=2', `echo $P; sh -c 'echo "$E[$P]"'`, '2\n1[]'],
  ['empty and valueless', 'EMPTY=; export BARE', 'echo "${EMPTY+set} ${BARE-unset}"', 'set unset'],
  [
    'array',
    `A=(one 'two words' $'x\\ny'); A[9]='")'`,
    'printf "<%s>" "${A[@]}" "${!A[*]}"',
    '<one><two words><x\ny><")><0 1 2 9>',
  ],
  ['map', `declare -A M=(['a b']=1 [']']="it's")`, 'k=]; echo "${M[a b]} ${M[$k]}"', "1 it's"],
  ['integer', 'declare -i N=2', '(N+=3; echo $N)', '5'],
  ['reference', 'TARGET=t; declare -n REF=TARGET', 'echo $REF ${!REF}', 't TARGET'],
  ['readonly', 'readonly RO=1', '(RO=2) 2>/dev/null || echo $RO', '1'],
  ['odd bytes', `B=$'\\xff\\x01\\x7f\\xc3\\\\\\r'`, 'printf %s "$B" | od -An -tx1 | tr -d " "', 'ff017fc35c0d'],
  [
    'lines',
    `L=$'a\\\\\\n\\ndeclare -x FAKE="1"\\n$(x)\`\\'é'`,
    'echo "$L$FAKE"',
    'a\\\n\ndeclare -x FAKE="1"\n$(x)`\'é',
  ],
  ['unset', 'unset INHERITED', 'echo ${INHERITED-gone}', 'gone'],
  ['unexported', 'export -n HIDDEN', `echo $HIDDEN; sh -c 'echo "[$HIDDEN]"'`, 'h\n[]'],
  ['exported function', 'ef() { echo "ef $1"; }; export -f ef', '"$BASH" -c "ef 1"', 'ef 1'],
  ['heredoc function', 'hd() { cat <<END\n}\n$1\nEND\n}', 'hd x', '}\nx'],
  ['nested function', 'o-o() { inner() { echo in; }; inner; }', '(o-o)', 'in'],
  ['pattern function', 'shopt -s extglob\npf() { case $1 in +(a)) echo as;; esac; }', 'shopt -s extglob; pf aa', 'as'],
  ['alias', `alias say='echo "it'\\''s"' ..='echo up'`, 'say so; ..', "it's so\nup"],
  ['umask', 'umask 027', 'umask', '0027'],
];

const ENDINGS: [name: string, ending: string, code: number, after?: string][] = [
  ['its end', 'true', 0],
  ['exit', 'exit 7', 7],
  ['exit with its own trap', 'trap "true" EXIT; exit 7', 7],
  ['set -e', 'set -e; false', 1],
  ['set -e with its own trap', 'trap "true" EXIT; set -e; f() { false; }; f', 1],
  ['set -u', 'set -u; : $NOT_SET', 1],
  ['set -u with its own trap', 'trap "true" EXIT; set -u; : $NOT_SET', 1],
  ['exec', 'exec sh -c "exit 5"', 5],
  ['TERM', 'kill $$; sleep 9', 143],
  ['a later kill -9', 'true', 0, 'kill -9 $$'],
];

describe('state', () => {
  test.each(ENDINGS)('of every kind carries past %s', async (_, ending, code, after) => {
    const { run } = await openShells({}, { INHERITED: 'i', HIDDEN: 'h' });
    expect((await run([...KINDS.map(([, define]) => define), ending].join('\n'))).code).toBe(code);
    if (after) expect((await run(after)).code).toBe(137);
    for (const [name, , show, output] of KINDS) expect.soft(await run(show), name).toEqual({ code: 0, output });
  });

  test('what was removed stays removed in the next shell', async () => {
    const { run } = await openShells();
    await run('V=1; f() { :; }; alias a=b; T=1; declare -n R=T; exit');
    await run('unset V; unset -f f; unalias a; unset -n R; exit');
    expect((await run('echo "[$V$R$T]"; type -t f a')).output).toBe('[1]');
  });

  test("a function's locals and arguments do not leak when it exits", async () => {
    const { run } = await openShells();
    await run('X=global; f() { local X=local Y=local; Z=kept; exit 1; }');
    await run('f');
    expect((await run('echo $X,$Y,$Z')).output).toBe('global,,kept');
  });

  test("what a command's EXIT trap changes is kept", async () => {
    const { run } = await openShells();
    await run('A=1 B=2; trap "unset A" EXIT');
    expect((await run('echo "[$A$B]"')).output).toBe('[2]');
  });

  test('a subshell changes nothing, even by exit', async () => {
    const { run } = await openShells();
    await run('(S=1; exit 1); echo | { S=2; exit; }; : $(S=3; exit); kill -9 $$');
    expect((await run('echo "[$S]"')).output).toBe('[]');
  });

  test('a Python environment is activated and deactivated across shells', async () => {
    const { run, cwd } = await openShells();
    const before = await run('echo $PATH');
    await run('python3 -m venv --without-pip env && . env/bin/activate; exit');
    expect((await run('command -v python; exit')).output).toBe(`${cwd}/env/bin/python`);
    expect(await run('deactivate; exit')).toEqual({ code: 0, output: '' });
    expect((await run('echo $PATH$VIRTUAL_ENV; declare -F deactivate')).output).toBe(before.output);
  });

  test('parallel commands keep each other’s names, and the later one wins a shared name', async () => {
    const { run, start, cwd } = await openShells();
    const slow = await start('export A=slow BOTH=slow; until [ -e go ]; do sleep 0.01; done');
    expect((await run('echo "[$A]"; export B=quick BOTH=quick')).output).toBe('[]');
    writeFileSync(join(cwd, 'go'), '');
    await slow.outcome;
    expect((await run('echo $A $B $BOTH')).output).toBe('slow quick quick');
  });

  test('a command that outlives a reset is not merged', async () => {
    const { run, start, pool, cwd } = await openShells();
    const slow = await start('A=1; until [ -e go ]; do sleep 0.01; done');
    pool.reset();
    await run('B=2');
    writeFileSync(join(cwd, 'go'), '');
    await slow.outcome;
    expect((await run('echo "[$A$B]"')).output).toBe('[2]');
  });

  test('that no shell can start from is dropped, with a notice', async () => {
    const { run, notices } = await openShells();
    await run('A=1; FUNCNEST=1');
    expect(await run('echo "[$A]"')).toEqual({ code: 0, output: '[]' });
    expect(notices).toEqual([expect.stringContaining('are gone')]);
  });

  test('lasts through 250 commands, on few shells', async () => {
    const { run } = await openShells();
    const pids = new Set<string>();
    for (let count = 1; count <= 250; count++) {
      const { code, output } = await run(`echo $((++n)) $$; (exit ${count})`);
      const [counted, pid] = output.split(' ');
      expect([code, Number(counted)]).toEqual([count, count]);
      pids.add(pid);
    }
    expect(pids.size).toBe(3);
  });
});
