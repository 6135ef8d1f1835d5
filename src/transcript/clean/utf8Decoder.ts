/** Stands for bytes that are no character. Unlike U+FFFD, it cannot be mistaken for text that was really printed. */
export const MALFORMED = -1;

/** Decodes a byte at a time, replacing as the WHATWG standard does. TextDecoder cannot say where it stands. */
export class Utf8Decoder {
  private code = 0;
  private missing = 0;
  private lowest = 0x80;
  private highest = 0xbf;

  constructor(private readonly emit: (code: number) => void) {}

  get idle(): boolean {
    return this.missing === 0;
  }

  push(byte: number): void {
    if (this.missing > 0 && byte >= this.lowest && byte <= this.highest) {
      this.code = (this.code << 6) | (byte & 0x3f);
      this.lowest = 0x80;
      this.highest = 0xbf;
      if (--this.missing === 0) this.emit(this.code);
      return;
    }
    this.end();
    if (byte < 0x80) return this.emit(byte);
    if (byte < 0xc2 || byte > 0xf4) return this.emit(MALFORMED);
    this.missing = byte < 0xe0 ? 1 : byte < 0xf0 ? 2 : 3;
    this.code = byte & (0x3f >> this.missing);
    this.lowest = byte === 0xe0 ? 0xa0 : byte === 0xf0 ? 0x90 : 0x80;
    this.highest = byte === 0xed ? 0x9f : byte === 0xf4 ? 0x8f : 0xbf;
  }

  end(): void {
    if (this.missing === 0) return;
    this.missing = 0;
    this.emit(MALFORMED);
  }
}
