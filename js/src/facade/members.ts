// The members of descriptors that differ too much from C's for the generated writers.
import {
  BindGroupEntry,
  CompatibilityModeLimits,
  ConstantEntry,
  ExternalTextureBindingLayout,
  LIMIT_FIELDS,
  Limits,
  SType,
  ScriptHook,
  SurfaceColorManagement,
  TextureComponentSwizzleDescriptor,
  ToneMappingModeValues,
} from '#generated/constants.js';
import {
  stateIfBuffer,
  stateIfExternalTexture,
  stateIfPipelineLayout,
  stateIfSampler,
  stateIfTexture,
  stateIfTextureView,
  toBuffer,
} from '#generated/facade.js';
import {setF64, setU32, setU64, u8} from '../heap.ts';
import {operationError, throwWrongType, toDictionary, toDouble, toEnum, toU64} from './convert.ts';
import {allocate, link, writeString} from './scratch.ts';
import {defaultViewOf} from './texture.ts';

export function writeHook(descriptor: number, id: number): void {
  setU32(link(descriptor, SType.ScriptHook, ScriptHook.SIZE) + ScriptHook.id, id);
}

export function toLayoutOrAuto(value: unknown, what: string): number {
  return (
    stateIfPipelineLayout(value)?.handle ??
    (`${value}` === 'auto' ? 0 : throwWrongType(what, 'GPUPipelineLayout'))
  );
}

function viewIn(value: unknown): number | undefined {
  const view = stateIfTextureView(value);
  const texture = !view && stateIfTexture(value);
  return (texture ? defaultViewOf(texture) : view)?.handle;
}

export const toViewHandle = (value: unknown, what: string): number =>
  viewIn(value) ?? throwWrongType(what, 'GPUTextureView');

export function writeResource(entry: number, value: unknown): void {
  const view = viewIn(value) ?? stateIfExternalTexture(value)?.handle;
  if (view) return setU32(entry + BindGroupEntry.textureView, view);
  const sampler = stateIfSampler(value);
  if (sampler) return setU32(entry + BindGroupEntry.sampler, sampler.handle);

  const {
    buffer,
    offset = 0,
    size,
  } = stateIfBuffer(value)
    ? {buffer: value, size: undefined}
    : toDictionary(value, 'GPUBindingResource');
  setU32(entry + BindGroupEntry.buffer, toBuffer(buffer, 'GPUBufferBinding.buffer').handle);
  setU64(entry + BindGroupEntry.offset, toU64(offset, 'GPUBufferBinding.offset'));
  setU64(
    entry + BindGroupEntry.size,
    size === undefined ? -1 : toU64(size, 'GPUBufferBinding.size'),
  );
}

export function writeExternalTexture(entry: number, value: unknown): void {
  toDictionary(value, 'GPUExternalTextureBindingLayout');
  link(entry, SType.ExternalTextureBindingLayout, ExternalTextureBindingLayout.SIZE);
}

export function writeConstants(field: number, value: unknown): void {
  const entries = Object.entries(toDictionary(value, 'record'));
  const list = allocate(entries.length * ConstantEntry.SIZE);
  entries.forEach(([key, number], i) => {
    writeString(list + i * ConstantEntry.SIZE + ConstantEntry.key, key);
    setF64(
      list + i * ConstantEntry.SIZE + ConstantEntry.value,
      toDouble(number, `The constant '${key}'`),
    );
  });
  setU32(field - 4, entries.length);
  setU32(field, list);
}

export function writeSwizzle(descriptor: number, value: unknown): void {
  const text = `${value}`;
  const {SIZE, swizzle} = TextureComponentSwizzleDescriptor;
  if (text === 'rgba') return;
  if (!/^[01rgba]{4}$/.test(text)) throw TypeError(`'${text}' is not a valid swizzle`);
  const at = link(descriptor, SType.TextureComponentSwizzleDescriptor, SIZE) + swizzle;
  [...text].forEach((choice, i) => setU32(at + 4 * i, '01rgba'.indexOf(choice) + 1));
}

export function writeToneMapping(configuration: number, value: unknown): void {
  const {mode = 'standard'} = toDictionary(value, 'GPUCanvasToneMapping');
  const at = link(configuration, SType.SurfaceColorManagement, SurfaceColorManagement.SIZE);
  setU32(
    at + SurfaceColorManagement.toneMappingMode,
    toEnum(ToneMappingModeValues, mode, 'the tone mapping'),
  );
}

export function writeRequiredLimits(field: number, value: unknown): void {
  const limits = allocate(Limits.SIZE);
  const structs = [
    limits,
    link(limits, SType.CompatibilityModeLimits, CompatibilityModeLimits.SIZE),
  ];
  const places = new Map(
    structs.flatMap((struct, i) =>
      LIMIT_FIELDS[i].map(([name, offset, wide]) => {
        u8.fill(0xff, struct + offset, struct + offset + (wide ? 8 : 4));
        return [name, {at: struct + offset, wide}];
      }),
    ),
  );
  for (const [name, wanted] of Object.entries(toDictionary(value, 'record'))) {
    if (wanted === undefined) continue;
    const number = toU64(wanted, `The limit '${name}'`);
    const place = places.get(name);
    if (!place) throw operationError(`The limit '${name}' is not known`);
    if (place.wide) setU64(place.at, number);
    else setU32(place.at, Math.min(number, 2 ** 32 - 2));
  }
  setU32(field, limits);
}
