// What becomes of each member of the IDL and each function of webgpu.h. Dictionary members and
// enum values are matched by name. Whatever is neither matched nor listed here fails the build.

export const words = (text = ''): string[] => text.split(/\s+/).filter(Boolean);

/** Plain data, or patched in place. The page gets the browser's own. */
export const NATIVE_INTERFACES = words(`
  GPU GPUAdapterInfo GPUCanvasContext GPUCompilationInfo GPUCompilationMessage GPUError
  GPUInternalError GPUOutOfMemoryError GPUPipelineError GPUSupportedLimits GPUUncapturedErrorEvent
  GPUValidationError WGSLLanguageFeatures`);

/** The members of a class of the facade, by kind. */
export interface Members {
  /** Converts its arguments and calls the layer's function of the same name. */
  direct?: string;
  /** The same, and the object has no further use, so its handle is released. */
  last?: string;
  /** An attribute that is a field of the object's state. */
  stored?: string;
  /** Written in src/facade, as interfaceMember(state, ...arguments). */
  byHand?: string;
}

const DEBUG = 'insertDebugMarker popDebugGroup pushDebugGroup';
const BINDING = 'setBindGroup setImmediates';
const DRAWING = `draw drawIndexed drawIndexedIndirect drawIndirect setIndexBuffer setPipeline
  setVertexBuffer`;

/** Every class but the first three also has a label. */
export const CLASSES: Record<string, Members> = {
  GPUAdapter: {stored: 'features info limits', byHand: 'requestDevice'},
  GPUDeviceLostInfo: {stored: 'message reason'},
  GPUSupportedFeatures: {},
  GPUBindGroup: {},
  GPUBindGroupLayout: {},
  GPUBuffer: {stored: 'mapState size usage', byHand: 'destroy getMappedRange mapAsync unmap'},
  GPUCommandBuffer: {},
  GPUCommandEncoder: {
    direct: `${DEBUG} beginComputePass beginRenderPass clearBuffer copyBufferToTexture
      copyTextureToBuffer copyTextureToTexture resolveQuerySet writeTimestamp`,
    last: 'finish',
    byHand: 'copyBufferToBuffer',
  },
  GPUComputePassEncoder: {
    direct: `${DEBUG} dispatchWorkgroups dispatchWorkgroupsIndirect setPipeline writeTimestamp`,
    last: 'end',
    byHand: BINDING,
  },
  GPUComputePipeline: {direct: 'getBindGroupLayout'},
  GPUDevice: {
    direct: `createBindGroup createBindGroupLayout createCommandEncoder createComputePipeline
      createPipelineLayout createRenderBundleEncoder createRenderPipeline createSampler
      pushErrorScope`,
    stored: 'adapterInfo features limits lost queue',
    byHand: `createBuffer createComputePipelineAsync createQuerySet createRenderPipelineAsync
      createResourceTable createShaderModule createTexture destroy importExternalTexture
      onuncapturederror popErrorScope`,
  },
  GPUExternalTexture: {},
  GPUPipelineLayout: {},
  GPUQuerySet: {direct: 'destroy', stored: 'count type'},
  GPUQueue: {
    byHand: 'copyExternalImageToTexture onSubmittedWorkDone submit writeBuffer writeTexture',
  },
  GPURenderBundle: {},
  GPURenderBundleEncoder: {direct: `${DEBUG} ${DRAWING}`, last: 'finish', byHand: BINDING},
  GPURenderPassEncoder: {
    direct: `${DEBUG} ${DRAWING} beginOcclusionQuery endOcclusionQuery executeBundles
      setBlendConstant setScissorRect setStencilReference setViewport writeTimestamp`,
    last: 'end',
    byHand: BINDING,
  },
  GPURenderPipeline: {direct: 'getBindGroupLayout'},
  GPUSampler: {},
  GPUShaderModule: {byHand: 'getCompilationInfo'},
  GPUTexture: {
    direct: 'destroy',
    stored: `depthOrArrayLayers dimension format height mipLevelCount sampleCount
      textureBindingViewDimension usage width`,
    byHand: 'createView',
  },
  GPUTextureView: {},
};

/** Where the header's name is not the IDL's without its prefix. */
export const STRUCT_NAMES: Record<string, string> = {
  GPUCanvasConfiguration: 'SurfaceConfiguration',
  GPUColorDict: 'Color',
  GPUComputePassTimestampWrites: 'PassTimestampWrites',
  GPUExtent3DDict: 'Extent3D',
  GPUOrigin3DDict: 'Origin3D',
  GPUProgrammableStage: 'ComputeState',
  GPURenderPassTimestampWrites: 'PassTimestampWrites',
};

export const ENUM_NAMES: Record<string, string> = {
  GPUCanvasAlphaMode: 'CompositeAlphaMode',
  GPUCanvasToneMappingMode: 'ToneMappingMode',
};

export const ENUMS_WITHOUT_COUNTERPART = words('GPUAutoLayoutMode GPUPipelineErrorReason');

/** The layer only passes these on, so values that the header lacks are added to it. */
export const OPEN_ENUMS = words('GPUFeatureName GPUVertexFormat PredefinedColorSpace');

/** Features of one browser that change only what its validation and its shaders allow. */
export const FURTHER_FEATURES = words(`
  chromium-experimental-subgroup-matrix chromium-experimental-timestamp-query-inside-passes
  chromium-experimental-sampling-resource-table`);

