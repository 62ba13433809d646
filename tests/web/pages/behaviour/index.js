// Each check gives the same answer with unlost as the browser gives without it.
import {until} from '../kit.js';
import buffers from './buffers.js';
import errors from './errors.js';
import images from './images.js';
import objects from './objects.js';
import passes from './passes.js';
import {device} from './shared.js';

const CHECKS = {...objects, ...errors, ...buffers, ...passes, ...images};

export async function answers() {
  const found = {};
  for (const [name, check] of Object.entries(CHECKS)) found[name] = await check();
  return found;
}

/** The checks leave other devices behind, so an event would not say that this one is back. */
export const recovery = () => until(() => unlost.getCounters(device).recoveries);
