import type { Command, Script, Step, Token, Word } from './syntax';

const KEYWORDS = new Set('if then elif else fi while until do done esac { } ! coproc'.split(' '));
const ASSIGNMENT = /^([A-Za-z_]\w*(?:\[[^\]]*\])?\+?)=/;

/** Groups tokens into commands and what stands between them. */
export function toSteps(tokens: Token[], found: Omit<Script, 'steps'>): Step[] {
  const steps: Step[] = [];
  let at = 0;
  let expectsPattern = false;
  const takeWhile = (holds: (token: Token) => boolean): Token[] => {
    const from = at;
    for (let token = tokens[at]; token && holds(token); token = tokens[at]) at++;
    return tokens.slice(from, at);
  };
  const wordsIn = (taken: Token[], operators?: RegExp): Word[] => {
    if (taken.some(({ kind, source }) => kind !== 'word' && !operators?.test(source))) {
      found.doubt ??= `${sourceOf(taken)} is not understood`;
    }
    return taken.flatMap((token) => (token.kind === 'word' ? token : token.kind === 'redirection' ? token.target : []));
  };

  for (let token = tokens[at]; token; token = tokens[at]) {
    const { source } = token;
    const next = tokens[at + 1];
    if (expectsPattern && source !== '\n' && source !== 'esac') {
      const taken = takeWhile((each) => each.source !== ')' && each.source !== '\n');
      steps.push({ kind: 'match', words: wordsIn(taken, /^[(|]$/), source: sourceOf(taken) });
      expectsPattern = false;
      at++;
    } else if (token.kind === 'operator') {
      const previous = tokens[at++ - 1];
      if (source === '(' && previous?.start === token.start - (previous?.source.length ?? 0)) {
        if (previous.source === '(' || previous.kind === 'word')
          found.doubt ??= 'it has arithmetic, an array or a pattern';
      }
      if (/^;[;&]/.test(source)) expectsPattern = true;
      const last = steps.at(-1);
      const continues = source === '\n' && last?.kind === 'operator' && /^(&&|\|[|&]?)$/.test(last.source);
      if (!continues) steps.push(token);
    } else if (KEYWORDS.has(source)) {
      steps.push({ kind: 'keyword', source });
      expectsPattern = false;
      at++;
    } else if (
      source === 'function' ||
      (next?.source === '(' && tokens[at + 2]?.source === ')' && !source.endsWith('='))
    ) {
      const name = source === 'function' ? (next?.source ?? '') : source;
      steps.push({ kind: 'function', name, source: `${name}()` });
      at += source === 'function' ? 2 : 3;
    } else if (source === 'for') {
      const taken = takeWhile((each) => each.kind !== 'operator' && (each.source !== 'do' || tokens[at - 2] !== token));
      if (taken[2]?.source !== 'in') found.doubt ??= 'its loop has no plain list';
      steps.push({ kind: 'for', name: next?.source ?? '', words: wordsIn(taken.slice(3)), source: sourceOf(taken) });
    } else if (source === 'case') {
      const taken = tokens.slice(at, (at += 3));
      if (taken[2]?.source !== 'in') found.doubt ??= 'its case is not understood';
      steps.push({ kind: 'keyword', source }, { kind: 'match', words: wordsIn(taken), source: sourceOf(taken) });
      expectsPattern = true;
    } else if (source === '[[') {
      found.starts.push(token.start);
      const taken = takeWhile((each) => each.source !== ']]' && each.source !== '\n' && each.source !== ';');
      if (tokens[at++]?.source !== ']]') found.doubt ??= 'its [[ does not end on the same line';
      const words = wordsIn(taken.slice(1), /^(&&|\|\|?|[()])$/);
      steps.push({ kind: 'test', words, source: `${sourceOf(taken)} ]]` });
    } else {
      const command = toCommand(takeWhile(({ kind }) => kind !== 'operator'));
      if (command.words[0]) found.starts.push(command.words[0].start);
      steps.push(command);
    }
  }
  return steps;
}

function toCommand(tokens: Token[]): Command {
  const command: Command = { kind: 'command', assignments: [], words: [], redirections: [], source: sourceOf(tokens) };
  for (const token of tokens) {
    if (token.kind === 'redirection') command.redirections.push(token);
    if (token.kind !== 'word') continue;
    const [first, ...rest] = token.pieces;
    const name =
      command.words.length === 0 && first?.kind === 'text' && !first.quoted && ASSIGNMENT.exec(first.text)?.[1];
    if (!name) command.words.push(token);
    else {
      const pieces = [{ ...first, text: first.text.slice(name.length + 1) }, ...rest];
      command.assignments.push({ name, value: { ...token, pieces } });
    }
  }
  return command;
}

function sourceOf(tokens: Token[]): string {
  return tokens.map(({ source }) => source).join(' ');
}
