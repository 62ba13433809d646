// WebIDL's conversions. Each throws the TypeError that the browser would, before the layer is called.
import {TextureFormatNames, TextureFormatValues} from '#generated/constants.js';
import type {DeviceState} from './state.ts';

export type Dictionary = Record<string, unknown>;

export const EMPTY_DICTIONARY: Dictionary = Object.freeze(Object.create(null));

export function throwMissing(what: string): never {
  throw TypeError(`${what} is required`);
}

export function throwTooFew(method: string, least: number): never {
  throw TypeError(`${method} needs ${least} argument${least > 1 ? 's' : ''}`);
}

export function throwWrongType(what: string, type: string): never {
  throw TypeError(`${what} is not of type '${type}'`);
}

export const operationError = (message: string): DOMException =>
  new DOMException(message, 'OperationError');

function enforceRange(value: unknown, least: number, most: number, what: string): number {
  const number = Math.trunc(+(value as number));
  if (number >= least && number <= most) return number + 0;
  throw TypeError(`${what} is not a number from ${least} to ${most}`);
}

export const toU32 = (value: unknown, what: string): number =>
  typeof value === 'number' && value >>> 0 === value
    ? value
    : enforceRange(value, 0, 2 ** 32 - 1, what);
export const toI32 = (value: unknown, what: string): number =>
  typeof value === 'number' && (value | 0) === value
    ? value
    : enforceRange(value, -(2 ** 31), 2 ** 31 - 1, what);
export const toU64 = (value: unknown, what: string): number =>
  typeof value === 'number' && value >>> 0 === value
    ? value
    : enforceRange(value, 0, 2 ** 53 - 1, what);
export const toWrappedU32 = (value: unknown): number => (value as number) >>> 0;

export function toClampedU16(value: unknown): number {
  const number = Math.min(Math.max(+(value as number) || 0, 0), 0xffff);
  return number % 1 === 0.5 ? 2 * Math.round(number / 2) : Math.round(number);
}

export function toDouble(value: unknown, what: string): number {
  const number = +(value as number);
  if (Number.isFinite(number)) return number;
  throw TypeError(`${what} is not a finite number`);
}

export const toFloat = (value: unknown, what: string): number =>
  toDouble(Math.fround(value as number), what);

export function toEnum(
  values: Map<string | undefined, number>,
  value: unknown,
  what: string,
): number {
  const number = values.get(`${value}`);
  if (number !== undefined) return number;
  throw TypeError(`'${value}' is not a valid value for ${what}`);
}

export function requireFeature(device: DeviceState, feature: string, what: string): void {
  if (!device.enabled.has(feature)) throw TypeError(`${what} needs the feature '${feature}'`);
}

const OPTIONAL_FORMATS: [RegExp, string][] = [
  [/^bc/, 'texture-compression-bc'],
  [/^(etc2|eac)/, 'texture-compression-etc2'],
  [/^astc/, 'texture-compression-astc'],
  [/^depth32float-stencil8/, 'depth32float-stencil8'],
  [/^r\w*16[su]norm/, 'texture-formats-tier1'],
];
const FEATURE_OF_FORMAT = TextureFormatNames.map(
  (name) => OPTIONAL_FORMATS.find(([pattern]) => pattern.test(name))?.[1],
);

export function toFormat(value: unknown, what: string, device: DeviceState): number {
  const format = toEnum(TextureFormatValues, value, what);
  const feature = FEATURE_OF_FORMAT[format];
  if (feature) requireFeature(device, feature, `The format '${value}'`);
  return format;
}

const isObject = (value: unknown): value is object =>
  typeof value === 'object' ? value !== null : typeof value === 'function';

export function toDictionary(value: unknown, type: string): Dictionary {
  if (isObject(value)) return value as Dictionary;
  return value === undefined || value === null
    ? EMPTY_DICTIONARY
    : throwWrongType('The value', type);
}

export const isIterable = (value: unknown): value is Iterable<unknown> =>
  Array.isArray(value) ||
  (isObject(value) && (value as Iterable<unknown>)[Symbol.iterator] !== undefined);

export function toArray(value: unknown, what: string): unknown[] {
  if (Array.isArray(value)) return value;
  return isIterable(value) ? [...value] : throwWrongType(what, 'sequence');
}

export function toTuple(value: unknown, least: number, most: number, type: string): unknown[] {
  const list = toArray(value, type);
  if (list.length < least || list.length > most)
    throw TypeError(`A ${type} cannot have ${list.length} numbers`);
  return list;
}

function isBuffer(value: unknown): value is ArrayBuffer {
  // It may be another frame's, or shared on a page that lacks the class SharedArrayBuffer.
  return (
    value instanceof ArrayBuffer || /^\[object (Shared)?ArrayBuffer/.test({}.toString.call(value))
  );
}

/** The bytes of a buffer or a view, from `offset` for `size` of its elements. */
export function toBytes(
  data: unknown,
  offset: unknown,
  size: unknown,
  method: string,
): Uint8Array<ArrayBuffer> {
  const view = ArrayBuffer.isView(data)
    ? data
    : isBuffer(data)
      ? new Uint8Array(data)
      : throwWrongType(`${method}'s data`, 'BufferSource');
  const unit = (view as Uint8Array).BYTES_PER_ELEMENT ?? 1;
  const start = offset === undefined ? 0 : toU64(offset, 'The offset into the data') * unit;
  const length = size === undefined ? view.byteLength - start : toU64(size, 'The size') * unit;
  if (length < 0 || start + length > view.byteLength)
    throw operationError(`${method}'s offset and size exceed its data`);
  return length
    ? new Uint8Array(view.buffer as ArrayBuffer, view.byteOffset + start, length)
    : new Uint8Array(0);
}
