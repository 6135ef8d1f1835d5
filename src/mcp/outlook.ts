import { outlookOf } from '../engine/outlook';
import { type Configuration, DEFAULT_SETTINGS, tighten } from '../engine/settings';
import { StoredSettings } from '../engine/storedSettings';
import { outlookText } from '../tools/outlookText';
import { hasStateDirectory } from '../transcript/store/stateDirectory';

/** The shell and system, under the settings that the engine will follow for this client. */
export function describeOutlook({ folders: [first = ''], environment, limits }: Configuration): string {
  try {
    // Merely connecting leaves no trace.
    const settings = hasStateDirectory(first) ? new StoredSettings(first).read().settings : DEFAULT_SETTINGS;
    return outlookText(outlookOf({ environment, settings: tighten(settings, limits) }));
  } catch {
    // The settings are damaged, which every call will say.
    return '';
  }
}
