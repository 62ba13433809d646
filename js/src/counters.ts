import type {Counters} from '../unlost.d.ts';
import type {DeviceState} from './facade/state.ts';
import {getF64, u8} from './heap.ts';
import {wasm} from './layer.ts';

/** In the order of wasm/api.c. */
const NAMES = [
  'losses',
  'recoveries',
  'lastRecoveryMs',
  'submissions',
  'replayedSubmissions',
  'restoredBytes',
  'checkpoints',
  'checkpointBytes',
  'journalSubmissions',
  'journalBytes',
  'savedBytes',
  'backendObjects',
] satisfies (keyof Counters)[];

export function countersOf(device: DeviceState): Counters {
  const at = wasm.getCounters(device.handle);
  return {
    ...Object.fromEntries(NAMES.map((name, i) => [name, getF64(at + 8 * i)])),
    heapBytes: u8.length,
  } as Counters;
}
