import { maskScreen, SHOWN_EARLY } from './maskText';
import { replaceSpans, type SecretSet } from './secretSet';

const NEWLINE = 0x0a;
const NOTHING: Buffer = Buffer.alloc(0);
/** Of an enormous line's piece, this much waits for the next: room for an address, or for a word and its name. */
const HELD_OF_PIECE = 4096;

/** Masks a job's clean text as it is committed. An ending that the next commit may turn into a value is held back. */
export class CleanMask {
  private held = NOTHING;
  /** A mask has been put in the text. */
  used = false;

  /** `secrets` is asked at each use, since a command can bring new ones. */
  constructor(private readonly secrets: () => SecretSet) {}

  /**
   * What can be committed now that this text has come. It is whole lines wherever `given` is.
   * `isPaged`: the text has scrolled off the screen of a pager or an editor, which may have broken a value up.
   */
  commit(given: Buffer, isPaged = false): Buffer {
    const secrets = this.secrets();
    const text = isPaged && secrets.needles.length > 0 ? Buffer.from(maskScreen(given.toString(), secrets)) : given;
    this.used ||= text !== given && !text.equals(given);
    const all = this.held.length > 0 ? Buffer.concat([this.held, text]) : text;
    const spans = secrets.find(all);
    let cut = safeEnd(all, secrets);
    cut = spans.find(({ start, end }) => start < cut && cut < end)?.start ?? cut;
    this.held = cut === all.length ? NOTHING : all.subarray(cut);
    const done = spans.filter(({ end }) => end <= cut);
    this.used ||= done.length > 0;
    return replaceSpans(cut === all.length ? all : all.subarray(0, cut), done);
  }

  /** What was held back when the output ended. */
  end(): Buffer {
    const { held } = this;
    this.held = NOTHING;
    const spans = held.length > 0 ? this.secrets().find(held) : [];
    this.used ||= spans.length > 0;
    return replaceSpans(held, spans);
  }

  /** All that follows the committed text, given the lines that can still be redrawn. An unfinished value is cut short. */
  tail(live: Buffer): Buffer {
    if (live.length === 0 && this.held.length === 0) return live;
    const secrets = this.secrets();
    const all = this.held.length > 0 ? Buffer.concat([this.held, live]) : live;
    const spans = secrets.find(all);
    this.used ||= spans.length > 0;
    let cut = Math.min(all.length, secrets.startOfUnfinished(all, spans.at(-1)?.end) + SHOWN_EARLY);
    while (isInsideCharacter(all, cut)) cut--;
    return replaceSpans(all.subarray(0, cut), spans);
  }
}

/** How much of the text no later text can make part of a value. */
function safeEnd(text: Buffer, secrets: SecretSet): number {
  const endsLine = text.at(-1) === NEWLINE;
  if (!secrets.isOn || (endsLine && secrets.ofSeveralLines.length === 0)) return text.length;
  const unfinished = secrets.startOfUnfinished(text, 0, endsLine ? secrets.ofSeveralLines : undefined);
  if (endsLine && unfinished === text.length) return unfinished;
  const lineStart = unfinished === 0 ? 0 : text.lastIndexOf(NEWLINE, unfinished - 1) + 1;
  let end = Math.max(lineStart, unfinished - HELD_OF_PIECE);
  while (isInsideCharacter(text, end)) end--;
  return end;
}

function isInsideCharacter(text: Buffer, at: number): boolean {
  return ((text[at] ?? 0) & 0xc0) === 0x80;
}
