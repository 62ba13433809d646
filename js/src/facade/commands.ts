// The queue, and the commands that have overloads or take bytes.
import {Extent3D, TexelCopyBufferLayout, TexelCopyTextureInfo} from '#generated/constants.js';
import {
  stateIfBuffer,
  toBindGroup,
  toBuffer,
  toCommandBuffer,
  writeExtent3DDictOrList,
  writeTexelCopyBufferLayout,
  writeTexelCopyTextureInfo,
} from '#generated/facade.js';
import {getU64, lend, setU32, setU64, takeBack, u8} from '../heap.ts';
import {listenOnce, wasm} from '../layer.ts';
import {operationError, throwWrongType, toArray, toBytes, toU32, toU64} from './convert.ts';
import {expireVideoTextures} from './images.ts';
import {allocate, reserve} from './scratch.ts';
import {type State, retire} from './state.ts';

/** Larger writes are lent to the layer, and not copied into its heap. */
const MOST_COPIED = 16 << 10;
const MOST_LENT = 2 ** 31 - 2 ** 16;

function copyIn(bytes: Uint8Array): number {
  const at = reserve(bytes.length);
  u8.set(bytes, at);
  return at;
}

/** Nothing else is lent between calls, so there is room. */
const pass = (bytes: Uint8Array<ArrayBuffer>): number =>
  bytes.length <= MOST_COPIED ? copyIn(bytes) : lend(bytes);

export function writeBytes(
  queue: State,
  buffer: State,
  offset: number,
  bytes: Uint8Array<ArrayBuffer>,
): void {
  if (bytes.length > MOST_LENT) {
    writeBytes(queue, buffer, offset + MOST_LENT, bytes.subarray(MOST_LENT));
    bytes = bytes.subarray(0, MOST_LENT);
  }
  const at = pass(bytes);
  wasm.QueueWriteBuffer(queue.handle, buffer.handle, offset, at, bytes.length);
  if (at < 0) takeBack(at);
}

export function queueWriteBuffer(
  queue: State,
  target: unknown,
  to: unknown,
  data: unknown,
  from: unknown,
  size: unknown,
): void {
  const buffer: State = toBuffer(target, "writeBuffer's buffer");
  const offset = toU64(to, "writeBuffer's offset");
  const bytes = toBytes(data, from, size, 'writeBuffer');
  if (bytes.length % 4) throw operationError('writeBuffer needs a size in fours');
  writeBytes(queue, buffer, offset, bytes);
}

export function queueWriteTexture(
  queue: State,
  destination: unknown,
  data: unknown,
  layout: unknown,
  size: unknown,
): void {
  const {device} = queue;
  const place = writeTexelCopyTextureInfo(allocate(TexelCopyTextureInfo.SIZE), destination, device);
  const layoutAt = writeTexelCopyBufferLayout(allocate(TexelCopyBufferLayout.SIZE), layout, device);
  const extent = writeExtent3DDictOrList(allocate(Extent3D.SIZE), size, device);
  // A program in WebAssembly passes its whole memory, with an offset.
  const all = toBytes(data, 0, undefined, 'writeTexture');
  const offset = getU64(layoutAt + TexelCopyBufferLayout.offset);
  const skipped = Math.min(offset, all.length);
  const bytes = all.subarray(skipped, skipped + MOST_LENT);
  setU64(layoutAt + TexelCopyBufferLayout.offset, offset - skipped);
  const at = pass(bytes);
  wasm.QueueWriteTexture(queue.handle, place, at, bytes.length, layoutAt, extent);
  if (at < 0) takeBack(at);
}

export function queueSubmit(queue: State, commandBuffers: unknown): void {
  const what = "submit's argument";
  const states: State[] = toArray(commandBuffers, what).map((it) => toCommandBuffer(it, what));
  const handles = reserve(4 * states.length);
  states.forEach(({handle}, i) => setU32(handles + 4 * i, handle));
  expireVideoTextures();
  wasm.QueueSubmit(queue.handle, states.length, handles);
  states.forEach(retire);
}

