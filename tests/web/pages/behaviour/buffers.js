// Writes and mappings.
import {COPY_SRC, MAP_READ, MAP_WRITE} from '../kit.js';
import {
  buffer,
  device,
  each,
  outcomeOf,
  queue,
  readBuffer,
  readTexture,
  texture,
} from './shared.js';

export default {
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

  async largeMappingAtCreation() {
    const large = buffer(20 << 20, COPY_SRC, {mappedAtCreation: true});
    const range = new Uint32Array(large.getMappedRange(19 << 20, 8)).fill(3);
    large.unmap();
    return [range.length, large.usage, await readBuffer(large, (19 << 20) - 4, 16)];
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
};
