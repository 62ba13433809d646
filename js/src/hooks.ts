// Functions of the facade's that the bridge calls whenever it makes a certain object, for the first
// time or after a loss. The layer only carries their numbers, in a chained WGPUScriptHook.
import {SType, ScriptHook} from '#generated/constants.js';
import {findLink, getU32} from './heap.ts';

export interface Hook {
  connected?(device: GPUDevice): void;
  context?(): GPUCanvasContext | undefined;
  makeTexture?(device: GPUDevice, descriptor: GPUTextureDescriptor): object;
  /** Returns nothing if the bridge is to compile it. */
  makePipeline?(device: GPUDevice, descriptor: object): object | undefined;
}

export const hooks = new Map<number, Hook>();
let lastId = 0;

export function addHook(hook: Hook): number {
  hooks.set((lastId = (lastId % 0x7fffffff) + 1), hook);
  return lastId;
}

export function hookOf(descriptor: number): Hook | undefined {
  const link = descriptor && findLink(descriptor, SType.ScriptHook);
  return link ? hooks.get(getU32(link + ScriptHook.id)) : undefined;
}
