// WebGPU's own types come from TypeScript's DOM library, or before version 6 from @webgpu/types.

export interface Options {
  /** Before the first request for a new device. Default 0. */
  firstDelayMs?: number;
  /** Between requests. Default 500. */
  retryDelayMs?: number;
  /** Requests before the fallback. Default 0: as many as the deadline allows. */
  attempts?: number;
  /** For a new device. Default 150,000, since Chromium may withhold the GPU for two minutes. */
  deadlineMs?: number;
  /** Whether the browser's software adapter is the last resort. Default true. */
  fallback?: boolean;
  /** Give up at this many losses with no progress between them. Default 3. */
  lossesInARow?: number;
  /** Give up at this many losses in a minute, those of `loseDevice` aside. Default 5. */
  lossesPerMinute?: number;
  /** Go on when a replay contradicts what the page has read. Default false. */
  acceptDivergence?: boolean;
  /** Log nothing for a recovery that succeeds. Default false. */
  quiet?: boolean;
  /** GPU work between checkpoints. Default 500. */
  checkpointIntervalMs?: number;
  /** The most history that a device keeps between checkpoints. Default 256 MiB. */
  journalBytes?: number;
  /** The most that all devices together keep of large contents. Default half of `navigator.deviceMemory`, or 4 GiB. */
  memoryBytes?: number;
}

export interface Counters {
  /** Those met during a recovery included. */
  losses: number;
  /** A burst of losses counts once. */
  recoveries: number;
  lastRecoveryMs: number;
  submissions: number;
  replayedSubmissions: number;
  /** Uploaded to new devices. */
  restoredBytes: number;
  checkpoints: number;
  /** Read back for them. */
  checkpointBytes: number;
  /** Held now, as are the rest. */
  journalSubmissions: number;
  journalBytes: number;
  savedBytes: number;
  /** The browser's objects. */
  backendObjects: number;
  /** The size of WebAssembly's memory, which all devices share. */
  heapBytes: number;
}

/** `unprotected`: the device is the browser's own. */
export type DeviceState = 'running' | 'lost' | 'failed' | 'destroyed' | 'unprotected';

export interface EventDetail {
  /** Null if the event is about an adapter. */
  device: GPUDevice | null;
  message: string;
}

export interface EventMap {
  /** Further losses before the outcome belong to the same one. */
  'unlost:lost': CustomEvent<EventDetail>;
  'unlost:recovered': CustomEvent<EventDetail>;
  /** The device is given up, and `device.lost` resolves. */
  'unlost:failed': CustomEvent<EventDetail>;
  /** The page runs on, but would not survive a loss. */
  'unlost:unprotected': CustomEvent<EventDetail>;
}

declare global {
  /* eslint-disable @typescript-eslint/no-empty-object-type -- They add to the DOM's. */
  interface WindowEventMap extends EventMap {}
  interface WorkerGlobalScopeEventMap extends EventMap {}
  /* eslint-enable */
}

/**
 * Protects the devices of every adapter that is requested from now on. Calling it again changes the
 * options that it names, for later adapters. It does nothing where there is no WebGPU.
 */
export function install(options?: Options): void;

export function getState(device: GPUDevice): DeviceState;

export function getCounters(device: GPUDevice): Counters;

/**
 * Says whether a resource's contents are kept, as they are by default. Transient contents cost no
 * memory, and are undefined after a loss. What is computed from them is safe only once a checkpoint
 * has saved it.
 */
export function retain(resource: GPUBuffer | GPUTexture, retention: 'keep' | 'transient'): void;

/** Starts a checkpoint. The counter `checkpoints` rises when it is done. */
export function checkpoint(device: GPUDevice): void;

/** For tests: loses a device, or all of them. A new one is requested after `delayMs`. */
export function loseDevice(device?: GPUDevice, delayMs?: number): void;

/** The browser's own adapter, for an API that takes only the browser's own device. */
export function requestUnprotectedAdapter(
  options?: GPURequestAdapterOptions,
): Promise<GPUAdapter | null>;
