// Devices, and what they make asynchronously or with a hook.
import {
  readComputePipelineDescriptor,
  readDeviceDescriptor,
  readRenderPipelineDescriptor,
  readTextureDescriptor,
} from '#generated/bridge.js';
import {
  CompilationInfo,
  CompilationInfoRequestStatus,
  CompilationMessage,
  CompilationMessageTypeValues,
  CreatePipelineAsyncStatus,
  DeviceDescriptor,
  DeviceLostReason,
  ErrorFilterNames,
  ErrorType,
  FeatureNameNames,
  PopErrorScopeStatus,
  RequestDeviceStatus,
  UncapturedErrorCallbackInfo,
} from '#generated/constants.js';
import {fillString, malloc, module, roomFor, setU32, setU64} from '../heap.ts';
import {hookOf} from '../hooks.ts';
import {fillFeatures, fillInfo, fillLimits} from './adapter.ts';
import {
  type Arguments,
  type Callback,
  answer,
  attempt,
  invoke,
  newFuture,
  readCallback,
  settle,
} from './callbacks.ts';
import {Connection} from './connection.ts';
import {addObject, atLastRelease, connections, forgetObjectsOf, objects} from './objects.ts';

function typeOf(error: GPUError | null): number {
  if (!error) return ErrorType.NoError;
  if (error instanceof GPUValidationError) return ErrorType.Validation;
  return error instanceof GPUOutOfMemoryError ? ErrorType.OutOfMemory : ErrorType.Internal;
}

function connect(connection: Connection, onLost?: Callback, onError?: Callback): number {
  const {device} = connection;
  const handle = addObject(device, connection);
  const tell = (callback: Callback, args: Arguments): void => {
    if (connection.released) return;
    const pointer = malloc(4);
    setU32(pointer, handle);
    invoke(callback, [pointer, ...args]);
    module.free(pointer);
  };
  const soon = (action: () => void): void => module.follow(Promise.resolve(), action);
  connection.lostFuture = newFuture();
  void device.lost.then(({message}) => {
    // A tool that destroys the device behind the program's back means it as a loss.
    const reason = connection.destroyed ? DeviceLostReason.Destroyed : DeviceLostReason.Unknown;
    if (onLost)
      soon(() => settle(connection.lostFuture, onLost, () => tell(onLost, [reason, message])));
  });
  connection.onUncaptured =
    onError && ((error) => soon(() => tell(onError, [typeOf(error), error.message])));
  atLastRelease(handle, () => {
    connection.released = true;
    forgetObjectsOf(connection);
    device.destroy();
  });
  return handle;
}

export function adapterRequestDevice(handle: number, at: number, info: number): number {
  const adapter: GPUAdapter = objects[handle];
  const hook = hookOf(at);
  const descriptor: GPUDeviceDescriptor = at ? readDeviceDescriptor(at) : {};
  // A limit that this browser does not know reads as zero, and a recovery may ask for it back.
  for (const [name, value] of Object.entries(descriptor.requiredLimits ?? {}))
    if (!value && !(name in adapter.limits)) delete descriptor.requiredLimits![name];
  const onLost = at ? readCallback(at + DeviceDescriptor.deviceLostCallbackInfo) : undefined;
  const onError = at
    ? readCallback(at + DeviceDescriptor.uncapturedErrorCallbackInfo, {
        ...UncapturedErrorCallbackInfo,
        mode: 0,
      })
    : undefined;

  return answer(
    info,
    attempt(() => adapter.requestDevice(descriptor)),
    (device) => {
      hook?.connected?.(device);
      return [
        RequestDeviceStatus.Success,
        connect(new Connection(device, adapter), onLost, onError),
        '',
      ];
    },
    (error) => [RequestDeviceStatus.Error, 0, error.message],
  );
}

export function deviceDestroy(device: number): void {
  connections[device].destroyed = true;
  objects[device].destroy();
}

export const deviceGetAdapterInfo = (device: number, info: number): number =>
  fillInfo(connections[device].adapter, info);
export const deviceGetFeatures = (device: number, list: number): void =>
  fillFeatures(objects[device].features, list);
export const deviceGetLimits = (device: number, limits: number): number =>
  fillLimits(objects[device].limits, limits);
