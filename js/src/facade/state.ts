// What lies behind each of the facade's objects, and how long its handle lasts.
import {StringView} from '#generated/constants.js';
import {functionsByType} from '#generated/facade.js';
import {allocate, freeScratch, markScratch, writeString} from './scratch.ts';

interface Kind {
  release(handle: number): void;
  setLabel(handle: number, label: number): void;
  registry: FinalizationRegistry<number>;
}

export interface State {
  handle: number;
  kind: Kind;
  label: string;
  device: DeviceState;
  /** Its handle has been released, and is now that of another spent object. */
  retired: boolean;
}

export interface DeviceState extends State {
  object: GPUDevice;
  adapter: {instance: number};
  enabled: Set<string>;
  features: GPUSupportedFeatures;
  limits: GPUSupportedLimits;
  adapterInfo: GPUAdapterInfo;
  queue: GPUQueue;
  queueState: State;
  lost: Promise<GPUDeviceLostInfo>;
  resolveLost(info: GPUDeviceLostInfo): void;
  onuncapturederror: object | null;
  /** The browser's latest device. */
  link: {real: GPUDevice};
  /** From a loss until its outcome. */
  away: boolean;
  ended: boolean;
  recoveries: number;
  spent: Map<Kind, State>;
  /** Its buffers that are mapped, or about to be. */
  mapped: Set<WeakRef<State>>;
}

const kinds: Record<string, Kind> = {};
/** Those that are retired before they are dropped. */
const BRIEF = /Encoder|CommandBuffer|Texture/;
const briefKinds = new Set<Kind>();

export function openKinds(): void {
  for (const [type, {release, setLabel}] of Object.entries(functionsByType())) {
    kinds[type] = {release, setLabel, registry: new FinalizationRegistry(release)};
    if (BRIEF.test(type)) briefKinds.add(kinds[type]);
  }
}

let latestLabel = '';

export function writeLabel(view: number, value: unknown): void {
  writeString(view, (latestLabel = `${value}`.toWellFormed()));
}

/** The label of the descriptor that was written last. */
export function takeLabel(): string {
  const label = latestLabel;
  latestLabel = '';
  return label;
}

/** Takes over `handle`, and releases it once the state is collected. */
export function newState(
  type: string,
  handle: number,
  device: DeviceState,
  label = takeLabel(),
): State {
  const kind = kinds[type];
  const state = {handle, kind, label, device, retired: false};
  kind.registry.register(state, handle, briefKinds.has(kind) ? state : undefined);
  return state;
}

/** Releases a handle now, since finalizers may come half a minute late. The first object of each
 * kind that is spent stands in for all later ones, so that using one still gives an error. */
export function retire(state: State): void {
  if (state.retired) return;
  state.retired = true;
  const {
    kind,
    device: {spent},
  } = state;
  const first = spent.get(kind);
  if (!first) {
    spent.set(kind, state);
    return;
  }
  release(state);
  state.handle = first.handle;
}

/** For a state of a brief kind that nothing will use again. */
export function release(state: State): void {
  state.kind.registry.unregister(state);
  state.kind.release(state.handle);
}

export function setLabel(state: State, value: unknown): void {
  state.label = `${value}`.toWellFormed();
  const mark = markScratch();
  if (!state.retired)
    state.kind.setLabel(state.handle, writeString(allocate(StringView.SIZE), state.label));
  freeScratch(mark);
}
