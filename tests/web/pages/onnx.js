// ONNX Runtime Web: a recurrent model whose state never leaves the GPU between steps.
import {InferenceSession, Tensor} from 'onnxruntime-web/webgpu';
import {makeModel} from './model.js';

const WIDTH = 64;
const LAYERS = 3;
const session = await InferenceSession.create(makeModel(WIDTH, LAYERS), {
  executionProviders: ['webgpu'],
  preferredOutputLocation: 'gpu-buffer',
});
const run = async (state0) => (await session.run({state0}))[`state${LAYERS}`];
let state = new Tensor(
  Float32Array.from({length: WIDTH}, (_, i) => Math.cos(i)),
  [1, WIDTH],
);

export async function step() {
  const next = await run(state);
  state.dispose();
  state = next;
}

export const read = async () => [...(await (await run(state)).getData(true))];
