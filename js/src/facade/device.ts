// A device, its fate and its errors.
import {
  DeviceLostReasonNames,
  ErrorType,
  PopErrorScopeStatus,
  QuerySetDescriptor,
  QueryTypeNames,
} from '#generated/constants.js';
import {
  wrapDevice,
  wrapDeviceLostInfo,
  wrapQuerySet,
  wrapQueue,
  wrapSupportedFeatures,
  writeQuerySetDescriptor,
} from '#generated/facade.js';
import {getU32} from '../heap.ts';
import {addHook, hooks} from '../hooks.ts';
import {listen, listenOnce, listeners, wasm} from '../layer.ts';
import {noteLoss, noteOutcome} from '../pacing.ts';
import {type AdapterState, knownOf} from './adapter.ts';
import {unmapAll} from './buffer.ts';
import {CORE, compatibleLimits} from './compatibility.ts';
import {operationError, requireFeature} from './convert.ts';
import {tell} from './events.ts';
import {writeHook} from './members.ts';
import {allocate} from './scratch.ts';
import {type DeviceState, newState, takeLabel} from './state.ts';
import {showStills} from './stills.ts';

/** As in wasm/answers.h. */
const NEWS = {error: 0, ended: 1, lost: 2, recovered: 3};

/** All that have not ended. */
export const devices = new Set<WeakRef<DeviceState>>();
/** Of all devices. The page may hold images that died with one. */
export let losses = 0;

const registry = new FinalizationRegistry<() => void>((forget) => forget());

function errorOf(type: number, message: string): GPUError | null {
  if (type === ErrorType.NoError) return null;
  if (type === ErrorType.Validation) return new GPUValidationError(message);
  return new (type === ErrorType.OutOfMemory ? GPUOutOfMemoryError : GPUInternalError)(message);
}

function raise({object}: DeviceState, error: GPUError): void {
  const event = new GPUUncapturedErrorEvent('uncapturederror', {error, cancelable: true});
  queueMicrotask(() => object.dispatchEvent(event) && console.warn(error.message));
}

function hear(device: DeviceState, news: number, value: number, message: string): void {
  if (news === NEWS.error) return raise(device, errorOf(value, message)!);
  if (news === NEWS.lost) {
    device.away = true;
    losses++;
    noteLoss(device);
    return tell('lost', device.object, message);
  }
  device.away = false;
  noteOutcome(device);
  if (news === NEWS.recovered) {
    device.recoveries++;
    showStills(device);
    return tell('recovered', device.object, '');
  }
  const reason = DeviceLostReasonNames[value] ?? 'unknown';
  device.ended = true;
  if (reason !== 'destroyed') tell('failed', device.object, message);
  device.resolveLost(wrapDeviceLostInfo({reason, message}));
}

/** The device's listener hears the rest of what the layer tells a page. */
export function onPageEvent(handle: number, type: string, message: string): void {
  const device = [...devices].map((weak) => weak.deref()).find((it) => it?.handle === handle);
  if (device && type === 'unlost:unprotected') tell('unprotected', device.object, message);
}

interface Request {
  adapter: AdapterState;
  label: string;
  queueLabel: string;
  /** The required limits, if the page expects a device in compatibility mode. */
  compatibleWith?: Record<string, number>;
}

function open(
  {adapter, label, queueLabel, compatibleWith}: Request,
  handle: number,
  link: DeviceState['link'],
): DeviceState {
  const {real} = link;
  const enabled = knownOf(real.features);
  if (compatibleWith) enabled.delete(CORE);
  const {promise: lost, resolve: resolveLost} = Promise.withResolvers<GPUDeviceLostInfo>();
  const device = newState('Device', handle, undefined!, label) as DeviceState;
  const queueState = newState('Queue', wasm.DeviceGetQueue(handle), device, queueLabel);
  return Object.assign(device, {
    device,
    adapter,
    link,
    enabled,
    lost,
    resolveLost,
    queueState,
    object: wrapDevice(device),
    queue: wrapQueue(queueState),
    features: wrapSupportedFeatures(enabled),
    limits: compatibleWith ? compatibleLimits(real.limits, compatibleWith) : real.limits,
    adapterInfo: real.adapterInfo ?? adapter.info,
    onuncapturederror: null,
    away: false,
    ended: false,
    recoveries: 0,
    spent: new Map(),
    mapped: new Set(),
  });
}