/** Only inherited from, read by the browser itself, or converted by hand. */
export const DICTIONARIES_WITHOUT_STRUCT = words(`
  GPUObjectDescriptorBase GPUPipelineDescriptorBase GPURenderPassLayout
  GPUPipelineErrorInit GPUUncapturedErrorEventInit
  GPUBufferBinding GPUCanvasToneMapping GPUCopyExternalImageDestInfo GPUCopyExternalImageSourceInfo
  GPUExternalTextureBindingLayout GPUExternalTextureDescriptor GPUOrigin2DDict
  GPUShaderModuleCompilationHint`);

export interface Exception {
  /** Its field is in this chained struct. */
  chained?: string;
  /** Its field is in this inline struct. */
  within?: string;
  /** Taken as this IDL type. */
  type?: string;
  /** By writeMember and readMember in the two members.ts. */
  byHand?: true;
  /** Why it can be left out. */
  ignored?: string;
}

/** By Dictionary.member, or by the member alone. */
export const EXCEPTIONS: Record<string, Exception> = {
  'GPUBindGroupEntry.resource': {byHand: true},
  'GPUBindGroupLayoutEntry.externalTexture': {byHand: true},
  'GPUCanvasConfiguration.colorSpace': {chained: 'SurfaceColorManagement'},
  'GPUCanvasConfiguration.toneMapping': {byHand: true},
  'GPUDeviceDescriptor.requiredLimits': {byHand: true},
  'GPURenderPassDescriptor.maxDrawCount': {chained: 'RenderPassMaxDrawCount'},
  'GPURequestAdapterOptions.featureLevel': {type: 'GPUFeatureLevel'},
  'GPURequestAdapterOptions.xrCompatible': {chained: 'RequestAdapterWebXROptions'},
  'GPUShaderModuleDescriptor.code': {chained: 'ShaderSourceWGSL'},
  'GPUShaderModuleDescriptor.compilationHints': {ignored: 'it has no observable effect'},
  'GPUTexelCopyBufferInfo.bytesPerRow': {within: 'layout'},
  'GPUTexelCopyBufferInfo.offset': {within: 'layout'},
  'GPUTexelCopyBufferInfo.rowsPerImage': {within: 'layout'},
  'GPUTextureDescriptor.textureBindingViewDimension': {chained: 'TextureBindingViewDimension'},
  'GPUTextureViewDescriptor.swizzle': {byHand: true},
  constants: {byHand: true},
};

/** A struct stands for a missing dictionary when these fields are zero. */
export const ABSENT_WHEN_ZERO: Record<string, string> = {
  BufferBindingLayout: 'type',
  ColorTargetState: 'format',
  RenderPassColorAttachment: 'view',
  SamplerBindingLayout: 'type',
  StorageTextureBindingLayout: 'access',
  TextureBindingLayout: 'sampleType',
  VertexBufferLayout: 'stepMode attributeCount',
};

/** The bridge's functions that are written in src/bridge. The others call the IDL's namesake. */
export const BRIDGED_BY_HAND = words(`
  CreateInstance GetInstanceFeatures GetInstanceLimits GetProcAddress HasInstanceFeature
  AdapterGetFeatures AdapterGetInfo AdapterGetLimits AdapterHasFeature AdapterInfoFreeMembers
  AdapterRequestDevice
  BufferDestroy BufferGetConstMappedRange BufferGetMappedRange BufferMapAsync BufferReadMappedRange
  BufferUnmap BufferWriteMappedRange
  ComputePassEncoderSetBindGroup ComputePassEncoderSetImmediates
  DeviceCreateComputePipeline DeviceCreateComputePipelineAsync DeviceCreateRenderPipeline
  DeviceCreateRenderPipelineAsync DeviceCreateTexture DeviceDestroy DeviceGetAdapterInfo
  DeviceGetFeatures DeviceGetLimits DeviceGetLostFuture DeviceHasFeature DevicePopErrorScope DevicePushErrorScope
  InstanceCreateSurface InstanceGetWGSLLanguageFeatures InstanceHasWGSLLanguageFeature
  InstanceProcessEvents InstanceRequestAdapter InstanceWaitAny
  QueueOnSubmittedWorkDone QueueSubmit QueueWriteBuffer QueueWriteTexture
  RenderBundleEncoderSetBindGroup RenderBundleEncoderSetImmediates
  RenderPassEncoderSetBindGroup RenderPassEncoderSetImmediates
  ShaderModuleGetCompilationInfo
  SupportedFeaturesFreeMembers SupportedInstanceFeaturesFreeMembers
  SupportedWGSLLanguageFeaturesFreeMembers
  SurfaceCapabilitiesFreeMembers SurfaceConfigure SurfaceGetCapabilities SurfaceGetCurrentTexture
  SurfacePresent SurfaceUnconfigure`);

/** These have no effect but their result, so they share an error scope. See bridge/connection.ts. */
export const REPEATABLE = words(`
  ComputePipelineGetBindGroupLayout DeviceCreateBindGroup DeviceCreateBindGroupLayout
  DeviceCreatePipelineLayout DeviceCreateSampler RenderPipelineGetBindGroupLayout
  TextureCreateView`);

/** These raise no error, so they need no scope. */
export const INFALLIBLE =
  /(Destroy|AddRef|Release|SetLabel|FreeMembers)$|Get(?!BindG|Curr)|Has|CreateCommandEncoder|WorkDone/;
