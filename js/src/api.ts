// The functions of unlost.d.ts.
import {stateIfBuffer, stateIfDevice, stateIfTexture} from '#generated/facade.js';
import type * as Api from '../unlost.d.ts';
import {countersOf} from './counters.ts';
import {toU32} from './facade/convert.ts';
import {devices} from './facade/device.ts';
import type {DeviceState} from './facade/state.ts';
import {installFacade} from './install.ts';
import {wasm} from './layer.ts';
import {requestAdapter} from './native.ts';
import {setOptions} from './options.ts';

/** As in unlost.h. */
const STATES: Api.DeviceState[] = ['running', 'lost', 'failed', 'destroyed'];
const RETENTIONS = {keep: 1, transient: 2};

/** A page may get two copies, by a script tag and in a bundle. The first to be installed serves both. */
const INSTALLED = Symbol.for('unlost');
const realm = globalThis as {[INSTALLED]?: typeof Api};

export const chosen = (): typeof Api => realm[INSTALLED] ?? own;

function stateOf(device: GPUDevice): DeviceState {
  const state = stateIfDevice(device);
  if (!state) throw TypeError('That is not a device that unlost protects');
  return state;
}

const own: typeof Api = {
  install(options = {}) {
    setOptions(options);
    if (!requestAdapter || realm[INSTALLED]) return;
    realm[INSTALLED] = own;
    installFacade();
  },

  getState: (device) =>
    stateIfDevice(device) ? STATES[wasm.getState(stateOf(device).handle)] : 'unprotected',

  getCounters: (device) => countersOf(stateOf(device)),

  retain(resource, retention) {
    const buffer = stateIfBuffer(resource);
    const state = buffer ?? stateIfTexture(resource);
    if (!state) throw TypeError('That is not a buffer or a texture that unlost protects');
    if (!Object.hasOwn(RETENTIONS, retention))
      throw TypeError(`'${retention}' is neither 'keep' nor 'transient'`);
    // A canvas's texture is the layer's to look after.
    if (!state.views && !state.retired)
      (buffer ? wasm.retainBuffer : wasm.retainTexture)(state.handle, RETENTIONS[retention]);
  },

  checkpoint: (device) => void wasm.checkpoint(stateOf(device).handle),

  loseDevice(device, delayMs = 0) {
    const delay = toU32(delayMs, 'The delay');
    for (const state of device ? [stateOf(device)] : [...devices].map((weak) => weak.deref()))
      if (state) wasm.loseDevice(state.handle, delay);
  },

  requestUnprotectedAdapter: async (options) =>
    requestAdapter?.call(navigator.gpu, options) ?? null,
};
