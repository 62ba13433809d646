// The options of install(). Most are the layer's settings, which it reads as variables.
import type {Options} from '../unlost.d.ts';
import {usage} from './store.ts';

const GIB = 2 ** 30;

/** The variable of each, and its least value if it is a number. */
const SETTINGS: Record<keyof Options, [variable: string, least?: number]> = {
  firstDelayMs: ['FIRST_DELAY', 0],
  retryDelayMs: ['RETRY_DELAY', 0],
  attempts: ['ATTEMPTS', 0],
  deadlineMs: ['DEADLINE', 0],
  fallback: ['FALLBACK'],
  lossesInARow: ['LOSSES_IN_A_ROW', 1],
  lossesPerMinute: ['LOSSES_PER_MINUTE', 1],
  acceptDivergence: ['ACCEPT_DIVERGENCE'],
  quiet: ['QUIET'],
  checkpointIntervalMs: ['CHECKPOINT_INTERVAL', 0],
  journalBytes: ['JOURNAL_CAP', 0],
  memoryBytes: ['', 0],
};

/** The layer's own budget is that of its heap. Past it, bytes go to store.ts. */
export const variables = new Map([
  ['UNLOST_MEMORY_BUDGET', '64MiB'],
  ['UNLOST_SPILL_DIR', 'what the option memoryBytes allows'], // It only appears in a message.
]);
export let journalBytes = GIB / 4;

usage.budget = (((globalThis.navigator as {deviceMemory?: number})?.deviceMemory ?? 8) * GIB) / 2;

export function setOptions(options: Options): void {
  const given = Object.entries(options).filter(([, value]) => value !== undefined) as [
    keyof Options,
    unknown,
  ][];
  for (const [name, value] of given) {
    if (!Object.hasOwn(SETTINGS, name)) throw TypeError(`unlost has no option '${name}'`);
    const [, least] = SETTINGS[name];
    if (
      least === undefined
        ? typeof value !== 'boolean'
        : !Number.isSafeInteger(value) || Number(value) < least
    )
      throw TypeError(
        `unlost's option '${name}' must be ${least === undefined ? 'a boolean' : `a whole number from ${least}`}`,
      );
  }
  for (const [name, value] of given)
    if (SETTINGS[name][0]) variables.set(`UNLOST_${SETTINGS[name][0]}`, `${Number(value)}`);
  usage.budget = options.memoryBytes ?? usage.budget;
  journalBytes = options.journalBytes ?? journalBytes;
}