export const queueOnSubmittedWorkDone = (queue: State): Promise<void> =>
  new Promise((resolve) =>
    wasm.QueueOnSubmittedWorkDone(
      queue.handle,
      listenOnce(() => resolve()),
    ),
  );

export function commandEncoderCopyBufferToBuffer(
  encoder: State,
  source: unknown,
  ...rest: unknown[]
): void {
  const [from, destination, to, length] = stateIfBuffer(rest[0]) ? [0, rest[0], 0, rest[1]] : rest;
  const {handle, size} = toBuffer(source, 'The source');
  const offset = toU64(from, "The source's offset");
  const target = toBuffer(destination, 'The destination').handle;
  const targetOffset = toU64(to, "The destination's offset");
  const bytes = length === undefined ? Math.max(size - offset, 0) : toU64(length, 'The size');
  wasm.CommandEncoderCopyBufferToBuffer(
    encoder.handle,
    handle,
    offset,
    target,
    targetOffset,
    bytes,
  );
}

const toGroup = (group: unknown): number =>
  group === null || group === undefined ? 0 : toBindGroup(group, "setBindGroup's group").handle;

let offsetCount = 0;

/** Copies the offsets in, and leaves their number in `offsetCount`. */
function toOffsets(offsets: unknown, start: unknown, length: unknown): number {
  const what = "setBindGroup's offsets";
  let list: ArrayLike<unknown>;
  let first = 0;
  let count;
  if (start === undefined && length === undefined) {
    list =
      ArrayBuffer.isView(offsets) && 'length' in offsets
        ? (offsets as Uint32Array)
        : toArray(offsets, what);
    count = list.length;
  } else {
    list = offsets as Uint32Array;
    if ((offsets as Uint32Array)?.[Symbol.toStringTag] !== 'Uint32Array')
      throwWrongType(what, 'Uint32Array');
    first = toU64(start, 'The first offset');
    count = toU32(length, 'The number of offsets');
    if (first + count > list.length) throw RangeError(`${what} are too few`);
  }
  const at = reserve(4 * count);
  for (let i = 0; i < count; i++) setU32(at + 4 * i, toU32(list[first + i], what));
  offsetCount = count;
  return at;
}

type Setter = () => (...args: number[]) => void;

const setBindGroupBy =
  (set: Setter) =>
  (
    encoder: State,
    index: unknown,
    group: unknown,
    offsets: unknown,
    start: unknown,
    length: unknown,
  ): void => {
    const slot = toU32(index, 'The index');
    const at = offsets === undefined ? 0 : toOffsets(offsets, start, length);
    set()(encoder.handle, slot, toGroup(group), at && offsetCount, at);
  };

export const computePassEncoderSetBindGroup = setBindGroupBy(
  () => wasm.ComputePassEncoderSetBindGroup,
);
export const renderPassEncoderSetBindGroup = setBindGroupBy(
  () => wasm.RenderPassEncoderSetBindGroup,
);
export const renderBundleEncoderSetBindGroup = setBindGroupBy(
  () => wasm.RenderBundleEncoderSetBindGroup,
);

const setImmediatesBy =
  (set: Setter) =>
  (encoder: State, to: unknown, data: unknown, from: unknown, size: unknown): void => {
    const offset = toU32(to, 'The offset');
    const bytes = toBytes(data, from, size, 'setImmediates');
    if (bytes.length % 4) throw operationError('setImmediates needs a size in fours');
    set()(encoder.handle, offset, copyIn(bytes), bytes.length);
  };

export const computePassEncoderSetImmediates = setImmediatesBy(
  () => wasm.ComputePassEncoderSetImmediates,
);
export const renderPassEncoderSetImmediates = setImmediatesBy(
  () => wasm.RenderPassEncoderSetImmediates,
);
export const renderBundleEncoderSetImmediates = setImmediatesBy(
  () => wasm.RenderBundleEncoderSetImmediates,
);
