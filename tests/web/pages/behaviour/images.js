// Images, video and canvases.
import {
  ANY_USE,
  SHOW_VIDEO,
  imageSources,
  nextFrame,
  pattern,
  playingVideo,
  videoFrame,
} from '../kit.js';
import {
  attributes,
  canvasContext,
  device,
  each,
  errorOf,
  errorsOf,
  format,
  kit,
  outcomeOf,
  queue,
  readTexture,
  texture,
} from './shared.js';

export default {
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
};
