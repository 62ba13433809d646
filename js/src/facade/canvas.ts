// GPUCanvasContext stays the browser's. These replace its methods, and leave alone any context that
// is configured with an unprotected device.
import {readCanvasConfiguration} from '#generated/bridge.js';
import {SurfaceConfiguration, SurfaceDescriptor, SurfaceTexture} from '#generated/constants.js';
import {stateIfDevice, wrapTexture, writeCanvasConfiguration} from '#generated/facade.js';
import {CANVAS_FORMATS} from '../bridge/surface.ts';
import {getU32, setU32} from '../heap.ts';
import {addHook, hooks} from '../hooks.ts';
import {wasm} from '../layer.ts';
import * as native from '../native.ts';
import {writeHook} from './members.ts';
import {allocate, withScratch} from './scratch.ts';
import type {DeviceState} from './state.ts';
import {type Still, dropStill, takeStillOnceIdle} from './stills.ts';
import {type TextureState, expire, newTexture} from './texture.ts';

interface Frame {
  object: GPUTexture;
  state: TextureState;
  /** The browser's at the time. While that is current, so is this. */
  real?: GPUTexture;
  recoveries: number;
}

export interface Surface {
  handle: number;
  hook: number;
  device: DeviceState;
  configuration: Required<GPUCanvasConfiguration>;
  /** As the layer last heard. */
  size: {width: number; height: number};
  frame?: Frame;
  still?: Still;
  /** For the canvas to fall idle. */
  waiting?: boolean;
}

const surfaces = new WeakMap<GPUCanvasContext, Surface>();

function close([handle, hook]: [number, number]): void {
  wasm.SurfaceRelease(handle);
  hooks.delete(hook);
}

const registry = new FinalizationRegistry(close);

/** Apart, so that the hook holds nothing but the reference. */
const hookFor = (context: WeakRef<GPUCanvasContext>): number =>
  addHook({context: () => context.deref()});

function open(context: GPUCanvasContext, device: DeviceState): Surface {
  const hook = hookFor(new WeakRef(context));
  const descriptor = allocate(SurfaceDescriptor.SIZE);
  writeHook(descriptor, hook);
  const surface = {
    handle: wasm.InstanceCreateSurface(device.adapter.instance, descriptor),
    hook,
    device,
  } as Surface;
  surfaces.set(context, surface);
  registry.register(surface, [surface.handle, hook], surface);
  return surface;
}

function dropFrame(surface: Surface): void {
  if (surface.frame) expire(surface.frame.state);
  surface.frame = undefined;
  dropStill(surface);
}

function leave(context: GPUCanvasContext): void {
  const surface = surfaces.get(context);
  if (!surface) return;
  surfaces.delete(context);
  registry.unregister(surface);
  close([surface.handle, surface.hook]);
  dropFrame(surface);
}

function apply(surface: Surface, {width, height}: Surface['size']): void {
  const at = writeCanvasConfiguration(
    allocate(SurfaceConfiguration.SIZE),
    surface.configuration,
    surface.device,
  );
  setU32(at + SurfaceConfiguration.width, width);
  setU32(at + SurfaceConfiguration.height, height);
  writeHook(at, surface.hook);
  surface.size = {width, height};
  wasm.SurfaceConfigure(surface.handle, at);
}

function check(device: DeviceState, configuration: unknown): Surface['configuration'] {
  const at = writeCanvasConfiguration(allocate(SurfaceConfiguration.SIZE), configuration, device);
  const read = readCanvasConfiguration(at);
  if (!CANVAS_FORMATS.includes(read.format))
    throw TypeError(`A canvas cannot have the format '${read.format}'`);
  if (read.usage & GPUTextureUsage.TRANSIENT_ATTACHMENT)
    throw TypeError('A canvas cannot be transient');
  const toneMapping = {mode: read.toneMapping?.mode ?? 'standard'};
  return {...read, device: device.object, colorSpace: read.colorSpace ?? 'srgb', toneMapping};
}

function peek(context: GPUCanvasContext): GPUTexture | undefined {
  try {
    return native.getCurrentTexture.call(context);
  } catch {
    return undefined; // It was configured while the device was away.
  }
}

function acquire(context: GPUCanvasContext, surface: Surface): Frame {
  const {
    device,
    configuration: {format, usage},
  } = surface;
  const {width, height} = context.canvas;
  // With no device, the layer cannot see the canvas's size for itself.
  if (device.away && (width !== surface.size.width || height !== surface.size.height))
    apply(surface, context.canvas);
  const at = allocate(SurfaceTexture.SIZE);
  wasm.SurfaceGetCurrentTexture(surface.handle, at);
  const handle = getU32(at + SurfaceTexture.texture);
  if (!handle) throw new DOMException('The canvas has no texture to give', 'InvalidStateError');
  surface.size = {width, height};
  const state = newTexture(handle, device, '', {
    size: {width, height, depthOrArrayLayers: 1},
    mipLevelCount: 1,
    sampleCount: 1,
    dimension: '2d',
    format,
    usage,
  });
  state.views = [];
  return {object: wrapTexture(state), state, real: peek(context), recoveries: device.recoveries};
}

export const CONTEXT_METHODS: Partial<GPUCanvasContext> & ThisType<GPUCanvasContext> = {
  configure(configuration) {
    const device: DeviceState | undefined = stateIfDevice(configuration?.device);
    if (!device) {
      leave(this);
      return native.configure.call(this, configuration);
    }
    withScratch(() => {
      const {canvas} = this;
      const checked = check(device, configuration);
      if (surfaces.get(this)?.device !== device) leave(this);
      const surface = surfaces.get(this) ?? open(this, device);
      surface.configuration = checked;
      apply(surface, canvas);
      dropFrame(surface);
    });
  },

  unconfigure() {
    leave(this);
    return native.unconfigure.call(this);
  },

  getConfiguration() {
    const kept = surfaces.get(this)?.configuration;
    if (!kept) return native.getConfiguration.call(this);
    return {...kept, viewFormats: [...kept.viewFormats], toneMapping: {...kept.toneMapping}};
  },

  getCurrentTexture() {
    const surface = surfaces.get(this);
    if (!surface) return native.getCurrentTexture.call(this);
    const {frame, device} = surface;
    const {width, height} = this.canvas;
    if (
      frame &&
      frame.recoveries === device.recoveries &&
      frame.state.width === width &&
      frame.state.height === height &&
      frame.real === peek(this)
    )
      return frame.object;
    surface.frame = withScratch(() => acquire(this, surface));
    if (frame) expire(frame.state);
    dropStill(surface);
    takeStillOnceIdle(surface, this.canvas);
    return surface.frame.object;
  },
};
