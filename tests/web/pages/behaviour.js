// Each check gives the same answer with unlost as the browser gives without it.
import {
  ANY_USE,
  COPY_DST,
  COPY_SRC,
  MAP_READ,
  MAP_WRITE,
  QUERY_RESOLVE,
  SHOW_VIDEO,
  STORAGE,
  UNIFORM,
  imageSources,
  nextFrame,
  openKit,
  pattern,
  playingVideo,
  until,
  videoFrame,
} from './kit.js';

const kit = await openKit({
  label: 'the device',
  defaultQueue: {label: 'the queue'},
  requiredFeatures: ['timestamp-query', 'texture-component-swizzle'],
  requiredLimits: {maxBindGroups: 4, nonsense: undefined},
});
const {device, queue, buffer, texture, run, errorOf, readBuffer, readTexture} = kit;
const format = 'rgba8unorm';
const canvasContext = () => new OffscreenCanvas(4, 4).getContext('webgpu');
const request = async (descriptor) =>
  (await navigator.gpu.requestAdapter()).requestDevice(descriptor);
const attributes = (object) => {
  const found = {};
  for (const name in object) if (typeof object[name] !== 'function') found[name] = object[name];
  return found;
};
const STORE = `@group(0) @binding(0) var<storage, read_write> out: u32;`;

async function outcomeOf(check) {
  let answer;
  try {
    answer = check();
  } catch (error) {
    return `throws ${error.name}`;
  }
  return Promise.resolve(answer).catch(
    (error) => `rejects with ${error.name} ${error.reason ?? ''}`,
  );
}

async function each(...checks) {
  const outcomes = [];
  for (const check of checks) outcomes.push(await outcomeOf(check));
  return outcomes;
}
const errorsOf = (...actions) => each(...actions.map((action) => () => errorOf(action)));

