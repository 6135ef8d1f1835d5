export interface TerminalSize {
  columns: number;
  rows: number;
}

/** Wide, so that programs which cut their tables to the terminal rarely have to. */
export const FIXED_SIZE: TerminalSize = { columns: 250, rows: 50 };

/** Where an interactive job starts. A full screen of this size fits the default result. */
export const INTERACTIVE_SIZE: TerminalSize = { columns: 120, rows: 40 };
