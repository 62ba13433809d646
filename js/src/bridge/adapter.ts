// Instances and adapters, and what they tell of themselves.
import {readRequestAdapterOptions} from '#generated/bridge.js';
import {
  AdapterInfo,
  AdapterType,
  BackendType,
  FeatureNameNames,
  FeatureNameValues,
  InstanceLimits,
  RequestAdapterStatus,
  Status,
  SupportedFeatures,
  WGSLLanguageFeatureName,
} from '#generated/constants.js';
import {fillString, getU32, malloc, module, roomFor, setU32, setU64} from '../heap.ts';
import {requestAdapter} from '../native.ts';
import {answer, attempt} from './callbacks.ts';
import {limitsAt, unlessNull} from './members.ts';
import {addObject, objects} from './objects.ts';

/** Fills a count and the pointer behind it. */
export function fillList(count: number, values: number[]): void {
  const list = malloc(4 * values.length);
  values.forEach((value, i) => setU32(list + 4 * i, value));
  setU32(count, values.length);
  setU32(count + 4, list);
}

export function fillFeatures(features: GPUSupportedFeatures, at: number): void {
  fillList(
    at,
    [...features].flatMap((name) => FeatureNameValues.get(name) ?? []),
  );
}

export function fillLimits(limits: GPUSupportedLimits, struct: number): number {
  for (const [name, at, wide] of limitsAt(struct))
    (wide ? setU64 : setU32)(at, (limits[name as keyof GPUSupportedLimits] as number) ?? 0);
  return Status.Success;
}

const INFO_STRINGS = ['vendor', 'architecture', 'device', 'description'] as const;

/** The adapter that was last asked about. It lets the facade find the one behind a handle. */
export let describedAdapter: GPUAdapter;

export function fillInfo(adapter: GPUAdapter, at: number): number {
  const {info} = (describedAdapter = adapter);
  for (const name of INFO_STRINGS) {
    // Browsers mostly leave the device blank, and the layer tells adapters apart by it.
    const text =
      name === 'device' ? info.device || `${info.vendor} ${info.architecture}` : info[name];
    fillString(at + AdapterInfo[name], malloc(roomFor(text)), text);
  }
  setU32(at + AdapterInfo.backendType, BackendType.WebGPU);
  setU32(
    at + AdapterInfo.adapterType,
    info.isFallbackAdapter ? AdapterType.CPU : AdapterType.Unknown,
  );
  setU32(at + AdapterInfo.vendorID, 0);
  setU32(at + AdapterInfo.deviceID, 0);
  setU32(at + AdapterInfo.subgroupMinSize, info.subgroupMinSize ?? 0);
  setU32(at + AdapterInfo.subgroupMaxSize, info.subgroupMaxSize ?? 0);
  return Status.Success;
}

export function adapterInfoFreeMembers(info: number): void {
  for (const name of INFO_STRINGS) module.free(getU32(info + AdapterInfo[name]));
}

export const supportedFeaturesFreeMembers = (list: number): void =>
  module.free(getU32(list + SupportedFeatures.features));
export const supportedInstanceFeaturesFreeMembers = supportedFeaturesFreeMembers;
export const supportedWGSLLanguageFeaturesFreeMembers = supportedFeaturesFreeMembers;

export const createInstance = (): number => (navigator.gpu ? addObject(navigator.gpu) : 0);
export const getInstanceFeatures = (list: number): void => fillList(list, []);
export const hasInstanceFeature = (): boolean => false;
/** WebAssembly can take the address only of a function that it names. */
export const getProcAddress = (): number => 0;

export function getInstanceLimits(limits: number): number {
  setU32(limits + InstanceLimits.timedWaitAnyMaxCount, 0);
  return Status.Success;
}

function languageFeatures(): number[] {
  const offered = [...navigator.gpu.wgslLanguageFeatures].map((name) => name.replaceAll('_', ''));
  return Object.entries(WGSLLanguageFeatureName)
    .filter(([name]) => offered.includes(name.toLowerCase()))
    .map(([, value]) => value);
}

export const instanceGetWGSLLanguageFeatures = (_instance: number, list: number): void =>
  fillList(list, languageFeatures());
export const instanceHasWGSLLanguageFeature = (_instance: number, feature: number): boolean =>
  languageFeatures().includes(feature);

export function instanceRequestAdapter(instance: number, options: number, info: number): number {
  const request = () =>
    requestAdapter.call(objects[instance], unlessNull(options, readRequestAdapterOptions));
  return answer(
    info,
    attempt(request),
    (adapter) =>
      adapter
        ? [RequestAdapterStatus.Success, addObject(adapter), '']
        : [RequestAdapterStatus.Unavailable, 0, 'the browser has no adapter'],
    (error) => [RequestAdapterStatus.Error, 0, error.message],
  );
}

export const adapterGetFeatures = (adapter: number, list: number): void =>
  fillFeatures(objects[adapter].features, list);
export const adapterGetInfo = (adapter: number, info: number): number =>
  fillInfo(objects[adapter], info);
export const adapterGetLimits = (adapter: number, limits: number): number =>
  fillLimits(objects[adapter].limits, limits);
export const adapterHasFeature = (adapter: number, feature: number): boolean =>
  objects[adapter].features.has(FeatureNameNames[feature]);
