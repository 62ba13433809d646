// A handle is an index into these arrays.
import type {Connection} from './connection.ts';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- C has checked each handle's type.
export const objects: any[] = [undefined];
/** The device that each object belongs to, if any. */
export const connections: Connection[] = [undefined!];
const references = [0];
const unused: number[] = [];
const cleanups = new Map<number, () => void>();

export function addObject(object: object, connection?: Connection): number {
  const handle = unused.pop() ?? objects.length;
  objects[handle] = object;
  connections[handle] = connection!;
  references[handle] = 1;
  return handle;
}

export function addReference(handle: number): void {
  references[handle]++;
}

export function releaseReference(handle: number): void {
  if (!handle || --references[handle]) return;
  const cleanup = cleanups.get(handle);
  if (cleanup) cleanups.delete(handle);
  cleanup?.();
  objects[handle] = connections[handle] = undefined!;
  unused.push(handle);
}

export function atLastRelease(handle: number, cleanup: () => void): void {
  cleanups.set(handle, cleanup);
}

/** An object from before a crash, given to a later device, crashes the tab. So a device takes its
 * objects with it, and a handle that is still used afterwards gives a plain error. */
export function forgetObjectsOf(connection: Connection): void {
  connections.forEach((its, handle) => {
    if (its === connection) objects[handle] = undefined;
  });
}

export const countObjects = (): number => objects.length - 1 - unused.length;
