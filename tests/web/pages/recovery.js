// Scenarios that need unlost. Each returns what the test then judges.
import {
  COPY_DST,
  COPY_SRC,
  MAP_READ,
  SHOW_VIDEO,
  STORAGE,
  crashAndRecover,
  imageSources,
  nextEvent,
  nextFrame,
  nextTask,
  openKit,
  pattern,
  until,
  videoFrame,
} from './kit.js';

const MIB = 1 << 20;
const GRADIENT = `@group(0) @binding(0) var<storage> cells: array<u32>;
  @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(at.xy / 96, f32(cells[0] % 256) / 255, 1);
  }`;

async function loseAndRecover(device) {
  const recovered = nextEvent('recovered');
  unlost.loseDevice(device);
  await recovered;
}

/** By the journal, since the next checkpoint to be counted may be one that was already under way. */
async function checkpointed(device) {
  unlost.checkpoint(device);
  await until(() => !unlost.getCounters(device).journalSubmissions);
}

async function collect(condition) {
  while (!condition()) {
    gc();
    await nextTask(10);
  }
}

function onCanvas(kit, fragment) {
  const context = document.querySelector('canvas').getContext('webgpu');
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({device: kit.device, format});
  const paint = kit.painter(fragment, format);
  return (...resources) => paint(context.getCurrentTexture().createView(), ...resources);
}

export async function events() {
  const kit = await openKit();
  const {device} = kit;
  const world = kit.simulation();
  const states = [unlost.getState(device)];
  let ended = false;
  device.lost.then(() => {
    ended = true;
  });
  world.step();
  const lost = nextEvent('lost');
  const recovered = crashAndRecover();
  const {detail} = await lost;
  states.push(unlost.getState(device));
  world.step();
  await recovered;
  states.push(unlost.getState(device));
  const outcome = {
    ended,
    found: await world.read(),
    expected: world.expected,
    same: detail.device === device,
  };
  const {losses, recoveries} = unlost.getCounters(device);
  device.destroy();
  return {
    ...outcome,
    losses,
    recoveries,
    reason: (await device.lost).reason,
    states: [...states, unlost.getState(device)],
  };
}

export async function failure() {
  unlost.install({attempts: 2, retryDelayMs: 1});
  const kit = await openKit();
  spied.onDevice = () => Promise.reject(Error('refused for the test'));
  unlost.loseDevice();
  const pending = kit
    .buffer(4, MAP_READ)
    .mapAsync(GPUMapMode.READ)
    .catch(({name}) => name);
  const {reason, message} = await kit.device.lost;
  kit.simulation().step();
  return {
    reason,
    message,
    map: await pending,
    state: unlost.getState(kit.device),
    events: spied.events.map(({type}) => type),
  };
}

/** Everything is open or pending when the loss comes, and more is begun while the device is away. */
export async function workInFlight() {
  const kit = await openKit();
  const {device, queue} = kit;
  const world = kit.simulation();
  const module = device.createShaderModule({code: '@compute @workgroup_size(1) fn main() {}'});
  const begin = () =>
    Promise.all([
      device
        .createComputePipelineAsync({layout: 'auto', compute: {module}})
        .then((it) => it instanceof GPUComputePipeline),
      device
        .createComputePipelineAsync({layout: 'auto', compute: {module, entryPoint: 'none'}})
        .catch(({name}) => name),
      device
        .createShaderModule({code: 'fn f() { return; let a = 1; }'})
        .getCompilationInfo()
        .then(({messages}) => messages.length),
      kit.errorOf(() => kit.buffer(4, 0)),
      queue.onSubmittedWorkDone().then(() => 'done'),
    ]);
  const mapped = kit.buffer(4, COPY_SRC, {mappedAtCreation: true});
  const range = new Uint32Array(mapped.getMappedRange());
  const encoder = device.createCommandEncoder();
  const target = kit.buffer();
  world.step();
  const answers = [begin()];
  const recovered = nextEvent('recovered');
  spied.onDevice = () => {
    answers.push(begin());
  };
  const crashed = crashGpuProcess();
  await nextEvent('lost');
  answers.push(begin());
  await Promise.all([crashed, recovered]);
  range[0] = 77;
  mapped.unmap();
  encoder.copyBufferToBuffer(mapped, target);
  queue.submit([encoder.finish()]);
  return {answers: await Promise.all(answers), copied: (await kit.readBuffer(target))[0]};
}

