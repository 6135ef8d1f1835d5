// The entry of dist/watchdog.js, which is run once the engine named by its argument has gone.
import { linuxSystem } from '../process/linux/linuxSystem';
import { clearUpAfter } from './watchdogSweep';

const engineId = process.argv[2] ?? '';
if (!/^[0-9a-f]{12}$/.test(engineId)) throw new Error('The watchdog is started by the engine, with its id.');
void clearUpAfter(engineId, linuxSystem, 'justDied');
