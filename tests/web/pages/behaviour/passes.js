// Pipelines, and the commands of passes.
import {COPY_DST, COPY_SRC, QUERY_RESOLVE, pattern} from '../kit.js';
import {
  STORE,
  attributes,
  buffer,
  device,
  format,
  kit,
  outcomeOf,
  queue,
  readBuffer,
  readTexture,
  run,
  texture,
} from './shared.js';

export default {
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
};
