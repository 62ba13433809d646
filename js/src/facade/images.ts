// Images and video. To the layer each is a *carrier*: a texture that nothing has written, and so is
// simply made again after a loss. Whenever the bridge makes it, a hook fills it from a snapshot.
import {readExtent3DDict, readTexelCopyTextureInfo} from '#generated/bridge.js';
import {
  Extent3D,
  PredefinedColorSpaceValues,
  TexelCopyTextureInfo,
  TextureDescriptor,
} from '#generated/constants.js';
import {
  toTexture,
  wrapExternalTexture,
  writeExtent3DDictOrList,
  writeTexelCopyTextureInfo,
  writeTextureDescriptor,
} from '#generated/facade.js';
import {setU32} from '../heap.ts';
import {addHook, hooks} from '../hooks.ts';
import {listenOnce, wasm} from '../layer.ts';
import {
  type Dictionary,
  isIterable,
  throwWrongType,
  toDictionary,
  toEnum,
  toTuple,
  toU32,
} from './convert.ts';
import {losses} from './device.ts';
import {writeHook} from './members.ts';
import {allocate} from './scratch.ts';
import {type Snapshot, classOf, dropSnapshot, snapshotBytes, takeSnapshot} from './snapshots.ts';
import {type DeviceState, type State, newState, retire, takeLabel} from './state.ts';
import type {TextureState} from './texture.ts';

type Source = GPUCopyExternalImageSource;
type Make = (device: GPUDevice, descriptor: GPUTextureDescriptor, image: Source) => object;

const COPY_SRC = 1;
const COPY_DST = 2;
const TEXTURE_BINDING = 4;
const RENDER_ATTACHMENT = 16;
/** Past this, a checkpoint saves what was made of the snapshots, which lets them go. */
const MOST_SNAPSHOT_BYTES = 256 << 20;

export function destroyCarrier(carrier: number): void {
  wasm.TextureDestroy(carrier);
  wasm.TextureRelease(carrier);
}

/** An image to make a carrier of. The page's own serves the first time, if it is given. */
export interface Image {
  snapshot: Snapshot;
  original?: Source;
}

function imageOf(
  device: DeviceState,
  source: Source,
  colorSpace: PredefinedColorSpace,
  use: (real: GPUDevice) => void,
): Image {
  try {
    const snapshot = takeSnapshot(source, colorSpace);
    return {snapshot, original: snapshot.sourceIsGoodAt === losses ? source : undefined};
  } catch (error) {
    // Browsers differ in what they throw for an image that cannot be used, so this one is asked.
    const {real} = device.link;
    real.pushErrorScope('validation');
    try {
      use(real);
    } finally {
      real.popErrorScope().catch(() => {});
    }
    throw error;
  }
}

/** Takes over the snapshot, and returns a handle. Throws what the browser throws for the image. */
function newCarrier(
  device: DeviceState,
  descriptor: GPUTextureDescriptor,
  {snapshot, original}: Image,
  make: Make,
): number {
  const at = writeTextureDescriptor(allocate(TextureDescriptor.SIZE), descriptor, device);
  takeLabel();
  let first: {original?: Source; thrown?: unknown} | undefined = {original};
  const id = addHook({
    makeTexture(real, translated) {
      try {
        return make(real, translated, first?.original ?? snapshot.image!);
      } catch (error) {
        if (!first) throw error;
        first.thrown = error;
        return real.createTexture({size: [1], format: 'rgba8unorm', usage: COPY_SRC});
      }
    },
  });
  writeHook(at, id);
  const carrier = wasm.DeviceCreateTexture(device.handle, at);
  const {thrown} = first;
  first = undefined;

  const onGone = (): void => void wasm.forgetContents(carrier);
  snapshot.onGone.add(onGone);
  wasm.whenForgotten(
    carrier,
    listenOnce(() => {
      hooks.delete(id);
      snapshot.onGone.delete(onGone);
      dropSnapshot(snapshot);
    }),
  );
  if (snapshotBytes > MOST_SNAPSHOT_BYTES) wasm.checkpoint(device.handle);
  if (!thrown) return carrier;
  destroyCarrier(carrier);
  throw thrown;
}

function toColorSpace(value: unknown = 'srgb'): PredefinedColorSpace {
  toEnum(PredefinedColorSpaceValues, value, 'colorSpace');
  return `${value}` as PredefinedColorSpace;
}

function toOrigin(value: unknown): GPUOrigin2DDict {
  const {x, y} = toDictionary(value, 'GPUOrigin2D');
  return {
    x,
    y,
    ...(isIterable(value) &&
      Object.fromEntries(
        toTuple(value, 0, 2, 'GPUOrigin2D').map((number, i) => ['xy'[i], number]),
      )),
  } as GPUOrigin2DDict;
}

/** Whether the browser would take the copy, as far as the destination decides. */
function fits(
  texture: TextureState,
  {mipLevel, origin, aspect}: Dictionary,
  size: Required<GPUExtent3DDict>,
): boolean {
  const {x, y, z} = origin as Required<GPUOrigin3DDict>;
  const mip = mipLevel as number;
  const usage = COPY_DST | RENDER_ATTACHMENT;
  return (
    (texture.usage & usage) === usage &&
    texture.dimension === '2d' &&
    texture.sampleCount === 1 &&
    !/int|depth|stencil|snorm/.test(texture.format) &&
    aspect === 'all' &&
    mip < texture.mipLevelCount &&
    x + size.width <= Math.max(texture.width >> mip, 1) &&
    y + size.height <= Math.max(texture.height >> mip, 1) &&
    z + size.depthOrArrayLayers <= texture.depthOrArrayLayers
  );
}