/** The crash comes while the browser is compiling. */
export async function pipelineInFlight() {
  const kit = await openKit();
  const {prototype} = spied.classes.GPUDevice;
  const {createComputePipelineAsync} = prototype;
  prototype.createComputePipelineAsync = async function () {
    prototype.createComputePipelineAsync = createComputePipelineAsync;
    await crashGpuProcess();
    await this.lost;
    throw new GPUPipelineError('The GPU process is gone', {reason: 'validation'});
  };
  const code = `@group(0) @binding(0) var<storage, read_write> out: u32;
    @compute @workgroup_size(1) fn main() { out = 8; }`;
  const module = kit.device.createShaderModule({code});
  const pipeline = await kit.device.createComputePipelineAsync({layout: 'auto', compute: {module}});
  const target = kit.buffer(4);
  kit.dispatch(pipeline, kit.bind(pipeline, target));
  return kit.readBuffer(target);
}

/** Nothing is read back before the crash, so each comes from its snapshot. */
export async function images() {
  const kit = await openKit();
  const paint = kit.painter(SHOW_VIDEO);
  async function copyAll() {
    const textures = {};
    for (const [name, [source, spoil]] of Object.entries(await imageSources())) {
      kit.queue.copyExternalImageToTexture(
        {source},
        {texture: (textures[name] = kit.texture())},
        [4, 4],
      );
      if (/video/.test(name))
        paint(
          (textures[`${name}, sampled`] = kit.texture()),
          kit.device.importExternalTexture({source}),
        );
      spoil();
    }
    return textures;
  }
  const readAll = async (textures) =>
    Object.fromEntries(
      await Promise.all(
        Object.entries(textures).map(async ([name, texture]) => [
          name,
          await kit.readTexture(texture),
        ]),
      ),
    );
  const expected = await readAll(await copyAll());
  const textures = await copyAll();
  await crashAndRecover();
  return {
    expected,
    found: await readAll(textures),
    checkpoints: unlost.getCounters(kit.device).checkpoints,
  };
}

/** The bare browser crashes the tab on some of these. */
export async function imagesFromBeforeTheCrash() {
  const kit = await openKit();
  const pad = new OffscreenCanvas(256, 256);
  const drawn = pad.getContext('webgpu');
  drawn.configure({device: kit.device, format: 'rgba8unorm'});
  const fill = () =>
    kit.painter('@fragment fn fragment() -> @location(0) vec4f { return vec4f(1); }')(
      drawn.getCurrentTexture(),
    );
  fill();
  const frame = new VideoFrame(pad, {timestamp: 0});
  const bitmap = pad.transferToImageBitmap();
  const other = await (await unlost.requestUnprotectedAdapter()).requestDevice();
  const stale = new OffscreenCanvas(4, 4);
  stale.getContext('webgpu').configure({device: other, format: 'rgba8unorm'});
  stale.getContext('webgpu').getCurrentTexture();
  await crashAndRecover();
  const world = kit.simulation();
  const attempt = (action) => {
    try {
      action();
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
    }
  };
  for (const source of [bitmap, frame, stale])
    attempt(() => kit.queue.copyExternalImageToTexture({source}, {texture: kit.texture()}, [4, 4]));
  attempt(() =>
    kit.painter(SHOW_VIDEO)(kit.texture(), kit.device.importExternalTexture({source: frame})),
  );
  world.step();
  return {found: await world.read(), expected: world.expected};
}

/** A frame that could not be copied costs the canvas one picture, but a kept texture its contents. */
export async function videoFrameThatDied(target) {
  const kit = await openKit();
  VideoFrame.prototype.copyTo = () => Promise.reject(new DOMException('gone'));
  const frame = videoFrame();
  const video = kit.device.importExternalTexture({source: frame});
  const kept = kit.texture({label: 'kept'});
  if (target === 'canvas') onCanvas(kit, SHOW_VIDEO)(video);
  else kit.painter(SHOW_VIDEO)(kept, video);
  frame.close();
  return loseAndRecover(kit.device).then(
    () => kept.label && 'recovered',
    ({message}) => message,
  );
}

let scene;

export async function drawOnce() {
  if (!scene) {
    const kit = await openKit();
    scene = {kit, world: kit.simulation(), draw: onCanvas(kit, GRADIENT)};
  }
  await nextFrame();
  scene.world.step();
  scene.draw(scene.world.state);
}

