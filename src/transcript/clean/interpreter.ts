import type { TerminalSize } from '../../common/terminalSize';
import type { LineBuffer } from './lineBuffer';
import { ReturnedLine } from './returnedLine';
import { type Position, type Region, Screen } from './screen';
import type { SequenceHandler } from './sequenceParser';

const NUMBERS = /^[\d;]*$/;

/** The tallest block whose redraws are folded. Taller makes the live tail longer, which is saved at each change. */
export const MAX_REDRAWN_LINES = 500;

/** Carries out controls on one screen. Text goes straight to the buffer until a control moves the cursor off its end. */
export class Interpreter implements SequenceHandler {
  /** Whether the next clear of the alternate screen leaves its text in the transcript, as the main screen's all do. */
  keepsNextCleared = false;
  private screen: Screen | undefined;
  private readonly returned = new ReturnedLine();
  /** A CR is held back, as an LF nearly always follows and then nothing is redrawn. */
  private returnPending = false;
  /** A control placed the cursor, and nothing was printed since. */
  private justMoved = false;
  /** Nothing was printed since the cursor was sent home, so erasing below it clears the screen. */
  private justHomed = false;
  /** The buffer's count of lines at the last CR. The fast path ends lines without passing through here. */
  private lineOfReturn = 0;
  private saved: Position = { row: 0, column: 0 };
  private region: Region | undefined;
  /** How many lines the cursor can go back up, if the screen is not as tall. */
  private readonly reach: number;

  constructor(
    readonly buffer: LineBuffer,
    private size: TerminalSize,
    private readonly kind: 'main' | 'alternate',
  ) {
    this.reach = kind === 'main' ? MAX_REDRAWN_LINES : 0;
  }

  /** Whether plain text can be added to the buffer without passing through here. */
  get appending(): boolean {
    return !this.screen && !this.returnPending;
  }

  print(character: string): void {
    if (this.appending) return this.buffer.appendCharacter(character);
    const screen = this.openScreen();
    if (this.returnPending) this.decideReturn(false);
    if (this.returned.isHolding || (this.returnPending && !this.justMoved && screen.onLastWrittenRow)) {
      this.returnPending = false;
      this.returned.hold(character, screen);
    } else this.edit().print(character);
    this.justMoved = this.justHomed = false;
  }

  control(character: string): void {
    if (character === '\r') this.carriageReturn();
    else if (character === '\t') this.print(character);
    else if (character === '\b') this.moveRight(-1);
    // NUL separates records, as from `find -print0`, but after CR it is a network terminal's padding.
    else if ('\n\v\f'.includes(character) || (character === '\0' && !this.returnPending)) this.newLine();
  }

  escape(final: string): void {
    if (final === 'c') {
      this.setRegion(undefined);
      this.moveTo({ row: 0, column: 0 });
      this.clear();
    } else if (final === '7') this.saved = this.position();
    else if (final === '8') this.moveTo(this.saved);
    else if (final === 'M') this.edit().reverseLineFeed();
    else if (final === 'D') this.edit().lineFeed();
    else if (final === 'E') this.newLine();
  }

  controlSequence(parameters: string, final: string): void {
    if (final === 'm' || !NUMBERS.test(parameters)) return;
    const [first = 0, second = 0] = parameters.split(';', 2).map(Number);
    if (final === 's' || final === 'u') this.escape(final === 's' ? '7' : '8');
    else if (final === 'r') this.setRegion({ top: Math.max(0, first - 1), bottom: (second || Infinity) - 1 });
    else if (final === 'H' || final === 'f') this.moveTo({ row: Math.max(0, first - 1), column: second - 1 });
    else if (final === 'K') this.eraseInRow(first);
    else if (final === 'J') this.eraseInScreen(first);
    else this.repeat(final, Math.max(1, first));
  }

  position(): Position {
    return this.edit().position();
  }

  moveTo(position: Position): void {
    this.edit().moveTo(position);
    this.justHomed = position !== this.saved && position.row === 0 && position.column <= 0;
  }

  resize(size: TerminalSize): void {
    this.decideReturn(false);
    this.size = size;
    this.setRegion(undefined);
    this.screen?.resize(size);
  }

  /** In parts, which are valid until the next change. */
  liveText(): Buffer[] {
    const { screen, returned } = this;
    const rows = screen?.text(returned.isHolding ? returned.preview(screen) : undefined);
    return rows ? [this.buffer.liveText(), Buffer.from(rows)] : [this.buffer.liveText()];
  }

  /** Commits the lines that the cursor can no longer reach. */
  flush(): void {
    this.sealUnreachable();
    this.buffer.flush();
  }

