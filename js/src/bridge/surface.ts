// Canvases.
import {readCanvasConfiguration} from '#generated/bridge.js';
import {
  CompositeAlphaMode,
  EmscriptenSurfaceSourceCanvasHTMLSelector,
  PresentMode,
  SType,
  Status,
  SurfaceCapabilities,
  SurfaceConfiguration,
  SurfaceGetCurrentTextureStatus,
  SurfaceTexture,
  TextureFormatValues,
} from '#generated/constants.js';
import {findLink, getU32, module, readString, setU32, setU64} from '../heap.ts';
import {hookOf} from '../hooks.ts';
import {configure, getCurrentTexture, unconfigure} from '../native.ts';
import {fillList} from './adapter.ts';
import {type Connection, reportException} from './connection.ts';
import {addObject, connections, objects} from './objects.ts';

export const CANVAS_FORMATS: GPUTextureFormat[] = ['bgra8unorm', 'rgba8unorm', 'rgba16float'];

interface Surface {
  /** A page may drop its canvas. */
  context(): GPUCanvasContext | undefined;
  connection?: Connection;
}

export function instanceCreateSurface(_instance: number, descriptor: number): number {
  const link = findLink(descriptor, SType.EmscriptenSurfaceSourceCanvasHTMLSelector);
  if (!link) return addObject({context: hookOf(descriptor)?.context ?? (() => undefined)});
  const selector = readString(link + EmscriptenSurfaceSourceCanvasHTMLSelector.selector)!;
  const context = document.querySelector<HTMLCanvasElement>(selector)!.getContext('webgpu');
  return addObject({context: () => context});
}

export function surfaceGetCapabilities(_surface: number, _adapter: number, at: number): number {
  const formats = new Set([navigator.gpu.getPreferredCanvasFormat(), ...CANVAS_FORMATS]);
  setU64(at + SurfaceCapabilities.usages, GPUTextureUsage.RENDER_ATTACHMENT);
  fillList(
    at + SurfaceCapabilities.formatCount,
    [...formats].map((it) => TextureFormatValues.get(it)!),
  );
  fillList(at + SurfaceCapabilities.presentModeCount, [PresentMode.Fifo]);
  fillList(at + SurfaceCapabilities.alphaModeCount, [
    CompositeAlphaMode.Opaque,
    CompositeAlphaMode.Premultiplied,
  ]);
  return Status.Success;
}

export function surfaceCapabilitiesFreeMembers(at: number): void {
  for (const name of ['formats', 'presentModes', 'alphaModes'] as const)
    module.free(getU32(at + SurfaceCapabilities[name]));
}

export function surfaceConfigure(handle: number, at: number): void {
  const surface: Surface = objects[handle];
  const context = surface.context();
  const connection = connections[getU32(at + SurfaceConfiguration.device)];
  if (!context) return;
  // The facade's canvases are sized by the page alone.
  for (const side of hookOf(at) ? [] : (['width', 'height'] as const)) {
    const size = getU32(at + SurfaceConfiguration[side]);
    if (size && size !== context.canvas[side]) context.canvas[side] = size;
  }
  try {
    configure.call(context, readCanvasConfiguration(at));
    surface.connection = connection;
  } catch (error) {
    reportException(connection, error);
  }
}

export function surfaceUnconfigure(handle: number): void {
  const surface: Surface = objects[handle];
  const context = surface.context();
  surface.connection = undefined;
  if (context) unconfigure.call(context);
}

export function surfaceGetCurrentTexture(handle: number, at: number): void {
  const {context, connection}: Surface = objects[handle];
  setU32(at + SurfaceTexture.texture, 0);
  setU32(at + SurfaceTexture.status, SurfaceGetCurrentTextureStatus.Error);
  if (!context() || !connection || connection.released) return;
  setU32(at + SurfaceTexture.texture, addObject(getCurrentTexture.call(context()), connection));
  setU32(at + SurfaceTexture.status, SurfaceGetCurrentTextureStatus.SuccessOptimal);
}

/** The browser presents when the program yields. */
export const surfacePresent = (): number => Status.Success;