/** The frame's inputs move on, and a checkpoint cuts the history, while the canvas stays as it is. */
export async function outgrowTheFrame() {
  const {createImageBitmap} = globalThis;
  await new Promise((resolve) => {
    globalThis.createImageBitmap = (file) => {
      const decoded = createImageBitmap(file);
      resolve(decoded);
      return decoded;
    };
  });
  scene.world.step();
  await checkpointed(scene.kit.device);
}

export async function drawWhileAway() {
  const recovered = nextEvent('recovered');
  let resume;
  spied.onDevice = () =>
    new Promise((resolve) => {
      resume = resolve;
    });
  await crashGpuProcess();
  await until(() => resume);
  await drawOnce();
  resume();
  await recovered;
}

export async function longBlock() {
  unlost.install({journalBytes: 256 << 10, retryDelayMs: 5});
  const kit = await openKit();
  const world = kit.simulation();
  let steps = 0;
  let blocked = true;
  let idleChecks = 0;
  (function loop() {
    for (let i = 0; i < 4; i++) world.step();
    steps++;
    if (blocked) requestAnimationFrame(loop);
  })();
  spied.block = true;
  const recovered = nextEvent('recovered');
  unlost.loseDevice(kit.device);
  // The browser's frames go on, and the page's do not.
  for (let last; idleChecks < 30; last = steps) {
    const before = last ?? steps;
    await Promise.race([recovered, new Promise((resolve) => spied.requestAnimationFrame(resolve))]);
    idleChecks = steps === before ? idleChecks + 1 : 0;
  }
  const held = steps;
  spied.block = false;
  await recovered;
  await until(() => steps > held + 3);
  blocked = false;
  await nextFrame();
  return {found: await world.read(), expected: world.expected};
}

export async function realBlock() {
  const kit = await openKit();
  const world = kit.simulation();
  let running = true;
  (function loop() {
    world.step();
    if (running) requestAnimationFrame(loop);
  })();
  await crashAndRecover();
  await crashAndRecover();
  running = false;
  await nextFrame();
  const longestMs = unlost.getCounters(kit.device).lastRecoveryMs;
  return {found: await world.read(), expected: world.expected, longestMs};
}

export async function largeData(mebibytes) {
  const kit = await openKit();
  const size = 128 * MIB;
  const data = new Uint32Array(size / 4);
  const buffers = [];
  for (let i = 0; i < (mebibytes * MIB) / size; i++) {
    const mappedAtCreation = i % 2 === 1;
    const buffer = kit.buffer(size, STORAGE | COPY_SRC | COPY_DST, {mappedAtCreation});
    const words = mappedAtCreation ? new Uint32Array(buffer.getMappedRange()) : data;
    words[0] = words[words.length / 2] = words[words.length - 1] = i + 1;
    if (mappedAtCreation) buffer.unmap();
    else kit.queue.writeBuffer(buffer, 0, data);
    buffers.push(buffer);
  }
  await kit.queue.onSubmittedWorkDone();
  await crashAndRecover();
  const found = [];
  for (const buffer of buffers)
    for (const offset of [0, size / 2, size - 4])
      found.push(...(await kit.readBuffer(buffer, offset, 4)));
  return {found, ...unlost.getCounters(kit.device)};
}

export async function largeCheckpoint() {
  const kit = await openKit();
  const [source, target] = [kit.buffer(MIB), kit.buffer(96 * MIB)];
  const offsets = Array.from({length: 96}, (_, i) => i * MIB);
  for (const offset of offsets) {
    kit.queue.writeBuffer(source, MIB - 4, Uint32Array.of(offset + 1));
    kit.run((encoder) => encoder.copyBufferToBuffer(source, 0, target, offset, MIB));
  }
  await checkpointed(kit.device);
  const {heapBytes} = unlost.getCounters(kit.device);
  await loseAndRecover(kit.device);
  const found = await Promise.all(offsets.map((at) => kit.readBuffer(target, at + MIB - 4, 4)));
  return {found: found.flat(), expected: offsets.map((offset) => offset + 1), heapBytes};
}

export async function pastTheBudget() {
  unlost.install({memoryBytes: 16 * MIB});
  const kit = await openKit();
  const told = nextEvent('unprotected');
  const buffers = [kit.buffer(100 * MIB), kit.buffer(100 * MIB)];
  for (const buffer of buffers)
    kit.queue.writeBuffer(buffer, 0, new Uint8Array(buffer.size).fill(1));
  const {detail} = await told;
  const found = await kit.readBuffer(buffers[1], 0, 4);
  unlost.loseDevice(kit.device);
  return {
    told: detail.message,
    found,
    end: (await kit.device.lost).message,
    events: spied.events.map(({type}) => type),
  };
}

