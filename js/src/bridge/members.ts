// What the generated readers use, and the members that differ too much for them.
import {
  BindGroupEntry,
  ConstantEntry,
  LIMIT_FIELDS,
  SType,
  SurfaceColorManagement,
  TextureComponentSwizzleDescriptor,
  ToneMappingModeNames,
} from '#generated/constants.js';
import {findLink, getF64, getI32, getU32, getU64, readString} from '../heap.ts';
import {objects} from './objects.ts';

export const OPTIONAL_BOOLS = [false, true, undefined];

export const unlessAllOnes = (value: number) => (value === 0xffffffff ? undefined : value);
export const unlessNegative = (value: number) => (value < 0 ? undefined : value);
export const unlessNaN = (value: number) => (Number.isNaN(value) ? undefined : value);
export const unlessNull = <T>(at: number, read: (at: number) => T) => (at ? read(at) : undefined);

export function readList<T>(count: number, at: number, size: number, read: (at: number) => T): T[] {
  const list = [];
  for (let i = 0; i < count; i++) list.push(read(at + i * size));
  return list;
}

export function readResource(entry: number): GPUBindingResource {
  const buffer = getU32(entry + BindGroupEntry.buffer);
  if (!buffer)
    return objects[
      getU32(entry + BindGroupEntry.sampler) || getU32(entry + BindGroupEntry.textureView)
    ];
  const size = unlessNegative(getU64(entry + BindGroupEntry.size));
  return {buffer: objects[buffer], offset: getU64(entry + BindGroupEntry.offset), size};
}

export const readExternalTexture = (entry: number): object | undefined =>
  findLink(entry, SType.ExternalTextureBindingLayout) ? {} : undefined;

export function readConstants(field: number): Record<string, number> {
  return Object.fromEntries(
    readList(getU32(field - 4), getU32(field), ConstantEntry.SIZE, (at) => [
      readString(at + ConstantEntry.key),
      getF64(at + ConstantEntry.value),
    ]),
  );
}

export function readSwizzle(descriptor: number): string | undefined {
  return unlessNull(findLink(descriptor, SType.TextureComponentSwizzleDescriptor), (link) =>
    readList(4, link + TextureComponentSwizzleDescriptor.swizzle, 4, getU32)
      .map((choice, i) => (choice ? '01rgba'[choice - 1] : 'rgba'[i]))
      .join(''),
  );
}

export function readToneMapping(configuration: number): GPUCanvasToneMapping | undefined {
  return unlessNull(findLink(configuration, SType.SurfaceColorManagement), (link) => ({
    mode: ToneMappingModeNames[getU32(link + SurfaceColorManagement.toneMappingMode)],
  }));
}

/** Each limit with its address, in a WGPULimits and its chain. */
export function limitsAt(limits: number): [name: string, at: number, wide: boolean][] {
  return [limits, findLink(limits, SType.CompatibilityModeLimits)].flatMap((struct, i) =>
    struct
      ? LIMIT_FIELDS[i].map(([name, offset, wide]): [string, number, boolean] => [
          name,
          struct + offset,
          wide,
        ])
      : [],
  );
}

export function readRequiredLimits(field: number): Record<string, number> | undefined {
  return unlessNull(getU32(field), (limits) =>
    Object.fromEntries(
      limitsAt(limits)
        .filter(([, at, wide]) => (wide ? getU64(at) : getI32(at)) !== -1)
        .map(([name, at, wide]) => [name, wide ? getU64(at) : getU32(at)]),
    ),
  );
}