const CHECKS = {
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

  async largeMappingAtCreation() {
    const large = buffer(20 << 20, COPY_SRC, {mappedAtCreation: true});
    const range = new Uint32Array(large.getMappedRange(19 << 20, 8)).fill(3);
    large.unmap();
    return [range.length, large.usage, await readBuffer(large, (19 << 20) - 4, 16)];
  },

  typeErrors: () =>
    each(
      () => device.createBuffer(),
      () => device.createBuffer(1),
      () => buffer(NaN),
      () => buffer(1n),
      () => buffer(2 ** 53),
      () => texture({size: []}),
      () => texture({size: [1, 1, 1, 1]}),
      () => texture({viewFormats: 'rgba8unorm'}),
      () => texture({viewFormats: ['bc1-rgba-unorm']}),
      () => texture().createView({swizzle: 'rgb'}),
      () => device.createSampler({lodMaxClamp: Infinity}),
      () => device.createShaderModule({}),
      () => device.createComputePipeline({layout: 'manual', compute: {}}),
      () => device.createComputePipelineAsync({}),
      () => device.createBindGroup({layout: null, entries: []}),
      () => queue.submit([null]),
      () => queue.submit(),
      () => queue.writeBuffer(buffer(), 0, [1, 2, 3, 4]),
      () => device.pushErrorScope('x'),
      () => device.createCommandEncoder().pushDebugGroup(),
      () =>
        device
          .createCommandEncoder()
          .beginComputePass()
          .setBindGroup(0, null, new Uint32Array(1), 1, 1),
      () =>
        device
          .createCommandEncoder()
          .beginRenderPass({
            colorAttachments: [
              {view: texture(), loadOp: 'clear', storeOp: 'store', clearValue: [1]},
            ],
          }),
      () => queue.copyExternalImageToTexture({source: {}}, {texture: texture()}, [1]),
      () => device.importExternalTexture({source: pattern()}),
    ),

  descriptorWithGetters: () =>
    device.createBuffer({
      usage: UNIFORM,
      get size() {
        return 2 * buffer(8, UNIFORM, {label: 'inner'}).size;
      },
    }).size,

  validation: () =>
    errorsOf(
      () => buffer(4, 0),
      () => buffer(2 ** 40),
      () => texture({mipLevelCount: 9}),
      () => texture().createView({baseMipLevel: 3}),
      () => device.createSampler({maxAnisotropy: 2}),
      () => device.createSampler(),
      () => queue.writeBuffer(buffer(4, UNIFORM), 0, new Uint8Array(4)),
      () => queue.writeBuffer(buffer(), 16, new Uint8Array(1 << 20)),
      () => queue.writeTexture({texture: texture()}, new Uint8Array(4), {offset: 8}, [1]),
      () => run((encoder) => encoder.copyBufferToBuffer(buffer(16, STORAGE), buffer())),
      () => run((encoder) => encoder.clearBuffer(buffer(16, COPY_DST, {mappedAtCreation: true}))),
      () =>
        queue.copyExternalImageToTexture(
          {source: pattern()},
          {texture: texture({usage: 2})},
          [4, 4],
        ),
      () =>
        queue.copyExternalImageToTexture(
          {source: pattern()},
          {texture: texture(), origin: [1]},
          [4, 4],
        ),
      () => buffer().unmap(),
    ),

  // Many that are valid, and one that is not, share a scope beneath the layer.
  async oneBadBindGroupOfMany() {
    const pipeline = kit.compute(`${STORE} @compute @workgroup_size(1) fn main() { out = 5; }`);
    const targets = [buffer(), buffer(16, UNIFORM), buffer()];
    const groups = [];
    const errors = await Promise.all(
      targets.map((target) => errorOf(() => groups.push(kit.bind(pipeline, target)))),
    );
    return [
      errors,
      await errorsOf(...groups.map((group) => () => kit.dispatch(pipeline, group))),
      await readBuffer(targets[2]),
    ];
  },

  spentObjects() {
    const finished = () => {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.end();
      const commands = encoder.finish();
      queue.submit([commands]);
      return {encoder, pass, commands};
    };
    return errorsOf(
      finished,
      () => finished().encoder.finish(),
      () => finished().pass.end(),
      () => queue.submit([finished().commands]),
      () => finished().encoder.clearBuffer(buffer()),
    );
  },

  async nestedScopes() {
    device.pushErrorScope('validation');
    device.pushErrorScope('out-of-memory');
    buffer(4, 0);
    const [inner, outer] = await Promise.all([device.popErrorScope(), device.popErrorScope()]);
    return [inner, outer instanceof GPUValidationError, outer.message];
  },

  async errorHandler() {
    const heard = [];
    device.onuncapturederror = function (event) {
      heard.push([this === device, event.cancelable, event.error.constructor.name]);
      return false;
    };
    device.createSampler({maxAnisotropy: 2});
    queue.submit([]);
    await until(() => heard.length);
    device.onuncapturederror = 3;
    return [heard, device.onuncapturederror];
  },

  async writes() {
    const large = Uint32Array.from({length: 1 << 18}, (_, i) => i * i);
    const target = buffer(1 << 20);
    queue.writeBuffer(target, 0, large);
    queue.writeBuffer(target, 4, new DataView(large.buffer, 40), 4, 8);
    queue.writeBuffer(
      target,
      16,
      new Uint32Array(new WebAssembly.Memory({initial: 1, maximum: 1, shared: true}).buffer).fill(
        9,
      ),
      0,
      1,
    );
    large.fill(0);
    const image = texture({size: [64, 80]});
    const texels = Uint8Array.from({length: 30000}, (_, i) => i % 251);
    queue.writeTexture({texture: image}, texels, {offset: 12, bytesPerRow: 300}, [64, 80]);
    return [
      await readBuffer(target, 0, 32),
      await readBuffer(target, (1 << 20) - 8, 8),
      await readTexture(image),
      await outcomeOf(() => queue.writeBuffer(target, 0, new Uint8Array(3))),
    ];
  },

  async mappings() {
    const upload = buffer(32, MAP_WRITE | COPY_SRC, {mappedAtCreation: true});
    const ranges = [upload.getMappedRange(8, 8), upload.getMappedRange(24)];
    ranges.forEach((range, i) => new Uint32Array(range).fill(i + 1));
    upload.unmap();
    await upload.mapAsync(GPUMapMode.WRITE, 8);
    const again = new Uint32Array(upload.getMappedRange(8, 16));
    const before = [...again];
    again[3] = 7;
    const refusals = await each(
      () => upload.getMappedRange(0, 8),
      () => upload.getMappedRange(28),
      () => upload.getMappedRange(24, 2),
    );
    upload.unmap();
    const contents = await readBuffer(upload);
    const doomed = buffer(8, MAP_READ, {mappedAtCreation: true});
    const range = doomed.getMappedRange();
    doomed.destroy();
    return [before, contents, refusals, again.length, range.detached, doomed.mapState];
  },

  async refusedMaps() {
    device.pushErrorScope('validation');
    const target = buffer(16, MAP_READ);
    const outcomes = await each(
      () => buffer().mapAsync(GPUMapMode.READ),
      () => target.mapAsync(GPUMapMode.READ, 4),
      () => target.mapAsync(GPUMapMode.READ, 0, 2 ** 33),
      () => target.mapAsync(-1),
      () => target.getMappedRange(),
      () => target.mapAsync(GPUMapMode.READ),
      () => target.mapAsync(GPUMapMode.READ),
      () => target.mapState,
    );
    return [outcomes, (await device.popErrorScope()).constructor.name];
  },

  async pipelines() {
    const module = device.createShaderModule({
      code: `${STORE} override n = 1u; @compute @workgroup_size(1) fn main() { out = n; }`,
    });
    const descriptor = {label: 'late', layout: 'auto', compute: {module, constants: {n: 42}}};
    const pending = device.createComputePipelineAsync(descriptor);
    descriptor.compute.constants.n = 0;
    const pipeline = await pending;
    const target = buffer(4);
    kit.dispatch(pipeline, kit.bind(pipeline, {buffer: target}));
    return [
      pipeline.label,
      await readBuffer(target),
      await outcomeOf(() =>
        device.createComputePipelineAsync({layout: 'auto', compute: {module, entryPoint: 'none'}}),
      ),
    ];
  },

  async compilationInfo() {
    const module = device.createShaderModule({code: 'fn f() {\n  return;\n  let é = 1;\n}'});
    return (await module.getCompilationInfo()).messages.map(attributes);
  },

  async dynamicOffsetsAndImmediates() {
    const layout = device.createBindGroupLayout({
      entries: [
        {
          binding: 0,
          visibility: GPUShaderStage.COMPUTE,
          buffer: {type: 'storage', hasDynamicOffset: true},
        },
      ],
    });
    const module = device.createShaderModule({
      code: `requires immediate_address_space;
      ${STORE} var<immediate> n: u32; @compute @workgroup_size(1) fn main() { out = n; }`,
    });
    const pipeline = device.createComputePipeline({
      layout: device.createPipelineLayout({bindGroupLayouts: [layout, null], immediateSize: 4}),
      compute: {module},
    });
    const target = buffer(768);
    const group = device.createBindGroup({
      layout,
      entries: [{binding: 0, resource: {buffer: target, size: 4}}],
    });
    run((encoder) => {
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      [[new Set([0])], [Uint32Array.of(256)], [Uint32Array.of(1, 512), 1, 1]].forEach(
        (offsets, i) => {
          pass.setBindGroup(0, group, ...offsets);
          pass.setImmediates(0, Uint32Array.of(0, i + 1), 1);
          pass.dispatchWorkgroups(1);
        },
      );
      pass.end();
    });
    return (await readBuffer(target)).filter(Boolean);
  },

  async bundlesAndQueries() {
    const module = device.createShaderModule({
      code: `
      @vertex fn vertex(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0.5, 1); }
      @fragment fn fragment() -> @location(1) vec4f { return vec4f(1, 0.5, 0, 1); }`,
    });
    const blend = {color: {srcFactor: 'constant', dstFactor: 'one'}, alpha: {}};
    const pipeline = device.createRenderPipeline({
      layout: 'auto',
      fragment: {module, targets: [null, {format, blend}]},
      vertex: {
        module,
        buffers: [
          null,
          {arrayStride: 8, attributes: [{format: 'float32x2', offset: 0, shaderLocation: 0}]},
        ],
      },
      depthStencil: {
        format: 'depth16unorm',
        depthCompare: 'less',
        depthWriteEnabled: false,
        depthBias: -1,
      },
    });
    const corners = buffer(32, GPUBufferUsage.VERTEX | COPY_DST);
    queue.writeBuffer(corners, 8, Float32Array.of(-1, -1, 1, -1, -1, 1));
    const recorder = device.createRenderBundleEncoder({
      colorFormats: [null, format],
      depthStencilFormat: 'depth16unorm',
    });
    recorder.setPipeline(pipeline);
    recorder.setVertexBuffer(1, corners, 8);
    recorder.draw(3);
    const view = texture();
    const occlusionQuerySet = device.createQuerySet({type: 'occlusion', count: 2});
    const counts = buffer(16, QUERY_RESOLVE | COPY_SRC);
    const querySet = device.createQuerySet({type: 'timestamp', count: 1});
    run((encoder) => {
      const pass = encoder.beginRenderPass({
        colorAttachments: [
          null,
          {view, loadOp: 'clear', storeOp: 'store', clearValue: {r: 0, g: 0, b: 0.5, a: 1}},
        ],
        depthStencilAttachment: {
          view: texture({format: 'depth16unorm'}),
          depthLoadOp: 'clear',
          depthClearValue: 1,
          depthStoreOp: 'discard',
        },
        occlusionQuerySet,
        timestampWrites: {querySet, endOfPassWriteIndex: 0},
        maxDrawCount: 1,
      });
      pass.setBlendConstant([0.5, 1, 1, 1]);
      pass.beginOcclusionQuery(1);
      pass.executeBundles([recorder.finish()]);
      pass.endOcclusionQuery();
      pass.end();
      encoder.resolveQuerySet(occlusionQuerySet, 0, 2, counts, 0);
    });
    return [await readTexture(view), (await readBuffer(counts)).map(Boolean)];
  },

  async swizzle() {
    const source = texture();
    const target = texture();
    queue.writeTexture({texture: source}, pattern().data, {bytesPerRow: 16}, [4, 4]);
    kit.painter(`@group(0) @binding(0) var image: texture_2d<f32>;
      @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f { return textureLoad(image, vec2u(at.xy), 0); }`)(
      target,
      source.createView({swizzle: 'a1r0', usage: GPUTextureUsage.TEXTURE_BINDING}),
    );
    return readTexture(target);
  },

  async images() {
    const copies = {};
    for (const [name, [source, spoil]] of Object.entries(await imageSources())) {
      const whole = texture();
      const part = texture();
      queue.copyExternalImageToTexture({source}, {texture: whole}, [4, 4]);
      queue.copyExternalImageToTexture(
        {source, origin: {x: 1}, flipY: true},
        {texture: part, origin: [0, 1], premultipliedAlpha: true},
        {width: 2, height: 3},
      );
      spoil();
      copies[name] = [await readTexture(whole), await readTexture(part)];
    }
    return copies;
  },

  async refusedImages() {
    const closed = await createImageBitmap(pattern());
    const frame = videoFrame();
    closed.close();
    frame.close();
    const copy = (source, size) => () =>
      queue.copyExternalImageToTexture({source}, {texture: texture({size: [8, 8]})}, size);
    return each(
      copy(closed, [1]),
      copy(pattern(), [5, 5]),
      copy(pattern(), [0]),
      copy(frame, [1]),
      copy(document.createElement('video'), [1]),
      copy(new OffscreenCanvas(0, 0), [0]),
      () => device.importExternalTexture({source: frame}),
      () => device.importExternalTexture({source: document.createElement('video')}),
    );
  },

  async videoTextures() {
    const paint = kit.painter(SHOW_VIDEO);
    const targets = [texture(), texture()];
    const frame = videoFrame();
    const video = await playingVideo();
    const imported = device.importExternalTexture({source: frame, label: 'frame'});
    paint(targets[0], imported);
    paint(targets[1], device.importExternalTexture({source: video}));
    frame.close();
    return [
      imported.label,
      await readTexture(targets[0]),
      await readTexture(targets[1]),
      await errorOf(() => paint(texture(), imported)),
    ];
  },

  async canvases() {
    const context = canvasContext();
    const unconfigured = [
      context.getConfiguration(),
      await outcomeOf(() => context.getCurrentTexture()),
    ];
    const refusals = await each(
      () => context.configure({device, format: 'r8unorm'}),
      () => context.configure({format}),
    );
    context.configure({
      device,
      format,
      usage: ANY_USE,
      viewFormats: ['rgba8unorm-srgb'],
      alphaMode: 'premultiplied',
      colorSpace: 'display-p3',
      toneMapping: {mode: 'extended'},
    });
    const configuration = {...context.getConfiguration(), device: undefined};
    const first = context.getCurrentTexture();
    queue.writeTexture({texture: first}, pattern().data, {bytesPerRow: 16}, [4, 4]);
    const texels = await readTexture(first);
    context.canvas.width = 6;
    const second = context.getCurrentTexture();
    const view = second.createView();
    context.canvas.transferToImageBitmap();
    const paint = kit.painter('@fragment fn fragment() -> @location(0) vec4f { return vec4f(1); }');
    const errors = await errorsOf(
      () => paint(context.getCurrentTexture()),
      () => paint(view),
      () => paint(first),
    );
    context.unconfigure();
    return [
      unconfigured,
      refusals,
      configuration,
      texels,
      attributes(second),
      errors,
      context.getConfiguration(),
    ];
  },

  async visibleCanvas() {
    const context = document.querySelector('canvas').getContext('webgpu');
    context.configure({device, format});
    await nextFrame();
    const frame = context.getCurrentTexture();
    const sameAtFirst = await Promise.resolve().then(() => frame === context.getCurrentTexture());
    await nextFrame();
    return [sameAtFirst, frame === context.getCurrentTexture()];
  },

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

export async function answers() {
  const found = {};
  for (const [name, check] of Object.entries(CHECKS)) found[name] = await check();
  return found;
}
