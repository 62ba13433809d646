// WebAssembly's memory, and the shapes that webgpu.h gives to data in it.
import {ChainedStruct, StringView} from '#generated/constants.js';

/** What a WebAssembly module gives to the code around it. */
export interface Module {
  memory: WebAssembly.Memory;
  malloc(size: number): number;
  free(at: number): void;
  functionAt(index: number): (...args: number[]) => void;
  /** Runs `then` once `promise` has settled, and keeps the program alive until it has. */
  follow<T>(promise: Promise<T>, then: (value: T) => void): void;
}

export let module: Module;
export let u8: Uint8Array<ArrayBuffer>;
export let u32: Uint32Array<ArrayBuffer>;
let u16: Uint16Array;
let i32: Int32Array;
let f32: Float32Array;
let f64: Float64Array;

export function attach(to: Module): void {
  module = to;
  refreshViews();
}

/** Must follow each growth of the memory. */
export function refreshViews(): void {
  const {buffer} = module.memory;
  [u8, u16, u32] = [new Uint8Array(buffer), new Uint16Array(buffer), new Uint32Array(buffer)];
  [i32, f32, f64] = [new Int32Array(buffer), new Float32Array(buffer), new Float64Array(buffer)];
}

export function malloc(size: number): number {
  const at = size < 2 ** 31 ? module.malloc(size || 1) : 0;
  if (!at) throw RangeError(`unlost has no memory for ${size} bytes`);
  if (!u8.length) refreshViews();
  return at;
}

export const getU16 = (at: number): number => u16[at >> 1];
export const getU32 = (at: number): number => u32[at >> 2];
export const getI32 = (at: number): number => i32[at >> 2];
export const getF32 = (at: number): number => f32[at >> 2];
export const getF64 = (at: number): number => f64[at >> 3];
/** All ones is -1. */
export const getU64 = (at: number): number => u32[at >> 2] + i32[(at >> 2) + 1] * 2 ** 32;

export const setU16 = (at: number, value: number): void => {
  u16[at >> 1] = value;
};
export const setU32 = (at: number, value: number): void => {
  u32[at >> 2] = value;
};
export const setI32 = (at: number, value: number): void => {
  i32[at >> 2] = value;
};
export const setF32 = (at: number, value: number): void => {
  f32[at >> 2] = value;
};
export const setF64 = (at: number, value: number): void => {
  f64[at >> 3] = value;
};
export function setU64(at: number, value: number): void {
  u32[at >> 2] = value;
  i32[(at >> 2) + 1] = Math.floor(value / 2 ** 32);
}

// The heap ends at 2 GiB. The addresses above it, negative here, stand for bytes that are lent for
// one call, so that a large write or a mapped range need not be copied in. See wasm/lent.c.
const FIRST_LENT = -(2 ** 31);
/** In the order of their addresses. */
const loans: {at: number; bytes: Uint8Array<ArrayBuffer>}[] = [];

/** Returns their address, or 0 if there is no room. */
export function lend(bytes: Uint8Array<ArrayBuffer>): number {
  const last = loans.at(-1);
  const at = last ? last.at + last.bytes.length + 1 : FIRST_LENT;
  if (at + bytes.length >= 0) return 0;
  loans.push({at, bytes});
  return at;
}

/** Ends a loan, or frees a block of the heap. */
export function takeBack(at: number): void {
  if (at < 0) loans.splice(loans.indexOf(loanAt(at)), 1);
  else module.free(at);
}

const loanAt = (at: number) => loans.findLast((loan) => loan.at <= at)!;

/** The array that an address lies in, and its index there. */
export const arrayOf = (at: number): Uint8Array<ArrayBuffer> => (at < 0 ? loanAt(at).bytes : u8);
export const indexOf = (at: number): number => (at < 0 ? at - loanAt(at).at : at);
export const bytesAt = (at: number, size: number): Uint8Array<ArrayBuffer> =>
  arrayOf(at).subarray(indexOf(at), indexOf(at) + size);

const decoder = new TextDecoder('utf-8', {ignoreBOM: true});
const encoder = new TextEncoder();

/** Below this length, a loop is quicker than a call into the browser. */
const SHORT_TEXT = 48;

/** A negative length means up to the first zero. */
export function readText(at: number, length = -1): string {
  const end = length < 0 ? u8.indexOf(0, at) : at + length;
  let text = '';
  let next = at;
  while (end - at < SHORT_TEXT && next < end && u8[next] < 128)
    text += String.fromCharCode(u8[next++]);
  return next === end ? text : decoder.decode(u8.subarray(at, end));
}

export function readString(view: number): string | undefined {
  const data = getU32(view + StringView.data);
  return data ? readText(data, getI32(view + StringView.length)) : undefined;
}

/** The most bytes that fillString needs. */
export const roomFor = (text: string): number => 3 * text.length + 1;

/** Writes `text` and a zero to `data`, and points the view to it. */
export function fillString(view: number, data: number, text: string): void {
  let length = 0;
  while (text.length < SHORT_TEXT && text.charCodeAt(length) < 128)
    u8[data + length] = text.charCodeAt(length++);
  if (length < text.length)
    length = encoder.encodeInto(text, u8.subarray(data, data + roomFor(text))).written;
  u8[data + length] = 0;
  setU32(view + StringView.data, data);
  setU32(view + StringView.length, length);
}

/** The struct of that type in the chain of the one at `at`, or 0. */
export function findLink(at: number, sType: number): number {
  do at = getU32(at + ChainedStruct.next);
  while (at && getU32(at + ChainedStruct.sType) !== sType);
  return at;
}
