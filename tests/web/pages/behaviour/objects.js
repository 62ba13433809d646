// Classes, attributes, and how a device begins and ends.
import {ANY_USE, COPY_DST, MAP_READ, UNIFORM} from '../kit.js';
import {
  attributes,
  buffer,
  canvasContext,
  device,
  each,
  errorOf,
  format,
  kit,
  outcomeOf,
  queue,
  texture,
} from './shared.js';

const request = async (descriptor) =>
  (await navigator.gpu.requestAdapter()).requestDevice(descriptor);

export default {
  classes: () =>
    Object.getOwnPropertyNames(globalThis)
      .filter((name) => /^GPU/.test(name) && globalThis[name].prototype)
      .sort()
      .map((name) => {
        const {prototype} = globalThis[name];
        const members = Object.getOwnPropertyDescriptors(prototype);
        const shapes = Object.entries(members)
          .filter(([key]) => !/multiDraw|ResourceTable|constructor/.test(key))
          .map(
            ([key, {value, set, enumerable}]) => `${key} ${typeof value} ${!!set} ${enumerable}`,
          );
        return [globalThis[name].name, prototype[Symbol.toStringTag], shapes.sort()];
      }),

  constructors: () =>
    each(
      () => new GPUBuffer(),
      () => GPUBuffer.prototype.size,
      () => queue.submit.call(device, []),
      () => device.popErrorScope.call(queue),
      () => structuredClone(device.features.size),
    ),

  instances: () => [
    buffer() instanceof GPUBuffer,
    buffer() instanceof GPUTexture,
    {} instanceof GPUBuffer,
    device.features instanceof GPUSupportedFeatures,
    device.limits instanceof GPUSupportedLimits,
    kit.adapter instanceof GPUAdapter,
    kit.adapter.info instanceof GPUAdapterInfo,
  ],

  labels: () => [
    device.label,
    queue.label,
    buffer(4, UNIFORM, {label: 7}).label,
    texture({label: '\ud800'}).label,
    texture({label: 'é'.repeat(70000)}).label.length,
    texture().createView({label: 'view'}).label,
    device.createCommandEncoder({label: 'a'}).beginComputePass().label,
  ],

  deviceFacts: () => [
    [...device.features].sort(),
    attributes(device.limits),
    device.adapterInfo.vendor,
  ],

  textureFacts: () =>
    attributes(texture({size: [8, 4, 2], mipLevelCount: 2, dimension: '3d', usage: 4})),

  querySetFacts: () => attributes(device.createQuerySet({type: 'timestamp', count: 3})),

  requests: () =>
    each(
      () => navigator.gpu.requestAdapter({featureLevel: 'none'}),
      () => navigator.gpu.requestAdapter({powerPreference: 'x'}),
      () => request({requiredFeatures: ['x']}),
      () => request({requiredFeatures: ['shader-f16', 'texture-formats-tier2']}),
      () => request({requiredLimits: {x: 1}}),
      () => request({requiredLimits: {maxBindGroups: 2 ** 40}}),
      () => kit.adapter.requestDevice(),
      async () => (await request({requiredLimits: {maxBufferSize: 2 ** 29}})).limits.maxBufferSize,
    ),

  async compatibilityMode() {
    const adapter = await navigator.gpu.requestAdapter({featureLevel: 'compatibility'});
    const other = await adapter.requestDevice({requiredLimits: {maxTextureDimension2D: 8000}});
    const layers = other.createTexture({size: [1, 1, 2], format, usage: ANY_USE});
    return [
      [...other.features],
      attributes(other.limits),
      other.limits instanceof GPUSupportedLimits,
      layers.textureBindingViewDimension,
    ];
  },

  descriptorWithGetters: () =>
    device.createBuffer({
      usage: UNIFORM,
      get size() {
        return 2 * buffer(8, UNIFORM, {label: 'inner'}).size;
      },
    }).size,

  async destruction() {
    const other = await request();
    const mapped = other.createBuffer({size: 4, usage: MAP_READ, mappedAtCreation: true});
    const range = mapped.getMappedRange();
    const pending = outcomeOf(() => other.createBuffer({size: 4, usage: MAP_READ}).mapAsync(1));
    const foreign = await errorOf(() =>
      queue.writeBuffer(other.createBuffer({size: 4, usage: COPY_DST}), 0, new Uint8Array(4)),
    );
    await pending;
    other.destroy();
    const info = await other.lost;
    const context = canvasContext();
    context.configure({device: other, format});
    other.pushErrorScope('validation');
    other.createTexture({size: [0], format, usage: 0}).createView();
    other.queue.submit([other.createCommandEncoder().finish()]);
    return [
      foreign,
      info instanceof GPUDeviceLostInfo,
      info.reason,
      range.detached,
      await other.popErrorScope(),
      context.getCurrentTexture().width,
      await other.queue.onSubmittedWorkDone(),
      await outcomeOf(() => other.createBuffer({size: 4, usage: MAP_READ}).mapAsync(1)),
    ];
  },
};
