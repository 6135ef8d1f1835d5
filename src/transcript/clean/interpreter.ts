import type { TerminalSize } from '../../common/terminalSize';
import type { LineBuffer } from './lineBuffer';
import { type Position, Screen } from './screen';
import type { SequenceHandler } from './sequenceParser';

const ALTERNATE_SCREEN_MODE = /^\?(?:\d*;)*(?:47|1047|1049)(?:;|$)/;
const NUMBERS = /^[\d;]*$/;

/** Carries out controls. Text goes straight to the buffer until one of them moves the cursor off its end. */
export class Interpreter implements SequenceHandler {
  fullScreen = false;
  private screen: Screen | undefined;
  /** A CR is held back, as an LF nearly always follows and then nothing is redrawn. */
  private returnPending = false;
  /** Nothing was printed since the cursor was sent home, so erasing below it clears the screen. */
  private justHomed = false;
  private saved: Position = { row: 0, column: 0 };
  /** Rows below the scrolling region hold a status bar, such as apt's, which is not part of the log. */
  private statusBarRow = Infinity;
  private inStatusBar = false;

  constructor(
    private readonly buffer: LineBuffer,
    private size: TerminalSize,
  ) {}

  /** Whether plain text can be added to the buffer without passing through here. */
  get appending(): boolean {
    return !this.screen && !this.returnPending && !this.hidden;
  }

  private get hidden(): boolean {
    return this.fullScreen || this.inStatusBar;
  }

  print(character: string): void {
    if (this.hidden) return;
    this.justHomed = false;
    if (this.appending) this.buffer.appendCharacter(character);
    else this.edit().print(character);
  }

  control(character: string): void {
    if (this.hidden) return;
    if (character === '\r') this.returnPending = this.screen !== undefined || this.buffer.lineBytes > 0;
    else if (character === '\t') this.print(character);
    else if (character === '\b') this.moveRight(-1);
    // NUL separates records, as from `find -print0`, but after CR it is a network terminal's padding.
    else if ('\n\v\f'.includes(character) || (character === '\0' && !this.returnPending)) this.newLine();
  }

  escape(final: string): void {
    if (final === 'c') {
      this.fullScreen = this.inStatusBar = false;
      this.statusBarRow = Infinity;
      this.moveTo({ row: 0, column: 0 });
      this.edit().clear();
    } else if (this.fullScreen) return;
    else if (final === '7') this.saved = this.edit().position();
    else if (final === '8') this.moveTo(this.saved);
    else if (this.inStatusBar) return;
    else if (final === 'M') this.edit().moveUp(1);
    else if (final === 'D') this.edit().lineFeed();
    else if (final === 'E') this.newLine();
  }

  controlSequence(parameters: string, final: string): void {
    if (final === 'h' || final === 'l') {
      if (ALTERNATE_SCREEN_MODE.test(parameters)) this.fullScreen = final === 'h';
      return;
    }
    if (final === 'm' || this.fullScreen || !NUMBERS.test(parameters)) return;
    const [first = 0, second = 0] = parameters.split(';', 2).map(Number);
    if (final === 's' || final === 'u') this.escape(final === 's' ? '7' : '8');
    else if (final === 'r') this.statusBarRow = second > 0 && second < this.size.rows ? second : Infinity;
    else if (final === 'H' || final === 'f') this.moveTo({ row: Math.max(0, first - 1), column: second - 1 });
    else if (this.inStatusBar) return;
    else if (final === 'K') this.eraseInRow(first);
    else if (final === 'J') this.eraseInScreen(first);
    else this.repeat(final, Math.max(1, first));
  }

  resize(size: TerminalSize): void {
    this.size = size;
    this.statusBarRow = Infinity;
    this.inStatusBar = false;
    this.screen?.resize(size);
  }

  liveText(): string {
    return this.buffer.liveText() + (this.screen?.text ?? '');
  }

  /** Seals the lines that the cursor can no longer reach. */
  sealUnreachable(): void {
    this.buffer.sealAllBut(this.screen?.rowsToSpare ?? this.size.rows - 1);
  }

  /** Returns the rows being redrawn to the buffer, and continues at their end. */
  settle(): void {
    this.returnPending = this.justHomed = false;
    if (!this.screen) return;
    this.sealUnreachable();
    this.buffer.append(this.screen.text);
    this.screen = undefined;
  }

  private edit(): Screen {
    this.screen ??= new Screen(this.buffer, this.size);
    if (this.returnPending) this.screen.moveToColumn(0);
    this.returnPending = false;
    return this.screen;
  }

  /** A bare LF returns the carriage too: its writer meant a new line, whatever mode the terminal was left in. */
  private newLine(): void {
    this.justHomed = false;
    if (this.screen && !(this.screen.onLastRow && this.screen.matchesText)) {
      this.edit().lineFeed();
      this.screen.moveToColumn(0);
    } else {
      this.settle();
      this.buffer.appendCharacter('\n');
    }
  }

  private moveTo(position: Position): void {
    this.inStatusBar = position.row >= this.statusBarRow;
    if (this.inStatusBar) return;
    this.edit().moveTo(position);
    this.justHomed = position !== this.saved && position.row === 0 && position.column <= 0;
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
    if (mode === 2 || (mode === 0 && this.justHomed)) this.edit().clear();
    else if (mode === 0 && !this.appending) this.edit().eraseBelow();
  }

  /** The sequences whose parameter is a count. */
  private repeat(final: string, count: number): void {
    if (!'ABCDEFG`dLMPX@'.includes(final)) return;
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
      case 'P':
        return row.remove(column, count);
      case 'X':
        return row.erase(column, column + count);
      case '@':
        return row.insertBlanks(column, count, this.size.columns);
    }
  }
}
