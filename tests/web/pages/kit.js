// Short ways to make and read things, for the pages that use no library.
export const {COPY_SRC, COPY_DST, MAP_READ, MAP_WRITE, STORAGE, UNIFORM, QUERY_RESOLVE} =
  GPUBufferUsage;
export const ANY_USE =
  GPUTextureUsage.COPY_SRC |
  GPUTextureUsage.COPY_DST |
  GPUTextureUsage.TEXTURE_BINDING |
  GPUTextureUsage.RENDER_ATTACHMENT;

export const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));
export const nextTask = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms));
export const nextEvent = (type) =>
  new Promise((resolve, reject) => {
    addEventListener(`unlost:${type}`, resolve, {once: true});
    addEventListener('unlost:failed', ({detail}) => reject(Error(detail.message)), {once: true});
  });

export async function until(condition) {
  while (!condition()) await nextTask(5);
}

const SCREEN = `@vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[i], 0, 1);
}`;

export async function openKit(descriptor) {
  const adapter = await navigator.gpu.requestAdapter();
  const device = await adapter.requestDevice(descriptor);
  const {queue} = device;

  function run(record) {
    const encoder = device.createCommandEncoder();
    record(encoder);
    queue.submit([encoder.finish()]);
  }

  async function readBack(size, copy) {
    const staging = device.createBuffer({size, usage: MAP_READ | COPY_DST});
    run((encoder) => copy(encoder, staging));
    await staging.mapAsync(GPUMapMode.READ);
    const bytes = new Uint8Array(staging.getMappedRange().slice());
    staging.destroy();
    return bytes;
  }

  async function readWords(buffer, offset = 0, size = buffer.size) {
    const copy = (encoder, staging) => encoder.copyBufferToBuffer(buffer, offset, staging, 0, size);
    return new Uint32Array((await readBack(size, copy)).buffer);
  }

  const bind = (pipeline, ...resources) =>
    device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: resources.map((resource, binding) => ({binding, resource})),
    });

  const kit = {
    adapter,
    device,
    queue,
    run,
    bind,
    buffer: (size = 16, usage = STORAGE | COPY_SRC | COPY_DST, more = {}) =>
      device.createBuffer({size, usage, ...more}),
    texture: (more) =>
      device.createTexture({size: [4, 4], format: 'rgba8unorm', usage: ANY_USE, ...more}),
    compute: (code) =>
      device.createComputePipeline({
        layout: 'auto',
        compute: {module: device.createShaderModule({code})},
      }),

    readWords,
    readBuffer: async (...args) => [...(await readWords(...args))],

    async readTexture(texture) {
      const {width, height} = texture;
      const bytesPerRow = 256 * Math.ceil(width / 64);
      const bytes = await readBack(bytesPerRow * height, (encoder, buffer) =>
        encoder.copyTextureToBuffer({texture}, {buffer, bytesPerRow}, [width, height]),
      );
      return [...bytes.filter((_, at) => at % bytesPerRow < 4 * width)];
    },

    dispatch: (pipeline, group) =>
      run((encoder) => {
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        pass.dispatchWorkgroups(1);
        pass.end();
      }),

    /** A function that covers a view with a fragment shader. */
    painter(fragment, format = 'rgba8unorm') {
      const module = device.createShaderModule({code: SCREEN + fragment});
      const pipeline = device.createRenderPipeline({
        layout: 'auto',
        vertex: {module},
        fragment: {module, targets: [{format}]},
      });
      return (view, ...resources) =>
        run((encoder) => {
          const pass = encoder.beginRenderPass({
            colorAttachments: [{view, loadOp: 'clear', storeOp: 'store'}],
          });
          pass.setPipeline(pipeline);
          if (resources.length) pass.setBindGroup(0, bind(pipeline, ...resources));
          pass.draw(3);
          pass.end();
        });
    },

    /** A state that only the GPU holds, and what it must be after the steps so far. */
    simulation() {
      const state = kit.buffer();
      const expected = [0, 0, 0, 0];
      const pipeline =
        kit.compute(`@group(0) @binding(0) var<storage, read_write> cells: array<u32>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { cells[i] = cells[i] * 31 + i + 1; }`);
      const group = bind(pipeline, state);
      function step() {
        kit.dispatch(pipeline, group);
        expected.forEach((cell, i) => {
          expected[i] = (Math.imul(cell, 31) + i + 1) >>> 0;
        });
      }
      return {state, expected, step, read: () => kit.readBuffer(state)};
    },

    /** The class of the error that `action` raises, if any. */
    async errorOf(action) {
      device.pushErrorScope('validation');
      try {
        action();
      } catch (error) {
        await device.popErrorScope();
        throw error;
      }
      return (await device.popErrorScope())?.constructor.name ?? 'no error';
    },
  };
  return kit;
}

/** Crashes the GPU process, and waits until every device has come back. */
export async function crashAndRecover() {
  const recovered = nextEvent('recovered');
  await crashGpuProcess();
  await recovered;
}

/** Translucent, and different in each texel. */
export const pattern = (side = 4) =>
  new ImageData(
    Uint8ClampedArray.from({length: 4 * side * side}, (_, i) =>
      i % 4 === 3 ? 90 + (i % 160) : 40 + ((i * 29) % 200),
    ),
    side,
  );

export function videoFrame(timestamp = 0) {
  const planes = Uint8Array.from({length: 24}, (_, i) => 30 + ((i * 53 + timestamp) % 190));
  return new VideoFrame(planes, {format: 'I420', codedWidth: 4, codedHeight: 4, timestamp});
}

export const SHOW_VIDEO = `@group(0) @binding(0) var video: texture_external;
  @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f { return textureLoad(video, vec2u(at.xy)); }`;

export async function playingVideo() {
  const pad = Object.assign(document.createElement('canvas'), {width: 4, height: 4}).getContext(
    '2d',
    {willReadFrequently: true},
  );
  const video = Object.assign(document.createElement('video'), {
    muted: true,
    srcObject: pad.canvas.captureStream(),
  });
  const paint = setInterval(() => pad.putImageData(pattern(), 0, 0), 20);
  await video.play();
  await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
  clearInterval(paint);
  return video;
}

/** Each kind of image, with a function that spoils it. */
export async function imageSources() {
  const onPad = (canvas) => {
    const pad = canvas.getContext('2d');
    pad.putImageData(pattern(), 0, 0);
    return [canvas, () => pad.fillRect(0, 0, 4, 4)];
  };
  const closing = (source) => [source, () => source.close()];
  const data = pattern();
  const image = new Image();
  const video = await playingVideo();
  image.src = URL.createObjectURL(await onPad(new OffscreenCanvas(4, 4))[0].convertToBlob());
  await image.decode();
  return {
    data: [data, () => data.data.fill(0)],
    bitmap: closing(await createImageBitmap(pattern(), {premultiplyAlpha: 'none'})),
    bitmapOnGpu: closing(onPad(new OffscreenCanvas(4, 4))[0].transferToImageBitmap()),
    canvas: onPad(Object.assign(document.createElement('canvas'), {width: 4, height: 4})),
    offscreenCanvas: onPad(new OffscreenCanvas(4, 4)),
    image: [image, () => image.removeAttribute('src')],
    videoFrame: closing(videoFrame()),
    video: [
      video,
      () => {
        video.srcObject = null;
      },
    ],
  };
}
