// The bridge for C programs that Emscripten links. build.ts makes a --js-library of it.
export * as functions from '#generated/bridge.js';
export {countObjects} from './bridge/objects.ts';
export {attach, refreshViews, u8} from './heap.ts';
