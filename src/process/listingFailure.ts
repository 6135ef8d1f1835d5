import { Refusal } from '../common/errors';
import type { ProcessInfo, TreeRoot } from './system';

/** The system did not say which processes or ports there are. That must never be taken to mean that there are none. */
export class ListingFailure extends Refusal {
  /** `found` are the processes that are safe to signal all the same. There may be others. */
  constructor(
    readonly reason: string,
    readonly found: ProcessInfo[] = [],
  ) {
    super(`processes could not be listed (${reason})`);
  }

  /** The root is left out, since it ends with its terminal, once the last output has been read. */
  withFound(found: ProcessInfo[], root: TreeRoot): ListingFailure {
    return new ListingFailure(
      this.reason,
      found.filter(({ pid }) => pid !== root.pid),
    );
  }
}
