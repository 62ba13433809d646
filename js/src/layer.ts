// Loads the layer, and gives it what it imports.
import {PACKED_WASM, bridge} from '#generated/packed.js';
import {bufferLendMappedRange} from './bridge/buffer.ts';
import {attach, bytesAt, getU32, readText, refreshViews, setU32, setU64, u8} from './heap.ts';
import * as store from './store.ts';

type Exports = Record<string, (...args: number[]) => number>;

/** The functions of wasm/*.c, and those of webgpu.h without their prefix. */
export let wasm: Exports;

/** What C's callbacks were given; see wasm/answers.h. */
export type Listener = (status: number, value: number, message: string) => void;

export const listeners = new Map<number, Listener>();
let lastListener = 0;

/** A listener runs inside the layer, so it must neither throw nor run the page's code. */
export function listen(listener: Listener): number {
  listeners.set((lastListener = (lastListener % 0x7fffffff) + 1), listener);
  return lastListener;
}

export function listenOnce(listener: Listener): number {
  const id = listen((...answer) => {
    listeners.delete(id);
    listener(...answer);
  });
  return id;
}

const nothing = (): number => 0;

type PageEventHandler = (device: number, type: string, message: string) => void;

export async function loadLayer(onPageEvent: PageEventHandler): Promise<void> {
  const packed = Uint8Array.from(atob(PACKED_WASM), (char) => char.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'));
  const functionAt = (index: number) => table.get(index);
  const {instance} = await WebAssembly.instantiate(await new Response(unpacked).arrayBuffer(), {
    env: {
      ...bridge(),
      js_BufferGetConstMappedRange: bufferLendMappedRange,
      js_answer: (id: number, status: number, value: number, text: number, length: number) =>
        listeners.get(id)?.(status, value, text ? readText(text, length) : ''),
      js_copy_lent: (to: number, from: number, size: number) => u8.set(bytesAt(from, size), to),
      js_store_take: store.take,
      js_store_give_back: store.giveBack,
      js_store_write: store.write,
      js_store_read: store.read,

      // What the layer expects of Emscripten's runtime.
      ul_queue_microtask: () => queueMicrotask(wasm.ul_run_microtask),
      ul_page_dispatch: (device: number, type: number, message: number) =>
        onPageEvent(device, readText(type), readText(message)),
      emscripten_set_timeout: (callback: number, ms: number, argument: number) =>
        setTimeout(functionAt(callback), ms, argument),
      emscripten_notify_memory_growth: refreshViews,
      emscripten_runtime_keepalive_push: nothing,
      emscripten_runtime_keepalive_pop: nothing,
    },
    wasi_snapshot_preview1: {
      clock_time_get(_clock: number, _precision: bigint, time: number) {
        setU64(time, Math.floor(performance.now() * 1e6));
        return 0;
      },
      environ_sizes_get(count: number, size: number) {
        setU32(count, 0);
        setU32(size, 0);
        return 0;
      },
      environ_get: nothing,
      // Notices, and failed assertions.
      fd_write(_file: number, parts: number, count: number, written: number) {
        const texts = Array.from({length: count}, (_, i) =>
          readText(getU32(parts + 8 * i), getU32(parts + 8 * i + 4)),
        ).join('');
        console.warn(texts.trimEnd());
        setU32(written, new TextEncoder().encode(texts).length);
        return 0;
      },
      fd_close: nothing,
      fd_seek: nothing,
    },
  });
  const {memory, __indirect_function_table: table} = instance.exports as {
    memory: WebAssembly.Memory;
    __indirect_function_table: WebAssembly.Table;
  };
  wasm = {...(instance.exports as Exports)};
  attach({
    memory,
    functionAt,
    malloc: wasm.malloc,
    free: wasm.free,
    follow: (promise, then) => void promise.then(then),
  });
  wasm._initialize();
}
