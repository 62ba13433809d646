// The queue, and the commands that take bytes.
import {
  readExtent3DDict,
  readTexelCopyBufferLayout,
  readTexelCopyTextureInfo,
} from '#generated/bridge.js';
import {QueueWorkDoneStatus} from '#generated/constants.js';
import {arrayOf, bytesAt, getU32, indexOf, u32, u8} from '../heap.ts';
import {answer, attempt} from './callbacks.ts';
import {readList} from './members.ts';
import {connections, objects} from './objects.ts';

export function queueSubmit(queue: number, count: number, handles: number): void {
  connections[queue].beforeSubmit();
  objects[queue].submit(readList(count, handles, 4, (at) => objects[getU32(at)]));
}

export function queueWriteBuffer(
  queue: number,
  buffer: number,
  offset: number,
  data: number,
  size: number,
): void {
  objects[queue].writeBuffer(objects[buffer], offset, arrayOf(data), indexOf(data), size);
}

export function queueWriteTexture(
  queue: number,
  destination: number,
  data: number,
  size: number,
  layout: number,
  extent: number,
): void {
  objects[queue].writeTexture(
    readTexelCopyTextureInfo(destination),
    bytesAt(data, size),
    readTexelCopyBufferLayout(layout),
    readExtent3DDict(extent),
  );
}

export function queueOnSubmittedWorkDone(queue: number, info: number): number {
  return answer(
    info,
    attempt(() => connections[queue].workDone()),
    () => [QueueWorkDoneStatus.Success, ''],
    (error) => [QueueWorkDoneStatus.Error, error.message],
  );
}

// A render pass has a copy of its own, so that its calls, by far the most frequent, see one class.
export function computePassEncoderSetBindGroup(
  pass: number,
  index: number,
  group: number,
  count: number,
  offsets: number,
): void {
  if (count)
    objects[pass].setBindGroup(index >>> 0, objects[group] ?? null, u32, offsets >> 2, count);
  else objects[pass].setBindGroup(index >>> 0, objects[group] ?? null);
}

export function renderPassEncoderSetBindGroup(
  pass: number,
  index: number,
  group: number,
  count: number,
  offsets: number,
): void {
  if (count)
    objects[pass].setBindGroup(index >>> 0, objects[group] ?? null, u32, offsets >> 2, count);
  else objects[pass].setBindGroup(index >>> 0, objects[group] ?? null);
}

export const renderBundleEncoderSetBindGroup = computePassEncoderSetBindGroup;

export function computePassEncoderSetImmediates(
  pass: number,
  offset: number,
  data: number,
  size: number,
): void {
  objects[pass].setImmediates(offset >>> 0, u8, data, size);
}

export const renderPassEncoderSetImmediates = computePassEncoderSetImmediates;
export const renderBundleEncoderSetImmediates = computePassEncoderSetImmediates;