  /** Commits what is off the screen, counting the rows of wrapped lines, which `flush` takes for one each. */
  commitScrolledLines(): void {
    this.edit().sealAboveScreen();
    this.buffer.flush();
  }

  /** Returns the rows being redrawn to the buffer, and continues at their end. */
  settle(): void {
    this.decideReturn(true);
    this.returnPending = this.justHomed = this.justMoved = false;
    if (this.screen) this.buffer.append(this.screen.text());
    this.screen = undefined;
  }

  /** Commits everything. */
  finish(): void {
    this.settle();
    this.buffer.sealAll();
    this.buffer.flush();
  }

  /** An open screen seals for itself as it scrolls, so that where the bytes were split makes no difference. */
  sealUnreachable(): void {
    if (!this.screen) this.buffer.sealAllBut(this.size.rows - 1, this.reach);
  }

  private openScreen(): Screen {
    this.sealUnreachable();
    return (this.screen ??= new Screen(this.buffer, this.size, this.reach, this.region));
  }

  /** Gives the screen to a control, which shows that a CR before it was a redraw. */
  private edit(): Screen {
    const screen = this.openScreen();
    if (this.returnPending) this.decideReturn(false);
    if (this.returnPending || this.returned.isHolding) this.returned.redraw(screen);
    this.returnPending = false;
    this.justMoved = true;
    return screen;
  }

  private carriageReturn(): void {
    if (this.returnPending) return;
    if (!this.screen && this.buffer.lines !== this.lineOfReturn) this.returned.startLine();
    this.lineOfReturn = this.buffer.lines;
    if (this.screen || this.buffer.lineBytes > 0) this.returnPending = true;
    else this.returned.markRedrawn();
  }

  private decideReturn(endsLine: boolean): void {
    if (this.screen && this.returned.isHolding) this.returned.decide(this.screen, endsLine);
  }

  /** A bare LF returns the carriage too: its writer meant a new line, whatever mode the terminal was left in. */
  private newLine(): void {
    this.decideReturn(true);
    if (this.region || (this.screen && !(this.screen.onLastRow && this.screen.matchesText))) {
      const screen = this.edit();
      screen.lineFeed();
      screen.moveToColumn(0);
      this.justHomed = false;
    } else {
      this.settle();
      this.buffer.appendCharacter('\n');
    }
    this.returned.startLine();
  }

  /** A terminal also sends the cursor home. Programs undo that, and where one does not, it would cost lines. */
  private setRegion(asked: Region | undefined): void {
    const last = this.size.rows - 1;
    const region = asked && { top: asked.top, bottom: Math.min(asked.bottom, last) };
    if (region && region.top >= region.bottom) return;
    this.region = region && (region.top > 0 || region.bottom < last) ? region : undefined;
    if (this.region || this.screen) this.openScreen().setRegion(this.region);
  }

  private clear(): void {
    this.edit().clear(this.kind === 'main' || this.keepsNextCleared);
    this.keepsNextCleared = false;
  }

  private moveRight(count: number): void {
    const screen = this.edit();
    screen.moveToColumn(screen.column + count);
  }

  private eraseInRow(mode: number): void {
    if (mode === 0 && !this.appending) this.edit().eraseRight();
    else if (mode === 1) this.edit().row.erase(0, this.edit().column + 1);
    else if (mode === 2) this.edit().eraseRow();
  }

  private eraseInScreen(mode: number): void {
    if (mode === 2 || (mode === 0 && this.justHomed)) this.clear();
    else if (mode === 0 && !this.appending) this.edit().eraseBelow();
  }

  /** The sequences whose parameter is a count. */
  private repeat(final: string, count: number): void {
    if (!'ABCDEFG`dLMPSTX@'.includes(final)) return;
    const screen = this.edit();
    const { column, row } = screen;
    this.justHomed = false;
    screen.moveToColumn(final === 'E' || final === 'F' ? 0 : column); // Also cancels a pending wrap.
    switch (final) {
      case 'A':
      case 'F':
        return screen.moveUp(count);
      case 'B':
      case 'E':
        return screen.moveDown(count);
      case 'C':
        return this.moveRight(count);
      case 'D':
        return this.moveRight(-count);
      case 'G':
      case '`':
        return screen.moveToColumn(count - 1);
      case 'd':
        return screen.moveTo({ row: count - 1, column });
      case 'L':
        return screen.insertRows(count);
      case 'M':
        return screen.removeRows(count);
      case 'S':
        return screen.scrollUp(count);
      case 'T':
        return screen.scrollDown(count);
      case 'P':
        return row.remove(column, count);
      case 'X':
        return row.erase(column, column + count);
      case '@':
        return row.insertBlanks(column, count, this.size.columns);
    }
  }
}
