// The loops of bench/workloads/loops, and a frame of meshes. What each one's size counts is its own.
import {
  COPY_DST,
  COPY_SRC,
  MAP_READ,
  MAP_WRITE,
  UNIFORM,
  openKit,
} from '../../../tests/web/pages/kit.js';

const MIB = 1 << 20;
const PAGE_WORDS = 1024;
const VARIANTS = 64; // Each frame sends the noise from another word on.
const VIDEO_WIDTH = 1920;
const LAYER_BYTES = 32 * MIB;
const THREADS = 1 << 16;
const UNIFORM_STRIDE = 256;
const SAMPLED = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;

const {maxTextureArrayLayers} = (await navigator.gpu.requestAdapter()).limits;
const kit = await openKit({requiredLimits: {maxTextureArrayLayers}});
const {device, queue} = kit;
const code = await (await fetch('/bench/workloads/loops/loops.wgsl')).text();
const module = device.createShaderModule({code});

const times = (length, make) => Array.from({length}, (_, i) => make(i));
const noise = (words, seed = 0) =>
  new Uint32Array(words).map((_, i) => Math.imul(i + seed + 1, 0x2c1b3c6d) >>> 7);
const hash = (sum, word) => (Math.imul(sum, 31) + word) >>> 0;
const mappable = (size) => kit.buffer(size, MAP_READ | COPY_DST);
const compute = (entryPoint) =>
  device.createComputePipeline({layout: 'auto', compute: {module, entryPoint}});

const bind = (pipeline, resources) =>
  device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: Object.entries(resources).map(([at, resource]) => ({binding: +at, resource})),
  });

const fill = (texture, texels) =>
  queue.writeTexture(
    {texture},
    texels,
    {bytesPerRow: texture.width * 4, rowsPerImage: texture.height},
    [texture.width, texture.height, texture.depthOrArrayLayers],
  );

/** One pass, with at least `threads` invocations for each group. */
function dispatch(encoder, pipeline, threads, groups) {
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  for (const group of groups) {
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(Math.ceil(threads / 256));
  }
  pass.end();
}

let reads = 0;

/** Ends a frame with copies from `source` to `maps`, and reads a word of each of their pages. */
async function readBack(encoder, source, maps, stride = 0) {
  maps.forEach((map, i) => encoder.copyBufferToBuffer(source, i * stride, map, 0, map.size));
  queue.submit([encoder.finish()]);
  await Promise.all(maps.map((map) => map.mapAsync(GPUMapMode.READ)));
  for (const map of maps) {
    const words = new Uint32Array(map.getMappedRange());
    for (let i = 0; i < words.length; i += PAGE_WORDS) reads = hash(reads, words[i]);
    map.unmap();
  }
}

/** Each frame uploads something, and takes it into a state of `words`. */
function stepping(entryPoint, words, inputs, upload, wait = () => queue.onSubmittedWorkDone()) {
  const [state, pipeline] = [kit.buffer(words * 4), compute(entryPoint)];
  const group = bind(pipeline, {0: state, ...inputs});
  function frame(encoder, index) {
    upload(encoder, index, state);
    dispatch(encoder, pipeline, words, [group]);
    queue.submit([encoder.finish()]);
    return wait();
  }
  return {state, frame};
}

function writes(objects) {
  const words = noise(objects + VARIANTS + 16);
  return stepping('advance', objects * 32, {}, (_, index, state) => {
    for (let i = 0; i < objects; i++)
      queue.writeBuffer(state, i * 128, words, i + (index % VARIANTS), 16);
  });
}

function table(mib) {
  const [state, pipeline] = [kit.buffer(mib * MIB), compute('advance')];
  const group = bind(pipeline, {0: state});
  queue.writeBuffer(state, 0, noise(state.size / 4));
  function frame(encoder) {
    dispatch(encoder, pipeline, THREADS, [group]);
    queue.submit([encoder.finish()]);
    return queue.onSubmittedWorkDone();
  }
  return {state, frame};
}

function belt(chunkMib) {
  const [words, target] = [noise(PAGE_WORDS + VARIANTS), kit.buffer(PAGE_WORDS * 4)];
  const chunk = kit.buffer(chunkMib * MIB, MAP_WRITE | COPY_SRC, {mappedAtCreation: true});
  function upload(encoder, index) {
    const used = words.subarray(index % VARIANTS, (index % VARIANTS) + PAGE_WORDS);
    new Uint32Array(chunk.getMappedRange(0, target.size)).set(used);
    chunk.unmap();
    encoder.copyBufferToBuffer(chunk, target, target.size);
  }
  const mapAgain = () => chunk.mapAsync(GPUMapMode.WRITE);
  return stepping('add_input', PAGE_WORDS, {1: target}, upload, mapAgain);
}

function atlas(side) {
  const [tile, tiles, tileBytes] = [128, 16, 128 * 128 * 4];
  const buffer = kit.buffer(tiles * tileBytes, COPY_SRC | COPY_DST);
  const words = noise(buffer.size / 4 + VARIANTS);
  const texture = kit.texture({size: [side * tile, side * tile], usage: SAMPLED});
  return stepping('add_picture', THREADS, {2: texture.createView()}, (encoder, index) => {
    queue.writeBuffer(buffer, 0, words, index % VARIANTS, buffer.size / 4);
    for (let i = 0; i < tiles; i++) {
      const slot = ((index * tiles + i) * 7919) % side ** 2;
      encoder.copyBufferToTexture(
        {buffer, offset: i * tileBytes, bytesPerRow: tile * 4},
        {texture, origin: [(slot % side) * tile, Math.floor(slot / side) * tile]},
        [tile, tile],
      );
    }
  });
}

