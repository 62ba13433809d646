// Saved bytes outside WebAssembly's heap, which is small and never shrinks. See wasm/spill.c.
import {bytesAt, u8} from './heap.ts';

/** No browser refuses an array of this size for its length alone. */
const PIECE_BYTES = 2 ** 26;
/** Fresh memory costs more to touch than to fill, so some is kept for the next extent of its size:
 * as much as a full journal frees at once. */
const MOST_SPARE_BYTES = 2 ** 28;

interface Extent {
  size: number;
  /** Each is made by its first write. */
  pieces: (Uint8Array | undefined)[];
}

const extents: (Extent | undefined)[] = [];
const unused: number[] = [];
/** The garbage collector takes them when it wants memory. */
let weakSpares: WeakRef<{bytes: number; bySize: Map<number, Uint8Array[]>}> | undefined;

export const usage = {bytes: 0, budget: 0};

/** `whole`: it is about to be overwritten, so it need not be zeroed. */
function takePiece(size: number, whole: boolean): Uint8Array {
  const spares = weakSpares?.deref();
  const spare = spares?.bySize.get(size)?.pop();
  if (!spare) return new Uint8Array(size);
  spares!.bytes -= size;
  return whole ? spare : spare.fill(0);
}

function keepSpare(piece: Uint8Array): void {
  const {length} = piece;
  let spares = weakSpares?.deref();
  if (!spares || spares.bytes + length > MOST_SPARE_BYTES)
    weakSpares = new WeakRef((spares = {bytes: 0, bySize: new Map()}));
  spares.bytes += length;
  if (!spares.bySize.get(length)?.push(piece)) spares.bySize.set(length, [piece]);
}

/** Returns the extent's number, or -1 past the budget. */
export function take(size: number): number {
  if (usage.bytes + size > usage.budget) return -1;
  const id = unused.pop() ?? extents.length;
  extents[id] = {size, pieces: []};
  usage.bytes += size;
  return id;
}

export function giveBack(id: number): void {
  const {size, pieces} = extents[id]!;
  for (const piece of pieces) if (piece) keepSpare(piece);
  usage.bytes -= size;
  extents[id] = undefined;
  unused.push(id);
}

/** False when memory is short. */
export function write(id: number, offset: number, from: number, size: number): boolean {
  const extent = extents[id]!;
  for (let done = 0, length; done < size; done += length) {
    const index = Math.floor((offset + done) / PIECE_BYTES);
    const start = (offset + done) % PIECE_BYTES;
    const pieceBytes = Math.min(PIECE_BYTES, extent.size - index * PIECE_BYTES);
    length = Math.min(size - done, pieceBytes - start);
    try {
      extent.pieces[index] ??= takePiece(pieceBytes, length === pieceBytes);
    } catch {
      return false;
    }
    extent.pieces[index].set(bytesAt(from + done, length), start);
  }
  return true;
}

export function read(id: number, offset: number, to: number, size: number): void {
  for (let done = 0, length; done < size; done += length) {
    const piece = extents[id]!.pieces[Math.floor((offset + done) / PIECE_BYTES)];
    const start = (offset + done) % PIECE_BYTES;
    length = Math.min(size - done, PIECE_BYTES - start);
    if (piece) u8.set(piece.subarray(start, start + length), to + done);
    else u8.fill(0, to + done, to + done + length);
  }
}
