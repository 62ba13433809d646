// Shaders, and pipelines that compile in the background.
import {
  ComputePipelineDescriptor,
  CreatePipelineAsyncStatus,
  RenderPipelineDescriptor,
  ShaderModuleDescriptor,
} from '#generated/constants.js';
import {
  wrapComputePipeline,
  wrapRenderPipeline,
  wrapShaderModule,
  writeComputePipelineDescriptor,
  writeRenderPipelineDescriptor,
  writeShaderModuleDescriptor,
} from '#generated/facade.js';
import {type Hook, addHook, hooks} from '../hooks.ts';
import {listenOnce, wasm} from '../layer.ts';
import {toDictionary} from './convert.ts';
import {writeHook} from './members.ts';
import {allocate, allocateLasting} from './scratch.ts';
import {type DeviceState, type State, newState, takeLabel} from './state.ts';

interface ShaderState extends State {
  code: string;
}

export function deviceCreateShaderModule(
  device: DeviceState,
  descriptor: unknown,
): GPUShaderModule {
  const {code, label} = toDictionary(descriptor, 'GPUShaderModuleDescriptor');
  const at = writeShaderModuleDescriptor(
    allocate(ShaderModuleDescriptor.SIZE),
    {code, label},
    device,
  );
  const state = newState('ShaderModule', wasm.DeviceCreateShaderModule(device.handle, at), device);
  return wrapShaderModule(Object.assign(state, {code: `${code}`}));
}

/** The layer knows only a module's error, so the browser is asked about a copy, which it has cached. */
export async function shaderModuleGetCompilationInfo(
  shader: ShaderState,
): Promise<GPUCompilationInfo> {
  const {device, code} = shader;
  // The layer answers only while it has a device that is alive, or none for good.
  const inTurn = () =>
    new Promise((resolve) =>
      wasm.ShaderModuleGetCompilationInfo(shader.handle, listenOnce(resolve)),
    );
  for (;;) {
    const {
      link: {real},
      recoveries,
    } = device;
    real.pushErrorScope('validation');
    const asked = real.createShaderModule({code}).getCompilationInfo();
    const [info] = await Promise.allSettled([asked, real.popErrorScope()]);
    await inTurn();
    if (device.ended) return asked;
    if (info.status === 'fulfilled' && !device.away && recoveries === device.recoveries)
      return info.value;
    await Promise.race([device.lost, new Promise((resolve) => setTimeout(resolve, 50))]);
  }
}

interface PipelineKind {
  type: string;
  size: number;
  write(at: number, descriptor: unknown, device: DeviceState): number;
  create(device: number, descriptor: number, listener: number): void;
  release(pipeline: number): void;
  compile(device: GPUDevice, descriptor: never): Promise<object>;
  wrap(state: State): object;
}

/** The layer makes every pipeline at once. So it is asked twice. The first time, the bridge only
 * starts the browser's compiler; the second time, it hands over the result. */
async function createAsync(
  kind: PipelineKind,
  device: DeviceState,
  descriptor: unknown,
): Promise<object> {
  const hook: Hook = {};
  const id = addHook(hook);
  const create = (at: number) =>
    new Promise<[number, number, string]>((resolve) =>
      kind.create(
        device.handle,
        at,
        listenOnce((...answer) => resolve(answer)),
      ),
    );
  let lasting;
  let placeholder = 0;
  try {
    lasting = allocateLasting(() => {
      const at = kind.write(allocate(kind.size), descriptor, device);
      writeHook(at, id);
      return at;
    });
    const label = takeLabel();
    let compiler: GPUDevice | undefined;
    let compiling: Promise<object> | undefined;
    hook.makePipeline = (real, translated) => {
      compiling = kind.compile((compiler = real), translated as never);
      compiling.catch(() => {});
      return {};
    };
    // The placeholder keeps the modules and the layout alive meanwhile.
    const [firstStatus, first, reason] = await create(lasting.at);
    placeholder = first;
    if (firstStatus !== CreatePipelineAsyncStatus.Success)
      throw new GPUPipelineError(reason, {reason: 'validation'});
    // A device that has crashed refuses every pipeline, so only the layer's verdict counts.
    let refusal: unknown;
    const compiled = await compiling?.catch((error) => void (refusal = error));

    hook.makePipeline = (real) => (real === compiler ? compiled : undefined);
    const [status, handle, message] = await create(lasting.at);
    if (status !== CreatePipelineAsyncStatus.Success)
      throw new GPUPipelineError(message, {
        reason: (refusal as GPUPipelineError | undefined)?.reason ?? 'validation',
      });
    return kind.wrap(newState(kind.type, handle, device, label));
  } finally {
    if (placeholder) kind.release(placeholder);
    lasting?.free();
    hooks.delete(id);
  }
}

export const deviceCreateComputePipelineAsync = (device: DeviceState, descriptor: unknown) =>
  createAsync(
    {
      type: 'ComputePipeline',
      size: ComputePipelineDescriptor.SIZE,
      write: writeComputePipelineDescriptor,
      create: wasm.DeviceCreateComputePipelineAsync,
      release: wasm.ComputePipelineRelease,
      wrap: wrapComputePipeline,
      compile: (real, translated) => real.createComputePipelineAsync(translated),
    },
    device,
    descriptor,
  );

export const deviceCreateRenderPipelineAsync = (device: DeviceState, descriptor: unknown) =>
  createAsync(
    {
      type: 'RenderPipeline',
      size: RenderPipelineDescriptor.SIZE,
      write: writeRenderPipelineDescriptor,
      create: wasm.DeviceCreateRenderPipelineAsync,
      release: wasm.RenderPipelineRelease,
      wrap: wrapRenderPipeline,
      compile: (real, translated) => real.createRenderPipelineAsync(translated),
    },
    device,
    descriptor,
  );
