// The device that the checks share.
import {openKit} from '../kit.js';

export const kit = await openKit({
  label: 'the device',
  defaultQueue: {label: 'the queue'},
  requiredFeatures: ['timestamp-query', 'texture-component-swizzle'],
  requiredLimits: {maxBindGroups: 4, nonsense: undefined},
});
export const {device, queue, buffer, texture, run, errorOf, readBuffer, readTexture} = kit;
export const format = 'rgba8unorm';
export const canvasContext = () => new OffscreenCanvas(4, 4).getContext('webgpu');
export const attributes = (object) => {
  const found = {};
  for (const name in object) if (typeof object[name] !== 'function') found[name] = object[name];
  return found;
};
export const STORE = `@group(0) @binding(0) var<storage, read_write> out: u32;`;

export async function outcomeOf(check) {
  let answer;
  try {
    answer = check();
  } catch (error) {
    return `throws ${error.name}`;
  }
  return Promise.resolve(answer).catch(
    (error) => `rejects with ${error.name} ${error.reason ?? ''}`,
  );
}

export async function each(...checks) {
  const outcomes = [];
  for (const check of checks) outcomes.push(await outcomeOf(check));
  return outcomes;
}
export const errorsOf = (...actions) => each(...actions.map((action) => () => errorOf(action)));