/** What the layer's callbacks know of a device. They must not keep it alive, so they are made
 * apart from any scope that holds it. */
function watch() {
  const link = {} as DeviceState['link'];
  let weak: WeakRef<DeviceState> | undefined;
  const hook = addHook({
    connected: (real) => {
      link.real = real;
    },
  });
  const listener = listen((news, value, message) => {
    const device = weak?.deref();
    if (device) hear(device, news, value, message);
    if (news === NEWS.ended) forget();
  });
  function forget(): void {
    hooks.delete(hook);
    listeners.delete(listener);
    devices.delete(weak!);
  }
  function follow(device: DeviceState): void {
    devices.add((weak = new WeakRef(device)));
    registry.register(device, forget);
  }
  return {link, hook, listener, follow, forget};
}

export function requestDevice(request: Request, descriptor: number): Promise<GPUDevice> {
  const {link, hook, listener, follow, forget} = watch();
  writeHook(descriptor, hook);
  return new Promise((resolve, reject) => {
    wasm.setDeviceCallbacks(descriptor, listener);
    wasm.AdapterRequestDevice(
      request.adapter.handle,
      descriptor,
      listenOnce((_status, handle, message) => {
        if (!handle) {
          forget();
          return reject(operationError(message));
        }
        const device = open(request, handle, link);
        follow(device);
        wasm.addListener(handle, listener);
        resolve(device.object);
      }),
    );
  });
}

export function deviceDestroy(device: DeviceState): void {
  unmapAll(device);
  wasm.DeviceDestroy(device.handle);
}

export function devicePopErrorScope(device: DeviceState): Promise<GPUError | null> {
  return new Promise((resolve, reject) => {
    wasm.DevicePopErrorScope(
      device.handle,
      listenOnce((status, type, message) => {
        if (status === PopErrorScopeStatus.Success) resolve(errorOf(type, message));
        else reject(operationError(message));
      }),
    );
  });
}

export const deviceOnuncapturederror = (device: DeviceState): object | null =>
  device.onuncapturederror;

const handlerCallers = new WeakMap<DeviceState, (event: Event) => void>();

export function deviceOnuncapturederrorSet(device: DeviceState, handler: unknown): void {
  device.onuncapturederror = Object(handler) === handler ? (handler as object) : null;
  if (!handlerCallers.has(device)) {
    handlerCallers.set(device, (event) => {
      const {object, onuncapturederror: now} = device;
      if (typeof now === 'function' && now.call(object, event) === false) event.preventDefault();
    });
  }
  const caller = handlerCallers.get(device)!;
  const target: EventTarget = device.object;
  if (device.onuncapturederror) target.addEventListener('uncapturederror', caller);
  else target.removeEventListener('uncapturederror', caller);
}

export function deviceCreateQuerySet(device: DeviceState, descriptor: unknown): GPUQuerySet {
  const at = writeQuerySetDescriptor(allocate(QuerySetDescriptor.SIZE), descriptor, device);
  const label = takeLabel();
  const count = getU32(at + QuerySetDescriptor.count);
  const type = QueryTypeNames[getU32(at + QuerySetDescriptor.type)];
  if (
    type === 'timestamp' &&
    !device.enabled.has('chromium-experimental-timestamp-query-inside-passes')
  )
    requireFeature(device, 'timestamp-query', 'A timestamp query');
  const state = newState('QuerySet', wasm.DeviceCreateQuerySet(device.handle, at), device, label);
  return wrapQuerySet(Object.assign(state, {type, count}));
}

export function deviceCreateResourceTable(): never {
  throw new DOMException(
    'unlost cannot restore a resource table; use requestUnprotectedAdapter',
    'NotSupportedError',
  );
}
