// Puts the facade in the place of the browser's WebGPU.
import {CLASSES} from '#generated/facade.js';
import {requestProtectedAdapter} from './facade/adapter.ts';
import {CONTEXT_METHODS} from './facade/canvas.ts';
import {FRAME_FUNCTIONS} from './pacing.ts';

type Class = {prototype: object};

/** Makes a class look like the browser's, and takes its name. */
function expose(name: string, ours: Class, stateIf: (value: unknown) => unknown): void {
  const theirs = (globalThis as unknown as Record<string, Class | undefined>)[name];
  if (!theirs) return;
  // Pages test for a member to learn what the browser can do.
  for (const key of Object.getOwnPropertyNames(ours.prototype)) {
    if (!(key in theirs.prototype)) Reflect.deleteProperty(ours.prototype, key);
    else if (key !== 'constructor') Object.defineProperty(ours.prototype, key, {enumerable: true});
  }
  Object.defineProperty(ours.prototype, Symbol.toStringTag, {value: name, configurable: true});
  Object.defineProperties(ours, {
    name: {value: name},
    // An unprotected device still makes the browser's objects.
    [Symbol.hasInstance]: {
      value: (value: unknown) => !!stateIf(value) || value instanceof (theirs as typeof Object),
    },
  });
  Object.defineProperty(globalThis, name, {value: ours, writable: true, configurable: true});
}

function replace(target: object, methods: object): void {
  Object.assign(
    target,
    Object.fromEntries(Object.entries(methods).filter(([name]) => name in target)),
  );
}

export function installFacade(): void {
  for (const [name, [ours, stateIf]] of Object.entries(CLASSES))
    expose(name, ours as Class, stateIf as (value: unknown) => unknown);
  replace(GPU.prototype, {
    requestAdapter(this: GPU, options: unknown = undefined) {
      return requestProtectedAdapter(this, options);
    },
  });
  replace(globalThis.GPUCanvasContext?.prototype ?? {}, CONTEXT_METHODS);
  replace(globalThis, FRAME_FUNCTIONS);
}
