// Compatibility mode cannot read every texture back, so the browser is asked for a core device
// wherever the adapter has one. The page is still told of the device that it asked for.

export const CORE = 'core-features-and-limits';

/** The specification's defaults, where they are below those of the core feature level. */
const LOWER_LIMITS: Record<string, number> = {
  maxColorAttachments: 4,
  maxComputeInvocationsPerWorkgroup: 128,
  maxComputeWorkgroupSizeX: 128,
  maxComputeWorkgroupSizeY: 128,
  maxInterStageShaderVariables: 15,
  maxStorageBuffersInFragmentStage: 4,
  maxStorageBuffersInVertexStage: 0,
  maxStorageTexturesInVertexStage: 0,
  maxTextureDimension1D: 4096,
  maxTextureDimension2D: 4096,
  maxUniformBufferBindingSize: 16384,
};

/** A browser without the mode gives a core device whatever is asked. */
export const hasCompatibilityMode = (): boolean =>
  'textureBindingViewDimension' in GPUTexture.prototype;

export function compatibleLimits(
  core: GPUSupportedLimits,
  required: Record<string, number>,
): GPUSupportedLimits {
  const limits = Object.create(GPUSupportedLimits.prototype);
  for (const name in core) {
    const value =
      name in LOWER_LIMITS
        ? Math.max(LOWER_LIMITS[name], required[name] ?? 0)
        : core[name as keyof GPUSupportedLimits];
    Object.defineProperty(limits, name, {value, enumerable: true});
  }
  return limits;
}
