// From navigator.gpu to a device.
import {
  AdapterInfo,
  DeviceDescriptor,
  FeatureLevelValues,
  FeatureNameNames,
  FeatureNameValues,
  QueueDescriptor,
  RequestAdapterOptions,
  StringView,
} from '#generated/constants.js';
import {
  wrapAdapter,
  wrapSupportedFeatures,
  writeDeviceDescriptor,
  writeRequestAdapterOptions,
} from '#generated/facade.js';
import {describedAdapter} from '../bridge/adapter.ts';
import {readList, readRequiredLimits} from '../bridge/members.ts';
import {getU32, readString, setU32} from '../heap.ts';
import {listenOnce, loadLayer, wasm} from '../layer.ts';
import {requestAdapter} from '../native.ts';
import {variables} from '../options.ts';
import {CORE, hasCompatibilityMode} from './compatibility.ts';
import {toDictionary} from './convert.ts';
import {onPageEvent, requestDevice} from './device.ts';
import {tell} from './events.ts';
import {allocate, freeScratch, markScratch, openScratch, writeString} from './scratch.ts';
import {openKinds, takeLabel} from './state.ts';

export interface AdapterState {
  handle: number;
  instance: number;
  /** It was asked for in compatibility mode. */
  compatible: boolean;
  offered: Set<string>;
  features: GPUSupportedFeatures;
  limits: GPUSupportedLimits;
  info: GPUAdapterInfo;
}

const registry = new FinalizationRegistry<[number, number]>(([adapter, instance]) => {
  wasm.AdapterRelease(adapter);
  wasm.InstanceRelease(instance);
});

let ready: Promise<boolean> | undefined;

/** False if the layer cannot run here, as under a policy that forbids WebAssembly. */
const start = (): Promise<boolean> =>
  (ready ??= loadLayer(onPageEvent).then(
    () => {
      openScratch();
      openKinds();
      return true;
    },
    (error) => {
      const reason = `its WebAssembly could not be loaded (${error})`;
      console.warn(`unlost: no device will survive a loss: ${reason}`);
      tell('unprotected', null, reason);
      return false;
    },
  ));

/** The features that the layer can restore. */
export const knownOf = (features: GPUSupportedFeatures): Set<string> =>
  new Set([...features].filter((name) => FeatureNameValues.has(name)));

function wrap(handle: number, instance: number, compatible: boolean): GPUAdapter {
  const mark = markScratch();
  const info = allocate(AdapterInfo.SIZE);
  wasm.AdapterGetInfo(handle, info);
  wasm.AdapterInfoFreeMembers(info);
  freeScratch(mark);
  const real = describedAdapter;
  const offered = knownOf(real.features);
  const state: AdapterState = {
    handle,
    instance,
    compatible,
    offered,
    features: wrapSupportedFeatures(offered),
    limits: real.limits,
    info: real.info,
  };
  registry.register(state, [handle, instance]);
  return wrapAdapter(state);
}

/** Each adapter has an instance of its own, which takes the options as they are now. */
function createInstance(): number {
  const text = (value: string): number => getU32(writeString(allocate(StringView.SIZE), value));
  for (const [name, value] of variables) wasm.setVariable(text(name), text(value));
  return wasm.CreateInstance(0);
}

export async function requestProtectedAdapter(
  gpu: GPU,
  options: unknown,
): Promise<GPUAdapter | null> {
  const {
    featureLevel = 'core',
    powerPreference,
    forceFallbackAdapter,
    xrCompatible,
  } = toDictionary(options, 'GPURequestAdapterOptions');
  const copy = {featureLevel, powerPreference, forceFallbackAdapter, xrCompatible};
  if (!FeatureLevelValues.has(`${featureLevel}`) || !(await start()))
    return requestAdapter.call(gpu, copy as GPURequestAdapterOptions);

  const compatible = `${featureLevel}` === 'compatibility' && hasCompatibilityMode();
  return new Promise((resolve) => {
    const mark = markScratch();
    try {
      const at = writeRequestAdapterOptions(allocate(RequestAdapterOptions.SIZE), copy, undefined);
      const instance = createInstance();
      wasm.InstanceRequestAdapter(
        instance,
        at,
        listenOnce((_status, handle) => {
          if (!handle) wasm.InstanceRelease(instance);
          resolve(handle ? wrap(handle, instance, compatible) : null);
        }),
      );
    } finally {
      freeScratch(mark);
    }
  });
}

export function adapterRequestDevice(
  adapter: AdapterState,
  descriptor: unknown,
): Promise<GPUDevice> {
  const at = writeDeviceDescriptor(allocate(DeviceDescriptor.SIZE), descriptor, undefined);
  const count = at + DeviceDescriptor.requiredFeatureCount;
  const list = at + DeviceDescriptor.requiredFeatures;
  const features = new Set(
    readList(getU32(count), getU32(list), 4, (it) => FeatureNameNames[getU32(it)]),
  );
  for (const name of features)
    if (!adapter.offered.has(name)) throw TypeError(`The adapter lacks the feature '${name}'`);

  const compatibleWith =
    adapter.compatible && !features.has(CORE)
      ? (readRequiredLimits(at + DeviceDescriptor.requiredLimits) ?? {})
      : undefined;
  if (adapter.offered.has(CORE)) features.add(CORE);
  const widened = allocate(4 * features.size);
  [...features].forEach((name, i) => setU32(widened + 4 * i, FeatureNameValues.get(name)!));
  setU32(count, features.size);
  setU32(list, widened);
  takeLabel();
  const label = readString(at + DeviceDescriptor.label) ?? '';
  const queueLabel = readString(at + DeviceDescriptor.defaultQueue + QueueDescriptor.label) ?? '';
  return requestDevice({adapter, label, queueLabel, compatibleWith}, at);
}
