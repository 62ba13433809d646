// ONNX Runtime Web: 96 dispatches, each with a new bind group, and the result read back.
import {InferenceSession, Tensor} from 'onnxruntime-web/webgpu';
import {makeModel} from '../../../tests/web/pages/model.js';

const WIDTH = 64;
const LAYERS = 48;
const session = await InferenceSession.create(makeModel(WIDTH, LAYERS), {
  executionProviders: ['webgpu'],
});
let state0 = new Tensor(new Float32Array(WIDTH).fill(0.5), [1, WIDTH]);

export async function step() {
  state0 = (await session.run({state0}))[`state${LAYERS}`];
}

export function output() {
  if (!state0.data.some(Boolean)) throw Error('The result is blank');
  return [...state0.data];
}