function videoIn(rows) {
  const words = noise(VIDEO_WIDTH * rows + VARIANTS);
  const texture = kit.texture({size: [VIDEO_WIDTH, rows], usage: SAMPLED});
  return stepping('add_picture', VIDEO_WIDTH * rows, {2: texture.createView()}, (_, index) =>
    fill(texture, words.subarray(index % VARIANTS)),
  );
}

function reading(words, mapCount, mapSize, stride = 0) {
  const state = kit.buffer(Math.max(words * 4, mapCount * stride));
  const pipeline = compute('advance');
  const [group, maps] = [bind(pipeline, {0: state}), times(mapCount, () => mappable(mapSize))];
  function frame(encoder) {
    dispatch(encoder, pipeline, words, [group]);
    return readBack(encoder, state, maps, stride);
  }
  return {state, frame};
}

function racing(particles) {
  const [state, counter, answer] = [kit.buffer(particles * 4), kit.buffer(4), mappable(4)];
  const pipeline = compute('select_some');
  const group = bind(pipeline, {0: state, 4: kit.buffer(particles * 4), 5: counter});
  function frame(encoder) {
    encoder.clearBuffer(counter);
    dispatch(encoder, pipeline, particles, [group]);
    return readBack(encoder, counter, [answer]);
  }
  return {state, frame};
}

/** `prepare(layers, bindToState)` returns what gives a token's bind groups. */
function inferring(entryPoint, count, prepare) {
  const [state, answer, pipeline] = [kit.buffer(THREADS * 4), mappable(4), compute(entryPoint)];
  const words = noise(LAYER_BYTES / 4 + count);
  const layers = times(count, () => kit.buffer(LAYER_BYTES));
  layers.forEach((layer, i) => queue.writeBuffer(layer, 0, words, i, LAYER_BYTES / 4));
  const groups = prepare(layers, (resources) => bind(pipeline, {0: state, ...resources}));
  function frame(encoder, token) {
    dispatch(encoder, pipeline, THREADS, groups(token));
    return readBack(encoder, state, [answer]);
  }
  return {state, frame};
}

const weights = (count) =>
  inferring('apply_constants', count, (layers, bindToState) => {
    const groups = layers.map((layer) => bindToState({8: layer}));
    return () => groups;
  });

const decoder = (count) =>
  inferring('apply_weights', count, (layers, bindToState) => {
    const caches = layers.map(() => kit.buffer(4 * MIB));
    const [place, size] = [kit.buffer(16, UNIFORM | COPY_DST), LAYER_BYTES / 4];
    return (token) => {
      queue.writeBuffer(place, 0, Uint32Array.of(token));
      return layers.flatMap((buffer, i) =>
        times(4, (j) => bindToState({3: {buffer, offset: j * size, size}, 4: caches[i], 7: place})),
      );
    };
  });

/** Triangles with a bind group each, which has `resources(i)`. */
function drawing(count, entryPoint, resources) {
  const pipeline = device.createRenderPipeline({
    layout: 'auto',
    vertex: {module},
    fragment: {module, entryPoint, targets: [{format: 'rgba8unorm'}]},
  });
  const buffer = kit.buffer(count * UNIFORM_STRIDE, UNIFORM | COPY_DST);
  const groups = times(count, (i) => {
    queue.writeBuffer(buffer, i * UNIFORM_STRIDE, Uint32Array.of(i));
    return bind(pipeline, {...resources(i), 7: {buffer, offset: i * UNIFORM_STRIDE, size: 16}});
  });
  const [texture, state] = [kit.texture({size: [256, 256]}), kit.buffer(256 * 1024)];
  const colorAttachments = [{view: texture.createView(), loadOp: 'clear', storeOp: 'store'}];
  function frame(encoder) {
    const pass = encoder.beginRenderPass({colorAttachments});
    pass.setPipeline(pipeline);
    for (const group of groups) {
      pass.setBindGroup(0, group);
      pass.draw(3);
    }
    pass.end();
    encoder.copyTextureToBuffer({texture}, {buffer: state, bytesPerRow: 1024}, [256, 256]);
    queue.submit([encoder.finish()]);
    return queue.onSubmittedWorkDone();
  }
  return {state, frame};
}

function noisyView(side, layers, seed) {
  const texture = kit.texture({size: [side, side, layers], usage: SAMPLED});
  fill(texture, noise(side * side * layers, seed));
  return texture.createView();
}

function layers(count) {
  const array = noisyView(4, Math.min(2048, maxTextureArrayLayers));
  return drawing(count, 'shade_mesh', () => ({6: array}));
}

const KINDS = {
  writes,
  answer: (cells) => reading(cells, 1, 4),
  maps: (count) => reading(count * 16, count, 16, 64),
  scattered: (count) => reading(count * 16, count, 16, 4096),
  'video-out': (rows) => reading(rows * VIDEO_WIDTH, 1, rows * VIDEO_WIDTH * 4),
  'video-in': videoIn,
  belt,
  atlas,
  table,
  layers,
  meshes: (count) => drawing(count, 'shade_picture', (i) => ({2: noisyView(16, 1, i)})),
  weights,
  decoder,
  racing,
};

let loop;
let index = 0;

export function prepare(kind, size) {
  loop = KINDS[kind](size);
}

export const step = () => loop.frame(device.createCommandEncoder(), index++);

export async function output() {
  const words = await kit.readWords(loop.state);
  if (words.every((word) => word === words[0])) throw Error('The result is blank');
  return [reads, words.reduce(hash)];
}
