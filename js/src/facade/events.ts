// What the page hears. Each comes later, since the page's code must not run inside the layer.
import type {EventDetail} from '../../unlost.d.ts';

export function tell(type: string, device: GPUDevice | null, message: string): void {
  const event = new CustomEvent<EventDetail>(`unlost:${type}`, {detail: {device, message}});
  queueMicrotask(() => dispatchEvent(event));
}
