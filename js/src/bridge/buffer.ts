// Mappings. C cannot reach the browser's ranges, so it gets copies in the heap.
import {MapAsyncStatus, Status} from '#generated/constants.js';
import {bytesAt, lend, malloc, takeBack, u8} from '../heap.ts';
import {answer, attempt} from './callbacks.ts';
import {unlessAllOnes} from './members.ts';
import {atLastRelease, objects} from './objects.ts';

interface Range {
  offset: number;
  bytes: Uint8Array;
  copy: number;
  written: boolean;
}

/** By handle. The browser gives each byte out only once, and C may ask again. */
const mappings = new Map<number, Range[]>();

function endMapping(buffer: number): void {
  for (const {bytes, copy, written} of mappings.get(buffer) ?? []) {
    if (written && bytes.length) bytes.set(bytesAt(copy, bytes.length));
    takeBack(copy);
  }
  mappings.delete(buffer);
}

function copyIn(bytes: Uint8Array<ArrayBuffer>): number {
  const copy = malloc(bytes.length);
  u8.set(bytes, copy);
  return copy;
}

function mappedRange(
  buffer: number,
  offset: number,
  size: number,
  written: boolean,
  place = copyIn,
): number {
  const ranges = mappings.get(buffer) ?? [];
  const wanted = unlessAllOnes(size >>> 0);
  let range = ranges.find(
    (it) =>
      offset >= it.offset &&
      offset + (wanted ?? 0) <= it.offset + it.bytes.length &&
      (wanted !== undefined || offset < it.offset + it.bytes.length),
  );
  if (!range) {
    let bytes;
    try {
      bytes = new Uint8Array(objects[buffer].getMappedRange(offset, wanted));
    } catch {
      return 0; // In C that is no error of the device's.
    }
    range = {offset, bytes, copy: place(bytes), written};
    mappings.set(buffer, [...ranges, range]);
    atLastRelease(buffer, () => endMapping(buffer));
  }
  range.written ||= written;
  return range.copy + offset - range.offset;
}

export const bufferGetConstMappedRange = (buffer: number, offset: number, size: number): number =>
  mappedRange(buffer, offset >>> 0, size, false);
export const bufferGetMappedRange = (buffer: number, offset: number, size: number): number =>
  mappedRange(buffer, offset >>> 0, size, true);

/** For the package, whose layer only copies from a range that it reads, and within the call. */
export const bufferLendMappedRange = (buffer: number, offset: number, size: number): number =>
  mappedRange(buffer, offset >>> 0, size, false, (bytes) => lend(bytes) || copyIn(bytes));

export function bufferReadMappedRange(
  buffer: number,
  offset: number,
  data: number,
  size: number,
): number {
  const range = bufferGetConstMappedRange(buffer, offset, size);
  if (range) u8.copyWithin(data, range, range + size);
  return range ? Status.Success : Status.Error;
}

export function bufferWriteMappedRange(
  buffer: number,
  offset: number,
  data: number,
  size: number,
): number {
  const range = bufferGetMappedRange(buffer, offset, size);
  if (range) u8.copyWithin(range, data, data + size);
  return range ? Status.Success : Status.Error;
}

export function bufferMapAsync(
  buffer: number,
  mode: number,
  offset: number,
  size: number,
  info: number,
): number {
  const mapped = attempt(() =>
    objects[buffer].mapAsync(mode, offset >>> 0, unlessAllOnes(size >>> 0)),
  );
  return answer(
    info,
    mapped,
    () => [MapAsyncStatus.Success, ''],
    ({name, message}) => [
      name === 'AbortError' ? MapAsyncStatus.Aborted : MapAsyncStatus.Error,
      message,
    ],
  );
}

export function bufferUnmap(buffer: number): void {
  endMapping(buffer);
  objects[buffer].unmap();
}

export function bufferDestroy(buffer: number): void {
  endMapping(buffer);
  objects[buffer].destroy();
}
