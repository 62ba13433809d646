// Memory for a call's arguments. It is a stack, since a getter in a descriptor may call WebGPU too.
import {ChainedStruct} from '#generated/constants.js';
import {fillString, findLink, getU32, malloc, module, roomFor, setU32, u32} from '../heap.ts';

export const SCRATCH_BYTES = 128 << 10;

let top = 0;
let end = 0;
/** What did not fit, each with the top that it was made at. */
const overflow: [top: number, block: number][] = [];

export function openScratch(): void {
  top = malloc(SCRATCH_BYTES);
  end = top + SCRATCH_BYTES;
}

export const markScratch = (): number => top;

export function freeScratch(mark: number): void {
  top = mark;
  while (overflow.length && overflow.at(-1)![0] > mark) module.free(overflow.pop()![1]);
}

export function withScratch<T>(action: () => T): T {
  const mark = top;
  try {
    return action();
  } finally {
    freeScratch(mark);
  }
}

/** Not zeroed. */
export function reserve(size: number): number {
  const at = top;
  const rounded = 8 * Math.ceil(size / 8);
  if (at + rounded <= end) {
    top += rounded;
    return at;
  }
  const block = malloc(rounded);
  overflow.push([(top += 8), block]);
  return block;
}

export function allocate(size: number): number {
  const at = reserve(size);
  for (let i = at >> 2, last = (at + size + 3) >> 2; i < last; i++) u32[i] = 0;
  return at;
}

/** What `write` allocates lasts until `free` is called. */
export function allocateLasting(write: () => number): {at: number; free(): void} {
  const [outerEnd, first] = [end, overflow.length];
  end = 0;
  try {
    const at = write();
    const blocks = overflow.splice(first);
    return {at, free: () => blocks.forEach(([, block]) => module.free(block))};
  } finally {
    end = outerEnd;
  }
}

/** The struct of that type in the chain of the one at `at`, which is added if need be. */
export function link(at: number, sType: number, size: number): number {
  let found = findLink(at, sType);
  if (found) return found;
  found = allocate(size);
  setU32(found + ChainedStruct.next, getU32(at));
  setU32(found + ChainedStruct.sType, sType);
  setU32(at, found);
  return found;
}

export function writeString(view: number, value: unknown): number {
  const text = `${value}`;
  fillString(view, reserve(roomFor(text)), text);
  return view;
}
