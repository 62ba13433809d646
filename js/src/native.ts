// The browser's own methods, taken before the facade replaces them.
const gpu: Partial<GPU> = globalThis.GPU?.prototype ?? {};
const context: Partial<GPUCanvasContext> = globalThis.GPUCanvasContext?.prototype ?? {};

export const {requestAdapter} = gpu as GPU;
export const {configure, unconfigure, getConfiguration, getCurrentTexture} =
  context as GPUCanvasContext;