export interface Copy {
  from: Omit<GPUCopyExternalImageSourceInfo, 'source'>;
  to: {format: GPUTextureFormat; colorSpace: PredefinedColorSpace; premultipliedAlpha: boolean};
  size: Required<GPUExtent3DDict>;
  /** If not, the browser raises an error. */
  valid: boolean;
}

const shapeOf = ({to, size, valid}: Copy): GPUTextureDescriptor => ({
  label: 'the destination of copyExternalImageToTexture',
  size: [size.width || 1, size.height || 1],
  format: valid ? to.format : 'rgba8unorm',
  usage: COPY_SRC | COPY_DST | (valid ? RENDER_ATTACHMENT : 0),
});

const copier =
  ({from, to, size}: Copy): Make =>
  (real, descriptor, source) => {
    const texture = real.createTexture(descriptor);
    real.queue.copyExternalImageToTexture({...from, source}, {...to, texture}, size);
    return texture;
  };

export const carrierOfCopy = (device: DeviceState, image: Image, copy: Copy): number =>
  newCarrier(device, shapeOf(copy), image, copier(copy));

export function queueCopyExternalImageToTexture(
  queue: State,
  source: unknown,
  destination: unknown,
  extent: unknown,
): void {
  const {device} = queue;
  const from = toDictionary(source, 'GPUCopyExternalImageSourceInfo');
  const to = toDictionary(destination, 'GPUCopyExternalImageDestInfo');
  const target: TextureState = toTexture(to.texture, "The destination's texture");
  const placeAt = writeTexelCopyTextureInfo(allocate(TexelCopyTextureInfo.SIZE), to, device);
  const sizeAt = writeExtent3DDictOrList(allocate(Extent3D.SIZE), extent, device);
  const size = readExtent3DDict(sizeAt);
  const {x = 0, y = 0} = toOrigin(from.origin);
  const origin = [toU32(x, 'The origin'), toU32(y, 'The origin')];
  const copy: Copy = {
    from: {origin, flipY: !!from.flipY},
    size,
    valid: fits(target, readTexelCopyTextureInfo(placeAt), size),
    to: {
      format: target.format,
      colorSpace: toColorSpace(to.colorSpace),
      premultipliedAlpha: !!to.premultipliedAlpha,
    },
  };
  const original = from.source as Source;
  const image = imageOf(device, original, copy.to.colorSpace, (real) =>
    copier(copy)(real, shapeOf(copy), original),
  );

  const carrier = carrierOfCopy(device, image, copy);
  if (copy.valid && size.width * size.height * size.depthOrArrayLayers) {
    const carrierAt = allocate(TexelCopyTextureInfo.SIZE);
    const commands = allocate(4);
    setU32(carrierAt + TexelCopyTextureInfo.texture, carrier);
    const encoder = wasm.DeviceCreateCommandEncoder(device.handle, 0);
    wasm.CommandEncoderCopyTextureToTexture(encoder, carrierAt, placeAt, sizeAt);
    const finished = wasm.CommandEncoderFinish(encoder, 0);
    setU32(commands, finished);
    wasm.QueueSubmit(queue.handle, 1, commands);
    wasm.CommandBufferRelease(finished);
    wasm.CommandEncoderRelease(encoder);
  }
  destroyCarrier(carrier);
}

interface VideoTexture {
  source: WeakRef<HTMLVideoElement | VideoFrame>;
  carrier: number;
  view: State;
  /** A later frame of its video has been imported. */
  outdated: boolean;
  /** Until the task that imported it is over. */
  young: boolean;
}

const videoTextures = new Set<VideoTexture>();
const VIDEO_CHECK_MS = 1000;
let timer: ReturnType<typeof setTimeout> | undefined;

/** Each holds a frame, so none is left for a finalizer. */
export function expireVideoTextures(): void {
  if (!videoTextures.size) return;
  for (const it of videoTextures) {
    const source = it.source.deref();
    if (source && (source as VideoFrame).codedWidth !== 0 && (it.young || !it.outdated)) continue;
    videoTextures.delete(it);
    destroyCarrier(it.carrier);
    retire(it.view);
  }
  timer ??= setTimeout(() => {
    timer = undefined;
    expireVideoTextures();
  }, VIDEO_CHECK_MS);
}

const importer =
  (colorSpace: PredefinedColorSpace, label: string): Make =>
  (real, _descriptor, source) => {
    const texture = real.importExternalTexture({source: source as VideoFrame, colorSpace, label});
    return {createView: () => texture, destroy() {}};
  };

export function deviceImportExternalTexture(
  device: DeviceState,
  descriptor: unknown,
): GPUExternalTexture {
  const given = toDictionary(descriptor, 'GPUExternalTextureDescriptor');
  const source = given.source as HTMLVideoElement | VideoFrame;
  const colorSpace = toColorSpace(given.colorSpace);
  const label = `${given.label ?? ''}`.toWellFormed();
  if (!/^(HTMLVideoElement|VideoFrame)$/.test(classOf(source)))
    throwWrongType('The source', 'VideoFrame');

  const shape = {label, size: [1], format: 'rgba8unorm' as const, usage: TEXTURE_BINDING};
  const make = importer(colorSpace, label);
  const carrier = newCarrier(
    device,
    shape,
    imageOf(device, source, colorSpace, (real) => make(real, shape, source)),
    make,
  );
  const view = newState('TextureView', wasm.TextureCreateView(carrier, 0), device, label);
  for (const it of videoTextures)
    it.outdated ||= it.source.deref() === source && classOf(source) !== 'VideoFrame';
  const added = {source: new WeakRef(source), carrier, view, outdated: false, young: true};
  setTimeout(() => {
    added.young = false;
  });
  videoTextures.add(added);
  expireVideoTextures();
  return wrapExternalTexture(view);
}
