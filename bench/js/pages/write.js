// 4 MiB to a buffer that a shader then reads.
import {openKit} from '../../../tests/web/pages/kit.js';

const kit = await openKit();
const data = new Uint32Array(1 << 20).fill(1);
const [input, sum] = [kit.buffer(data.byteLength), kit.buffer()];
const pipeline = kit.compute(`
  @group(0) @binding(0) var<storage> input: array<u32>;
  @group(0) @binding(1) var<storage, read_write> sum: array<u32>;
  @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { sum[i] = input[i]; }`);
const group = kit.bind(pipeline, input, sum);

export async function step() {
  data[0]++;
  kit.queue.writeBuffer(input, 0, data);
  kit.dispatch(pipeline, group);
  await kit.queue.onSubmittedWorkDone();
}

export const finish = () => {};
