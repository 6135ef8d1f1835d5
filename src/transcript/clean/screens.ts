import type { TerminalSize } from '../../common/terminalSize';
import { NO_BYTES } from '../log/bytes';
import { Interpreter } from './interpreter';
import { LineBuffer } from './lineBuffer';
import type { SequenceHandler } from './sequenceParser';

const ALTERNATE_SCREEN_MODE = /^\?(?:\d*;)*(?:47|1047|1049)(?:;|$)/;
const CURSOR_KEYS_MODE = /^\?(?:\d*;)*1(?:;|$)/;

/** More than a pager prints between two of its prompts. Past this, whatever took the cursor keys has gone. */
const MAX_PAGE_BYTES = 64 * 1024;

/** From a program's switch to the alternate screen until its switch back. */
interface Visit {
  interpreter: Interpreter;
  /** The program took the cursor keys, as pagers and editors do. */
  tookCursorKeys: boolean;
  /** Text has scrolled away since the program last addressed or cleared the screen. */
  scrolling: boolean;
  /** How much has scrolled away since a row was last edited, as a pager does with its prompt. */
  pageBytes: number;
  /** Where the first text that scrolled away is in the transcript. */
  scrolledFrom?: number;
}

/**
 * Sends output to the main screen or the alternate one. Lines that scroll off the alternate screen join the main
 * text. What is left on it is erased when the program switches back, unless it is the end of a scrolling log.
 */
export class Screens implements SequenceHandler {
  private readonly main: Interpreter;
  private visit: Visit | undefined;
  private cursorKeysTaken = false;
  current: Interpreter;

  constructor(
    private size: TerminalSize,
    commit: (text: Buffer) => void,
  ) {
    this.current = this.main = new Interpreter(new LineBuffer(commit), size, 'main');
  }

  /** Whether the alternate screen is on and holds a picture, not the end of a log. */
  get fullScreen(): boolean {
    return this.visit !== undefined && !showsLog(this.visit);
  }

  /** While a pager or an editor is showing, the offset from which the text is what it scrolled past. */
  get pagedFrom(): number | undefined {
    return this.visit?.tookCursorKeys ? this.visit.scrolledFrom : undefined;
  }

  print(character: string): void {
    this.current.print(character);
  }

  control(character: string): void {
    this.current.control(character);
  }

  escape(final: string): void {
    if (final === 'c') {
      this.leaveAlternate();
      this.cursorKeysTaken = false;
    }
    this.current.escape(final);
  }

  controlSequence(parameters: string, final: string): void {
    if (final === 'h' || final === 'l') return this.setModes(parameters, final === 'h');
    const { visit } = this;
    const paints = final === 'H' || final === 'f' || (final === 'J' && parameters === '2');
    const edits = paints || (final === 'K' && !this.current.appending);
    if (!visit || !edits) return this.current.controlSequence(parameters, final);
    visit.interpreter.flush();
    if (paints && showsLog(visit)) visit.interpreter.keepsNextCleared = true;
    visit.interpreter.controlSequence(parameters, final);
    visit.interpreter.flush();
    visit.pageBytes = 0;
    if (paints) visit.scrolling = false;
  }

  resize(size: TerminalSize): void {
    this.flush();
    this.size = size;
    this.main.resize(size);
    this.visit?.interpreter.resize(size);
  }

  liveText(): Buffer {
    const log = this.visit && showsLog(this.visit) ? this.visit.interpreter.liveText() : [];
    return Buffer.concat([...this.main.liveText(), ...log]);
  }

  /** Commits the lines that can no longer be redrawn. */
  flush(): void {
    this.visit?.interpreter.flush();
    this.main.flush();
  }

  finish(): void {
    this.leaveAlternate(true);
    this.main.finish();
  }

  private setModes(parameters: string, on: boolean): void {
    this.visit?.interpreter.flush();
    if (CURSOR_KEYS_MODE.test(parameters)) this.cursorKeysTaken = on;
    if (this.visit && this.cursorKeysTaken && !this.visit.tookCursorKeys) this.visit.pageBytes = 0;
    if (ALTERNATE_SCREEN_MODE.test(parameters)) {
      // A log under a program that switches again is no part of that program's picture.
      if (!on || (this.visit && showsLog(this.visit))) this.leaveAlternate();
      if (on && !this.visit) this.enterAlternate();
    }
    if (this.visit) this.visit.tookCursorKeys ||= this.cursorKeysTaken;
  }

  private enterAlternate(): void {
    const buffer = new LineBuffer((text) => this.keep(visit, text));
    const visit: Visit = {
      interpreter: new Interpreter(buffer, this.size, 'alternate'),
      tookCursorKeys: false,
      scrolling: false,
      pageBytes: 0,
    };
    visit.interpreter.moveTo(this.main.position());
    this.visit = visit;
    this.current = visit.interpreter;
  }

  private leaveAlternate(keepsAll = false): void {
    const { visit } = this;
    if (!visit) return;
    visit.interpreter.flush();
    if (keepsAll || showsLog(visit)) visit.interpreter.finish();
    else visit.interpreter.commitScrolledLines();
    this.visit = undefined;
    this.current = this.main;
  }

  private keep(visit: Visit, text: Buffer): void {
    const { buffer } = this.main;
    let start = 0;
    if (visit.scrolledFrom === undefined) {
      // The screen was blank above the place where the cursor came in.
      start = text.findIndex((byte) => byte !== 0x0a);
      if (start < 0) return;
      this.main.settle();
      buffer.commitWith(NO_BYTES);
      visit.scrolledFrom = buffer.position;
    }
    visit.scrolling = true;
    visit.pageBytes += text.length - start;
    if (visit.pageBytes > MAX_PAGE_BYTES) visit.tookCursorKeys = this.cursorKeysTaken = false;
    buffer.commitWith(text.subarray(start));
  }
}

function showsLog({ scrolling, tookCursorKeys }: Visit): boolean {
  return scrolling && !tookCursorKeys;
}
