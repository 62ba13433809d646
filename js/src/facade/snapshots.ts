// Copies of images that outlive both their source and the GPU process.
import {losses} from './device.ts';

type Canvas = HTMLCanvasElement | OffscreenCanvas;
type Source = GPUCopyExternalImageSource;

export interface Snapshot {
  /** Missing if it died with the device before it could be copied. */
  image?: Source;
  bytes: number;
  users: number;
  /** The number of losses at which the page's own image may be used too. A bitmap or a canvas that
   * lay on a crashed GPU would crash the tab, and a paused video's frame is black. */
  sourceIsGoodAt: number;
  /** Whether `image` is ours to close. */
  owned: boolean;
  timestamp?: number;
  /** Called if the image goes missing. */
  onGone: Set<() => void>;
}

/** Those of sources that cannot change, or have not. */
const shared = new WeakMap<Source, Snapshot>();

export let snapshotBytes = 0;

/** By name, since it may be another frame's, or of a class that a worker lacks. */
export const classOf = (value: unknown): string => ({}).toString.call(value).slice(8, -1);

const newSnapshot = (image: Source, bytes: number, more: Partial<Snapshot> = {}): Snapshot => ({
  image,
  bytes,
  users: 0,
  owned: true,
  onGone: new Set(),
  sourceIsGoodAt: 0,
  ...more,
});

function close(snapshot: Snapshot): void {
  if (snapshot.owned) (snapshot.image as ImageBitmap | undefined)?.close?.();
  snapshot.image = undefined;
}

/** Replaces the image once a better one has been made. */
function improve(snapshot: Snapshot, better: Promise<ImageBitmap | VideoFrame>): Promise<void> {
  return better.then((image) => {
    close(snapshot);
    Object.assign(snapshot, {image, owned: true});
    if (!snapshot.users) close(snapshot);
  });
}

const ofBitmap = (bitmap: ImageBitmap): Snapshot =>
  newSnapshot(structuredClone(bitmap), 4 * bitmap.width * bitmap.height);

function ofCanvas(canvas: Canvas, colorSpace: PredefinedColorSpace): Snapshot {
  const pad = new OffscreenCanvas(canvas.width, canvas.height);
  // That keeps the pad in this process's memory.
  pad.getContext('2d', {willReadFrequently: true, colorSpace})!.drawImage(canvas, 0, 0);
  return newSnapshot(pad.transferToImageBitmap(), 4 * pad.width * pad.height);
}

function ofElement(image: HTMLImageElement): Snapshot {
  const snapshot = newSnapshot(image, 4 * image.naturalWidth * image.naturalHeight, {
    owned: false,
    sourceIsGoodAt: losses,
  });
  improve(snapshot, createImageBitmap(image, {premultiplyAlpha: 'none'})).catch(() => {});
  return snapshot;
}

/** The same planes in plain memory. A decoder has few frames to lend, and may keep them on the GPU. */
async function copyFrame(frame: VideoFrame): Promise<VideoFrame> {
  const {format, displayWidth, displayHeight, timestamp, colorSpace, visibleRect} = frame;
  const {rotation, flip} = frame as VideoFrame & {rotation?: number; flip?: boolean};
  const options = format ? {} : {format: 'RGBA' as const};
  const data = new ArrayBuffer(frame.allocationSize(options));
  const layout = await frame.copyTo(data, options);
  const turned = rotation! % 180;
  return new VideoFrame(data, {
    format: format ?? 'RGBA',
    codedWidth: visibleRect!.width,
    codedHeight: visibleRect!.height,
    layout,
    displayWidth: turned ? displayHeight : displayWidth,
    displayHeight: turned ? displayWidth : displayHeight,
    timestamp,
    colorSpace: format ? colorSpace.toJSON() : undefined,
    rotation,
    flip,
    transfer: [data],
  } as VideoFrameBufferInit);
}

function ofVideo(source: HTMLVideoElement | VideoFrame, earlier?: Snapshot): Snapshot {
  const isElement = classOf(source) === 'HTMLVideoElement';
  const frame = isElement ? new VideoFrame(source) : (source as VideoFrame).clone();
  if (earlier?.image && earlier.timestamp === frame.timestamp) {
    frame.close();
    return earlier;
  }
  const snapshot = newSnapshot(frame, 2 * frame.codedWidth * frame.codedHeight, {
    timestamp: frame.timestamp,
    sourceIsGoodAt: losses,
  });
  improve(snapshot, copyFrame(frame)).catch(() => {
    close(snapshot);
    // The frame went with the device. A video that plays on has the next best.
    if (isElement && snapshot.users) Object.assign(snapshot, {image: source, owned: false});
    else snapshot.onGone.forEach((tell) => tell());
  });
  return snapshot;
}

function make(source: Source, colorSpace: PredefinedColorSpace): Snapshot {
  const earlier = shared.get(source);
  switch (classOf(source)) {
    case 'ImageBitmap':
      return earlier?.users && (source as ImageBitmap).width
        ? earlier
        : ofBitmap(source as ImageBitmap);
    case 'ImageData':
      return newSnapshot(structuredClone(source), (source as ImageData).data.byteLength);
    case 'HTMLCanvasElement':
    case 'OffscreenCanvas':
      return ofCanvas(source as Canvas, colorSpace);
    case 'HTMLImageElement':
      return ofElement(source as HTMLImageElement);
    case 'HTMLVideoElement':
    case 'VideoFrame':
      return ofVideo(source as VideoFrame, earlier);
    default:
      throw TypeError('The source is not an image');
  }
}

/** The caller lets go of it with dropSnapshot. */
export function takeSnapshot(source: Source, colorSpace: PredefinedColorSpace): Snapshot {
  const snapshot = make(source, colorSpace);
  shared.set(source, snapshot);
  return useSnapshot(snapshot);
}

/** What a canvas shows. Once a frame has been presented, Chromium gives it out in no other way. */
export async function takePresented(canvas: HTMLCanvasElement): Promise<Snapshot> {
  const file = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  const image = await createImageBitmap(file!);
  return useSnapshot(newSnapshot(image, 4 * image.width * image.height));
}

export function useSnapshot(snapshot: Snapshot): Snapshot {
  if (!snapshot.users++) snapshotBytes += snapshot.bytes;
  return snapshot;
}

export function dropSnapshot(snapshot: Snapshot): void {
  if (--snapshot.users) return;
  snapshotBytes -= snapshot.bytes;
  close(snapshot);
}
