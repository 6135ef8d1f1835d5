// The entry of dist/watchdog.js, which is run once the engine named by its argument has gone.
import { ENGINE_ID } from '../process/ledger';
import { linuxSystem } from '../process/linux/linuxSystem';
import { clearUpAfter } from './watchdogSweep';

const engineId = process.argv.at(-1) ?? '';
if (!ENGINE_ID.test(engineId)) throw new Error('The watchdog is started by the engine, with its id.');
void clearUpAfter(engineId, linuxSystem, 'justDied');
