import type { TerminalSize } from '../../common/terminalSize';
import { type LineBuffer, MAX_LINE_BYTES } from './lineBuffer';
import { joinRows, Row, widthAt } from './row';

export interface Position {
  row: number;
  column: number;
}

/**
 * The end of the text while it is being redrawn. Lines are taken out of the buffer only when the cursor reaches them.
 * Rows wrap as the terminal's do, since programs count them to find their way back, and are joined again as text.
 */
export class Screen {
  private rows: Row[];
  private index: number;
  /** One past the last column when the next character will wrap. */
  private x: number;

  constructor(
    private readonly buffer: LineBuffer,
    public size: TerminalSize,
  ) {
    this.rows = Row.wrap(buffer.takeUnfinishedLine(), size.columns);
    this.index = this.rows.length - 1;
    this.x = this.row.length;
  }

  get row(): Row {
    return this.rows[this.index]!;
  }

  get column(): number {
    return Math.min(this.x, this.size.columns - 1);
  }

  get onLastRow(): boolean {
    return this.index === this.rows.length - 1;
  }

  /** Whether the rows can be rebuilt from their text. Erasing in a wrapped line can leave rows that cannot. */
  get matchesText(): boolean {
    const { rows, size } = this;
    return rows.every((row, index) => index === 0 || !row.wrapped || row.overflows(rows[index - 1]!, size.columns));
  }

  /** How many of the buffer's lines may still be on the screen. */
  get rowsToSpare(): number {
    return this.size.rows - this.rows.length;
  }

  /** Blank rows below the cursor are no part of it. */
  get text(): string {
    const last = this.rows.findLastIndex((row) => row.length > 0);
    return joinRows(this.rows.slice(0, Math.max(this.index, last) + 1));
  }

  private get top(): number {
    return Math.max(0, -this.rowsToSpare);
  }

  print(character: string): void {
    const { columns } = this.size;
    let width = widthAt(character, this.x, columns);
    if (width === 0 && this.x > 0) return this.row.combine(this.x - 1, character);
    if (character === '\t' && this.x < this.row.length) return this.moveToColumn(this.x + width);
    if (this.x > 0 && this.x + width > columns) {
      this.lineFeed();
      this.row.wrapped = true;
      this.x = 0;
    }
    width = Math.max(1, widthAt(character, this.x, columns));
    this.row.put(this.x, character, width);
    this.x += width;
  }

  lineFeed(): void {
    if (this.onLastRow) this.rows.push(new Row());
    // Readline steps through a wrapped line with LF, which must not break it.
    const full = this.row.length >= this.size.columns;
    this.index++;
    this.x = this.column;
    this.row.wrapped &&= full;
    this.releaseScrolledRows();
  }

  moveToColumn(column: number): void {
    this.x = Math.max(0, Math.min(column, this.size.columns - 1));
  }

  moveUp(count: number): void {
    this.load(count);
    this.index = Math.max(this.top, this.index - count);
    this.x = this.column;
  }

  moveDown(count: number): void {
    if (this.index + count >= this.rows.length) this.load(Infinity);
    this.index = Math.min(this.index + count, this.top + this.size.rows - 1);
    while (this.rows.length <= this.index) this.rows.push(new Row());
    this.x = this.column;
  }

  position(): Position {
    this.load(Infinity);
    return { row: this.index - this.top, column: this.column };
  }

  moveTo({ row, column }: Position): void {
    this.moveUp(Infinity);
    this.moveDown(row);
    this.moveToColumn(column);
  }

  eraseRight(): void {
    this.row.erase(this.x);
    if (this.x === 0) this.row.wrapped = false;
  }

  eraseRow(): void {
    this.rows[this.index] = new Row();
  }

  eraseBelow(): void {
    this.eraseRight();
    for (let index = this.index + 1; index < this.rows.length; index++) this.rows[index] = new Row();
  }

  insertRows(count: number): void {
    this.load(Infinity);
    const end = this.top + this.size.rows;
    this.rows.splice(this.index, 0, ...this.blankRows(count));
    this.rows.length = Math.min(this.rows.length, end);
    this.x = 0;
  }

  removeRows(count: number): void {
    this.rows.push(...this.blankRows(this.rows.splice(this.index, count).length));
    this.row.wrapped = false;
    this.x = 0;
  }

  /** Starts a blank screen. What was on the old one is output all the same, and becomes final. */
  clear(): void {
    const { row, column } = this.position();
    const written = this.rows.slice(0, this.rows.findLastIndex(({ length }) => length > 0) + 1);
    if (written.length > 0) this.buffer.append(`${joinRows(written)}\n`);
    this.buffer.sealAll();
    this.rows = [new Row()];
    this.index = 0;
    this.moveTo({ row, column });
  }

  resize(size: TerminalSize): void {
    this.size = size;
    // A terminal that shrinks gives up the rows below the cursor first; here they stay, and the cursor yields.
    while (this.rowsToSpare < 0 && !this.onLastRow && this.rows.at(-1)!.length === 0) this.rows.pop();
    this.index = Math.max(this.index, this.top);
    this.releaseScrolledRows();
  }

  private blankRows(count: number): Row[] {
    return Array.from({ length: Math.min(count, this.size.rows) }, () => new Row());
  }

  /** Takes lines from the buffer until there are this many rows above the cursor, or the screen is full. */
  private load(rowsAbove: number): void {
    while (this.index < rowsAbove && this.rowsToSpare > 0) {
      const line = this.buffer.takeFinishedLine();
      if (line === undefined) return;
      const rows = Row.wrap(line, this.size.columns);
      this.rows[0]!.wrapped = false;
      this.rows = rows.concat(this.rows);
      this.index += rows.length;
    }
  }

  /** Seals the lines that have left the screen, and the part that has of an enormous one. */
  private releaseScrolledRows(): void {
    if (this.top === 0) return;
    let count = this.top;
    if (count * this.size.columns < MAX_LINE_BYTES) while (count > 0 && this.rows[count]!.wrapped) count--;
    if (count === 0) return;
    const released = joinRows(this.rows.splice(0, count));
    this.buffer.append(this.rows[0]!.wrapped ? released : `${released}\n`);
    this.buffer.sealAll();
    this.index -= count;
  }
}
