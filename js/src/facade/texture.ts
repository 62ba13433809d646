// Textures and their views.
import {readTextureDescriptor} from '#generated/bridge.js';
import {TextureDescriptor, TextureViewDescriptor} from '#generated/constants.js';
import {
  wrapTexture,
  wrapTextureView,
  writeTextureDescriptor,
  writeTextureViewDescriptor,
} from '#generated/facade.js';
import {wasm} from '../layer.ts';
import {CORE} from './compatibility.ts';
import {allocate} from './scratch.ts';
import {type DeviceState, type State, newState, retire, takeLabel} from './state.ts';

type Attributes = Pick<
  GPUTexture,
  | 'width'
  | 'height'
  | 'depthOrArrayLayers'
  | 'mipLevelCount'
  | 'sampleCount'
  | 'dimension'
  | 'format'
  | 'usage'
  | 'textureBindingViewDimension'
>;

export interface TextureState extends State, Attributes {
  defaultView?: State;
  /** Of a canvas's texture, which takes them with it when it expires. */
  views?: State[];
}

/** `descriptor` has every default filled in. */
export function newTexture(
  handle: number,
  device: DeviceState,
  label: string,
  descriptor: GPUTextureDescriptor,
): TextureState {
  const {width, height, depthOrArrayLayers} = descriptor.size as Required<GPUExtent3DDict>;
  const {mipLevelCount, sampleCount, dimension, format, usage} =
    descriptor as Required<GPUTextureDescriptor>;
  const textureBindingViewDimension = device.enabled.has(CORE)
    ? undefined
    : (descriptor.textureBindingViewDimension ??
      (dimension === '2d' && depthOrArrayLayers > 1 ? '2d-array' : dimension));
  return Object.assign(newState('Texture', handle, device, label), {
    width,
    height,
    depthOrArrayLayers,
    mipLevelCount,
    sampleCount,
    dimension,
    format,
    usage,
    textureBindingViewDimension,
    defaultView: undefined,
    views: undefined,
  });
}

export function deviceCreateTexture(device: DeviceState, descriptor: unknown): GPUTexture {
  const at = writeTextureDescriptor(allocate(TextureDescriptor.SIZE), descriptor, device);
  const label = takeLabel();
  return wrapTexture(
    newTexture(
      wasm.DeviceCreateTexture(device.handle, at),
      device,
      label,
      readTextureDescriptor(at),
    ),
  );
}

/** An offscreen canvas's texture may never expire, so its further views are left to the finalizer. */
const MOST_VIEWS = 8;

function newView(texture: TextureState, descriptor: number, label: string): State {
  const view = newState(
    'TextureView',
    wasm.TextureCreateView(texture.handle, descriptor),
    texture.device,
    label,
  );
  if (texture.views && texture.views.length < MOST_VIEWS) texture.views.push(view);
  return view;
}

export function textureCreateView(texture: TextureState, descriptor: unknown): GPUTextureView {
  const at =
    descriptor === undefined
      ? 0
      : writeTextureViewDescriptor(
          allocate(TextureViewDescriptor.SIZE),
          descriptor,
          texture.device,
        );
  return wrapTextureView(newView(texture, at, takeLabel()));
}

/** For a texture that is given where a view is expected. */
export const defaultViewOf = (texture: TextureState): State =>
  (texture.defaultView ??= newView(texture, 0, ''));

/** For a canvas's texture that is no longer current. */
export function expire(frame: TextureState): void {
  wasm.TextureDestroy(frame.handle);
  frame.views!.forEach(retire);
  frame.views = undefined;
  retire(frame);
}
