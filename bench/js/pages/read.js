// 4 MiB that the GPU has written, copied out to the page's own array.
import {COPY_DST, MAP_READ, openKit} from '../../../tests/web/pages/kit.js';

const kit = await openKit();
const copy = new Uint8Array(4 << 20);
const [results, staging] = [kit.buffer(copy.length), kit.buffer(copy.length, MAP_READ | COPY_DST)];
const pipeline = kit.compute(`@group(0) @binding(0) var<storage, read_write> results: array<u32>;
  @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { results[i]++; }`);
const group = kit.bind(pipeline, results);

export async function step() {
  kit.dispatch(pipeline, group);
  kit.run((encoder) => encoder.copyBufferToBuffer(results, staging));
  await staging.mapAsync(GPUMapMode.READ);
  copy.set(new Uint8Array(staging.getMappedRange()));
  staging.unmap();
}

export const finish = () => {};
