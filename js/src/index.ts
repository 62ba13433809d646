import type * as Api from '../unlost.d.ts';
import {chosen} from './api.ts';

export const install: typeof Api.install = (options) => chosen().install(options);
export const getState: typeof Api.getState = (device) => chosen().getState(device);
export const getCounters: typeof Api.getCounters = (device) => chosen().getCounters(device);
export const retain: typeof Api.retain = (resource, retention) =>
  chosen().retain(resource, retention);
export const checkpoint: typeof Api.checkpoint = (device) => chosen().checkpoint(device);
export const loseDevice: typeof Api.loseDevice = (device, delayMs) =>
  chosen().loseDevice(device, delayMs);
export const requestUnprotectedAdapter: typeof Api.requestUnprotectedAdapter = (options) =>
  chosen().requestUnprotectedAdapter(options);