export async function retention() {
  const kit = await openKit();
  const [kept, transient] = [kit.buffer(MIB), kit.buffer(MIB)];
  unlost.retain(transient, 'transient');
  for (const buffer of [kept, transient])
    kit.queue.writeBuffer(buffer, 0, new Uint8Array(MIB).fill(1));
  const {savedBytes} = unlost.getCounters(kit.device);
  await loseAndRecover(kit.device);
  return {savedBytes, found: await kit.readBuffer(kept, 0, 4)};
}

export async function unprotectedDevice() {
  const {device: protectedOne} = await openKit();
  const device = await (await unlost.requestUnprotectedAdapter()).requestDevice();
  const context = document.querySelector('canvas').getContext('webgpu');
  context.configure({device: protectedOne, format: 'rgba8unorm'});
  context.getCurrentTexture();
  context.configure({device, format: 'rgba8unorm'});
  device.pushErrorScope('validation');
  device.queue.submit([
    device.createCommandEncoder().finish(context.getCurrentTexture().createView()),
  ]);
  const facts = [
    device instanceof spied.classes.GPUDevice,
    device instanceof GPUDevice,
    unlost.getState(device),
    context.getConfiguration().device === device,
    await device.popErrorScope(),
  ];
  await crashAndRecover();
  return [...facts, (await device.lost).reason];
}

export function misuse() {
  return [
    () => unlost.install({quite: true}),
    () => unlost.install({deadlineMs: '5'}),
    () => unlost.install({lossesInARow: 0}),
    () => unlost.getCounters({}),
    () => unlost.retain({}, 'keep'),
  ].map((action) => {
    try {
      return action();
    } catch (error) {
      return `${error}`;
    }
  });
}

/** Like most libraries, it destroys nothing that it makes for a frame. */
export async function manyFrames(count) {
  const kit = await openKit();
  const world = kit.simulation();
  const canvas = new OffscreenCanvas(8, 8);
  const context = canvas.getContext('webgpu');
  context.configure({device: kit.device, format: 'rgba8unorm'});
  const paint = kit.painter(GRADIENT);
  const image = kit.texture();
  const source = pattern();
  const samples = [];
  for (let frame = 1; frame <= count; frame++) {
    world.step();
    kit.queue.writeBuffer(kit.buffer(), 0, new Uint32Array(4));
    if (frame % 10 === 0) kit.queue.copyExternalImageToTexture({source}, {texture: image}, [4, 4]);
    paint(context.getCurrentTexture().createView(), world.state);
    canvas.width = 8 + (frame % 2);
    if (frame % 50 === 0) await kit.queue.onSubmittedWorkDone();
    if (frame % (count / 10)) continue;
    await checkpointed(kit.device);
    await collect(() => unlost.getCounters(kit.device).backendObjects < 60);
    gc();
    samples.push({
      ...unlost.getCounters(kit.device),
      scriptBytes: performance.memory.usedJSHeapSize,
    });
  }
  return {samples, found: await world.read(), expected: world.expected};
}

export async function droppedDevice() {
  await (async () => {
    const kit = await openKit();
    const context = new OffscreenCanvas(4, 4).getContext('webgpu');
    context.configure({device: kit.device, format: 'rgba8unorm'});
    context.getCurrentTexture();
    kit.device.onuncapturederror = () => kit;
    kit.simulation().step();
    await kit.device.createComputePipelineAsync({
      layout: 'auto',
      compute: {
        module: kit.device.createShaderModule({code: '@compute @workgroup_size(1) fn main() {}'}),
      },
    });
  })();
  let reason;
  // The browser's device is kept, since one that is collected never resolves `lost`.
  spied.kept = spied.devices[0].deref();
  spied.kept.lost.then((info) => {
    ({reason} = info);
  });
  await collect(() => reason);
  return reason;
}

export async function inWorker() {
  const worker = new Worker('/tests/web/pages/worker.js');
  const hear = () =>
    new Promise((resolve) => {
      worker.onmessage = ({data}) => resolve(data);
    });
  await hear();
  const answer = hear();
  await crashGpuProcess();
  return answer;
}
