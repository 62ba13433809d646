// Exceptions, validation errors and their scopes.
import {COPY_DST, STORAGE, UNIFORM, pattern, until} from '../kit.js';
import {
  STORE,
  buffer,
  device,
  each,
  errorOf,
  errorsOf,
  kit,
  queue,
  readBuffer,
  run,
  texture,
} from './shared.js';

export default {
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
};
