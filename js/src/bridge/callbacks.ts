// C's callbacks, and their futures.
import {
  BufferMapCallbackInfo,
  CallbackMode,
  FutureWaitInfo,
  StringView,
  WaitStatus,
} from '#generated/constants.js';
import {fillString, getU32, getU64, malloc, module, roomFor, setU32} from '../heap.ts';

/** A string is passed as a WGPUStringView. */
export type Arguments = (number | string)[];

export interface Callback {
  mode: number;
  index: number;
  userdata: [number, number];
}

/** The info of every callback but that for uncaptured errors has this layout. */
export function readCallback(at: number, layout = BufferMapCallbackInfo): Callback {
  return {
    mode: getU32(at + layout.mode),
    index: getU32(at + layout.callback),
    userdata: [getU32(at + layout.userdata1), getU32(at + layout.userdata2)],
  };
}

export function invoke({index, userdata}: Callback, args: Arguments): void {
  let block = 0;
  const passed = args.map((arg) => {
    if (typeof arg !== 'string') return arg;
    block = malloc(StringView.SIZE + roomFor(arg));
    fillString(block, block + StringView.SIZE, arg);
    return block;
  });
  if (index) module.functionAt(index)(...passed, ...userdata);
  module.free(block);
}

let lastFuture = 0;
const unfired = new Set<number>();
/** Those that have an answer, and wait to be asked for it. */
const parked = new Map<number, [Callback, () => void]>();

export function newFuture(): number {
  unfired.add(++lastFuture);
  return lastFuture;
}

/** Calls `fire` when the callback's mode allows. */
export function settle(future: number, callback: Callback, fire: () => void): void {
  const finish = (): void => {
    unfired.delete(future);
    parked.delete(future);
    fire();
  };
  if (callback.mode === CallbackMode.AllowSpontaneous) finish();
  else parked.set(future, [callback, finish]);
}

/** Calls back with what `promise` gives, and returns the future. */
export function answer<T>(
  info: number,
  promise: Promise<T>,
  granted: (value: T) => Arguments,
  refused: (error: Error) => Arguments,
): number {
  const callback = readCallback(info);
  const future = newFuture();
  module.follow(promise.then(granted, refused), (args) =>
    settle(future, callback, () => invoke(callback, args)),
  );
  return future;
}

/** An exception becomes a rejection. */
export function attempt<T>(start: () => Promise<T>): Promise<T> {
  try {
    return start();
  } catch (error) {
    return Promise.reject(error);
  }
}

export function instanceProcessEvents(): void {
  for (const [callback, finish] of parked.values())
    if (callback.mode === CallbackMode.AllowProcessEvents) finish();
}

/** A page cannot wait, so only a timeout of zero is honoured. */
export function instanceWaitAny(
  _instance: number,
  count: number,
  infos: number,
  timeout: number,
): number {
  let any = !count;
  for (let at = infos; at < infos + count * FutureWaitInfo.SIZE; at += FutureWaitInfo.SIZE) {
    const future = getU64(at + FutureWaitInfo.future);
    parked.get(future)?.[1]();
    setU32(at + FutureWaitInfo.completed, Number(!unfired.has(future)));
    any ||= !unfired.has(future);
  }
  return any ? WaitStatus.Success : timeout ? WaitStatus.Error : WaitStatus.TimedOut;
}
