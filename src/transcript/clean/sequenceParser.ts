const BEL = 0x07;
const LF = 0x0a;
const CAN = 0x18;
const SUB = 0x1a;
const ESC = 0x1b;

/** Room for a link, a clipboard or a small image; also the most that an unterminated string can hide of one line. */
const MAX_STRING_LENGTH = 128 * 1024;

/** More than any real sequence needs. The excess is ignored. */
const MAX_PARAMETERS_LENGTH = 128;

export interface SequenceHandler {
  print(character: string): void;
  control(character: string): void;
  escape(final: string): void;
  controlSequence(parameters: string, final: string): void;
}

/** Splits code points into text, controls and ECMA-48 sequences. Strings (OSC, DCS, APC, PM, SOS) are discarded. */
export class SequenceParser {
  private state: 'text' | 'escape' | 'intermediate' | 'csi' | 'string' = 'text';
  private parameters = '';
  private stringLength = 0;
  /** Grows at the end of each sequence, but for colours and erasing in a row. */
  sequences = 0;

  constructor(private readonly handler: SequenceHandler) {}

  get idle(): boolean {
    return this.state === 'text';
  }

  reset(): void {
    this.state = 'text';
  }

  push(code: number): void {
    if (code === ESC) this.state = 'escape';
    else if (code === CAN || code === SUB) this.state = 'text';
    else if (this.state === 'string') this.continueString(code);
    else if (code < 0x20) this.handler.control(String.fromCharCode(code));
    else if (code >= 0x7f && code < 0xa0) return;
    else if (this.state === 'text' || code > 0x7f) {
      this.state = 'text';
      this.handler.print(String.fromCodePoint(code));
    } else if (this.state === 'csi') this.continueControlSequence(String.fromCharCode(code));
    else this.continueEscape(String.fromCharCode(code));
  }

  private continueEscape(character: string): void {
    if (character < '0') this.state = 'intermediate';
    else if (this.state === 'intermediate') this.state = 'text';
    else if (character === '[') {
      this.state = 'csi';
      this.parameters = '';
    } else if (']P_^X'.includes(character)) {
      this.state = 'string';
      this.stringLength = 0;
    } else {
      this.state = 'text';
      this.sequences++;
      this.handler.escape(character);
    }
  }

  private continueControlSequence(character: string): void {
    if (character >= '@') {
      this.state = 'text';
      if (character !== 'm' && character !== 'K') this.sequences++;
      this.handler.controlSequence(this.parameters, character);
    } else if (this.parameters.length < MAX_PARAMETERS_LENGTH) this.parameters += character;
  }

  /** Unlike a terminal, gives up at a newline: losing the rest of a log is worse than showing part of a payload. */
  private continueString(code: number): void {
    if (code === BEL || code === LF || ++this.stringLength >= MAX_STRING_LENGTH) this.state = 'text';
    if (code === BEL) this.sequences++;
    if (code === LF) this.handler.control('\n');
  }
}
