// After a loss the layer draws a canvas's last frame again, but only while its journal reaches back
// that far. So once a canvas has fallen idle, a picture of it is taken, for the layer to show instead.
import {wasm} from '../layer.ts';
import type {Surface} from './canvas.ts';
import {queueOnSubmittedWorkDone} from './commands.ts';
import {carrierOfCopy, destroyCarrier} from './images.ts';
import {withScratch} from './scratch.ts';
import {type Snapshot, classOf, dropSnapshot, takePresented, useSnapshot} from './snapshots.ts';
import type {DeviceState} from './state.ts';

const IDLE_MS = 150;

export interface Still {
  snapshot: Snapshot;
  surface: WeakRef<Surface>;
}

const stills = new Set<Still>();
const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, IDLE_MS));

function forget(still: Still): void {
  if (stills.delete(still)) dropSnapshot(still.snapshot);
}

export function dropStill(surface: Surface): void {
  if (surface.still) forget(surface.still);
  surface.still = undefined;
}

/** Reading a canvas waits for the GPU, so a frame counts as idle only some time after it is done. */
async function hasFallenIdle(surface: Surface): Promise<boolean> {
  const {frame, device} = surface;
  await pause();
  if (surface.frame !== frame) return false;
  await queueOnSubmittedWorkDone(device.queueState);
  await pause();
  return surface.frame === frame;
}

async function wait(surface: Surface, canvas: HTMLCanvasElement): Promise<void> {
  while (surface.frame && !(await hasFallenIdle(surface))) continue;
  surface.waiting = false;
  const {frame, device} = surface;
  if (
    !frame ||
    device.away ||
    device.ended ||
    frame.state.width !== canvas.width ||
    frame.state.height !== canvas.height
  )
    return;
  for (const it of stills) if (!it.surface.deref()) forget(it);
  const {recoveries} = device;
  const still = {snapshot: await takePresented(canvas), surface: new WeakRef(surface)};
  if (surface.frame === frame && recoveries === device.recoveries && !device.away)
    stills.add((surface.still = still));
  else dropSnapshot(still.snapshot);
}

export function takeStillOnceIdle(
  surface: Surface,
  canvas: HTMLCanvasElement | OffscreenCanvas,
): void {
  if (surface.waiting || classOf(canvas) !== 'HTMLCanvasElement') return;
  surface.waiting = true;
  // A canvas with no size has no picture.
  wait(surface, canvas as HTMLCanvasElement).catch(() => {});
}

export function showStills(device: DeviceState): void {
  for (const still of stills) {
    const surface = still.surface.deref();
    if (surface?.device !== device) continue;
    const {format, colorSpace} = surface.configuration;
    const {width, height} = surface.frame!.state;
    const size = {width, height, depthOrArrayLayers: 1};
    const carrier = withScratch(() =>
      carrierOfCopy(
        device,
        {snapshot: useSnapshot(still.snapshot)},
        {from: {}, to: {format, colorSpace, premultipliedAlpha: true}, size, valid: true},
      ),
    );
    wasm.showStill(surface.handle, carrier);
    destroyCarrier(carrier);
  }
}
