import { outlookOf } from '../engine/outlook';
import { type Configuration, tighten } from '../engine/settings';
import { storedOrGiven } from '../engine/storedSettings';
import { outlookText } from '../tools/outlookText';

/** The shell and system, under the settings that the engine will follow for this client. */
export function describeOutlook(given: Configuration): string {
  try {
    return outlookText(outlookOf({ ...given, settings: tighten(storedOrGiven(given), given.limits) }));
  } catch {
    // The settings are damaged, which every call will say.
    return '';
  }
}
