// Buffers and their mappings. A mapped range is a copy of the layer's, so that it can be detached.
import {BufferDescriptor, MapAsyncStatus} from '#generated/constants.js';
import {wrapBuffer, writeBufferDescriptor} from '#generated/facade.js';
import {bytesAt, getU32, getU64, malloc, module, setU32, u8} from '../heap.ts';
import {listenOnce, wasm} from '../layer.ts';
import {writeBytes} from './commands.ts';
import {operationError, toU32, toU64} from './convert.ts';
import {allocate} from './scratch.ts';
import {type DeviceState, type State, newState, takeLabel} from './state.ts';

const MAP_WRITE = 2;
const COPY_DST = 8;
const MOST_MAPPED_IN_HEAP = 16 << 20;
/** No mapping can be as large as this, so the layer refuses it as it would anything larger. */
const TOO_LARGE = 2 ** 32 - 8;

interface Mapping {
  offset: number;
  size: number;
  writes: boolean;
  /** It holds only zeros. */
  fresh: boolean;
  /** The layer does not know of it, and gets its ranges as writes. */
  outside?: boolean;
  ranges: {offset: number; size: number; bytes: ArrayBuffer}[];
  /** While it is pending. */
  abort?(): void;
}

interface BufferState extends State {
  size: number;
  usage: number;
  mapState: GPUBufferMapState;
  mapping?: Mapping;
  weak?: WeakRef<State>;
}

function beginMapping(buffer: BufferState, mapState: GPUBufferMapState, mapping: Mapping): void {
  buffer.mapState = mapState;
  buffer.mapping = mapping;
  buffer.device.mapped.add((buffer.weak ??= new WeakRef(buffer)));
}

/** Fresh memory costs more to touch than to fill, so the last large range serves again. */
let spare: WeakRef<ArrayBuffer> | undefined;
const WORTH_KEEPING = 1 << 16;

function takeBytes(size: number): ArrayBuffer {
  const bytes = size >= WORTH_KEEPING ? spare?.deref() : undefined;
  if (bytes?.byteLength !== size) return new ArrayBuffer(size);
  spare = undefined;
  return bytes;
}

function endMapping(buffer: BufferState, store: boolean): void {
  const {mapping} = buffer;
  if (!mapping) return;
  buffer.mapState = 'unmapped';
  buffer.mapping = undefined;
  buffer.device.mapped.delete(buffer.weak!);
  mapping.abort?.();
  for (const {offset, size, bytes} of mapping.ranges) {
    if (bytes.detached) continue;
    if (store && mapping.outside) {
      writeBytes(buffer.device.queueState, buffer, offset, new Uint8Array(bytes));
    } else if (store && mapping.writes) {
      const at = wasm.BufferGetMappedRange(buffer.handle, offset, size);
      if (at) u8.set(new Uint8Array(bytes), at);
    }
    const moved = bytes.transfer();
    if (size >= WORTH_KEEPING && !mapping.fresh) spare = new WeakRef(moved);
  }
}

export function unmapAll(device: DeviceState): void {
  for (const weak of device.mapped) {
    const buffer = weak.deref();
    if (buffer) endMapping(buffer as BufferState, false);
  }
}

export function deviceCreateBuffer(device: DeviceState, descriptor: unknown): GPUBuffer {
  const at = writeBufferDescriptor(allocate(BufferDescriptor.SIZE), descriptor, device);
  const label = takeLabel();
  const size = getU64(at + BufferDescriptor.size);
  const usage = getU32(at + BufferDescriptor.usage);
  const mapped = getU32(at + BufferDescriptor.mappedAtCreation);
  if (mapped && size % 4)
    throw RangeError('A buffer that is mapped at creation needs a size in fours');
  const outside = !!mapped && size > MOST_MAPPED_IN_HEAP && usage !== 0 && !(usage & MAP_WRITE);
  if (outside) {
    setU32(at + BufferDescriptor.mappedAtCreation, 0);
    setU32(at + BufferDescriptor.usage, usage | COPY_DST);
  } else if (mapped) {
    // The layer would end the device for want of this memory, where a browser only throws.
    module.free(malloc(size));
  }

  const buffer = newState(
    'Buffer',
    wasm.DeviceCreateBuffer(device.handle, at),
    device,
    label,
  ) as BufferState;
  Object.assign(buffer, {size, usage, mapState: 'unmapped', mapping: undefined, weak: undefined});
  if (mapped)
    beginMapping(buffer, 'mapped', {
      offset: 0,
      size,
      writes: true,
      fresh: true,
      outside,
      ranges: [],
    });
  return wrapBuffer(buffer);
}

export function bufferMapAsync(
  buffer: BufferState,
  how: unknown,
  from: unknown = 0,
  length?: unknown,
): Promise<void> {
  const mode = toU32(how, 'The mode');
  const offset = toU64(from, 'The offset');
  const size = length === undefined ? Math.max(buffer.size - offset, 0) : toU64(length, 'The size');
  return new Promise((resolve, reject) => {
    const abort = (message = 'The buffer was unmapped before its map was done') =>
      reject(new DOMException(message, 'AbortError'));
    const mapping: Mapping = {
      offset,
      size,
      writes: mode === MAP_WRITE,
      fresh: false,
      ranges: [],
      abort,
    };
    // For one that is mapped, the layer is still called, to raise the error.
    if (buffer.mapping) reject(operationError(`The buffer is ${buffer.mapState} already`));
    if (buffer.mapState === 'pending') return;
    if (!buffer.mapping) beginMapping(buffer, 'pending', mapping);

    const listener = listenOnce((status, _value, message) => {
      if (buffer.mapping !== mapping) return;
      mapping.abort = undefined;
      if (status === MapAsyncStatus.Success) {
        buffer.mapState = 'mapped';
        return resolve();
      }
      endMapping(buffer, false);
      if (status === MapAsyncStatus.Aborted) abort(message);
      else reject(operationError(message));
    });
    wasm.BufferMapAsync(
      buffer.handle,
      mode,
      Math.min(offset, TOO_LARGE),
      Math.min(size, TOO_LARGE),
      listener,
    );
  });
}

export function bufferGetMappedRange(
  buffer: BufferState,
  from: unknown = 0,
  length?: unknown,
): ArrayBuffer {
  const offset = toU64(from, 'The offset');
  const size = length === undefined ? Math.max(buffer.size - offset, 0) : toU64(length, 'The size');
  const {mapping} = buffer;
  if (!mapping || mapping.abort) throw operationError('The buffer is not mapped');
  if (offset % 8 || size % 4)
    throw operationError('A mapped range needs an offset in eights and a size in fours');
  if (offset < mapping.offset || offset + size > mapping.offset + mapping.size)
    throw operationError('The range lies outside the mapping');
  if (mapping.ranges.some((it) => offset < it.offset + it.size && it.offset < offset + size))
    throw operationError('The range overlaps one that was given before');

  const at = !mapping.fresh && wasm.BufferGetMappedRange(buffer.handle, offset, size);
  const bytes = at ? takeBytes(size) : new ArrayBuffer(size);
  if (at) new Uint8Array(bytes).set(bytesAt(at, size));
  mapping.ranges.push({offset, size, bytes});
  return bytes;
}

export function bufferUnmap(buffer: BufferState): void {
  if (!buffer.mapping) return;
  endMapping(buffer, true);
  wasm.BufferUnmap(buffer.handle);
}

export function bufferDestroy(buffer: BufferState): void {
  endMapping(buffer, false);
  wasm.BufferDestroy(buffer.handle);
}