export const deviceGetLostFuture = (device: number): number => connections[device].lostFuture;
export const deviceHasFeature = (device: number, feature: number): boolean =>
  objects[device].features.has(FeatureNameNames[feature]);

export const devicePushErrorScope = (device: number, filter: number): void =>
  connections[device].push(ErrorFilterNames[filter]);

export function devicePopErrorScope(device: number, info: number): number {
  return answer(
    info,
    connections[device].pop() ?? Promise.reject(Error('There is no error scope to pop')),
    (error) => [PopErrorScopeStatus.Success, typeOf(error), error?.message ?? ''],
    (error) => [PopErrorScopeStatus.Error, ErrorType.NoError, error.message],
  );
}

export function deviceCreateTexture(handle: number, at: number): number {
  const device: GPUDevice = objects[handle];
  const descriptor = readTextureDescriptor(at);
  const texture = hookOf(at)?.makeTexture?.(device, descriptor) ?? device.createTexture(descriptor);
  return addObject(texture, connections[handle]);
}

export function deviceCreateComputePipeline(handle: number, at: number): number {
  const device = objects[handle];
  const descriptor = readComputePipelineDescriptor(at);
  const made = hookOf(at)?.makePipeline?.(device, descriptor);
  return addObject(made ?? device.createComputePipeline(descriptor), connections[handle]);
}

export function deviceCreateRenderPipeline(handle: number, at: number): number {
  const device = objects[handle];
  const descriptor = readRenderPipelineDescriptor(at);
  const made = hookOf(at)?.makePipeline?.(device, descriptor);
  return addObject(made ?? device.createRenderPipeline(descriptor), connections[handle]);
}

function answerWithPipeline(
  connection: Connection,
  info: number,
  start: () => Promise<object>,
): number {
  const {Success, InternalError, ValidationError} = CreatePipelineAsyncStatus;
  return answer(
    info,
    attempt(start),
    (pipeline) => [Success, addObject(pipeline, connection), ''],
    (error) => [
      (error as GPUPipelineError).reason === 'internal' ? InternalError : ValidationError,
      0,
      error.message,
    ],
  );
}

export const deviceCreateComputePipelineAsync = (
  device: number,
  at: number,
  info: number,
): number =>
  answerWithPipeline(connections[device], info, () =>
    objects[device].createComputePipelineAsync(readComputePipelineDescriptor(at)),
  );

export const deviceCreateRenderPipelineAsync = (device: number, at: number, info: number): number =>
  answerWithPipeline(connections[device], info, () =>
    objects[device].createRenderPipelineAsync(readRenderPipelineDescriptor(at)),
  );

/** One block, for the caller to free. */
function copyMessages(messages: readonly GPUCompilationMessage[]): number {
  const head = 8 * Math.ceil(CompilationInfo.SIZE / 8);
  const size = head + messages.length * CompilationMessage.SIZE;
  const info = malloc(messages.reduce((sum, {message}) => sum + roomFor(message), size));
  setU32(info + CompilationInfo.nextInChain, 0);
  setU32(info + CompilationInfo.messageCount, messages.length);
  setU32(info + CompilationInfo.messages, info + head);
  let at = info + head;
  let text = info + size;
  for (const it of messages) {
    setU32(at + CompilationMessage.nextInChain, 0);
    fillString(at + CompilationMessage.message, text, it.message);
    setU32(at + CompilationMessage.type, CompilationMessageTypeValues.get(it.type)!);
    for (const name of ['lineNum', 'linePos', 'offset', 'length'] as const)
      setU64(at + CompilationMessage[name], it[name]);
    at += CompilationMessage.SIZE;
    text += roomFor(it.message);
  }
  return info;
}

export function shaderModuleGetCompilationInfo(shader: number, info: number): number {
  const callback = readCallback(info);
  const future = newFuture();
  const asked = attempt<GPUCompilationInfo>(() => objects[shader].getCompilationInfo());
  module.follow(
    asked.catch(() => undefined),
    (result) =>
      settle(future, callback, () => {
        const {Success, CallbackCancelled} = CompilationInfoRequestStatus;
        const copy = copyMessages(result?.messages ?? []);
        invoke(callback, [result ? Success : CallbackCancelled, copy]);
        module.free(copy);
      }),
  );
  return future;
}
