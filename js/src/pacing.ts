// While a device is away, a simulation's steps pile up in its journal, and all must be run later.
// Awaits on the GPU wait by themselves. Animation frames are held back here, once the pile is high.
import {countersOf} from './counters.ts';
import type {DeviceState} from './facade/state.ts';
import {journalBytes} from './options.ts';

/** Ten seconds of one step a frame. A renderer's frames replace one another, and never get here. */
const MOST_SUBMISSIONS = 600;

const {requestAnimationFrame: request, cancelAnimationFrame: cancel} = globalThis;

/** Each device that is away, with what its journal held at the loss. */
const away = new Map<DeviceState, {journalSubmissions: number; journalBytes: number}>();
/** By the number that the page was given. */
const held = new Map<number, FrameRequestCallback>();

function mustHold(): boolean {
  for (const [device, before] of away) {
    const now = countersOf(device);
    if (
      now.journalSubmissions > before.journalSubmissions + MOST_SUBMISSIONS ||
      now.journalBytes > (before.journalBytes + journalBytes) / 2
    )
      return true;
  }
  return false;
}

export function noteLoss(device: DeviceState): void {
  away.set(device, countersOf(device));
}

export function noteOutcome(device: DeviceState): void {
  away.delete(device);
  for (const id of held.keys()) {
    request((time) => {
      const callback = held.get(id);
      if (callback && !mustHold() && held.delete(id)) callback(time);
    });
  }
}

export const FRAME_FUNCTIONS = {
  requestAnimationFrame(callback: FrameRequestCallback): number {
    if (!away.size || typeof callback !== 'function') return request(callback);
    const id = request((time) => (mustHold() ? held.set(id, callback) : callback(time)));
    return id;
  },

  cancelAnimationFrame(id: number): void {
    held.delete(id);
    cancel(id);
  },
};
