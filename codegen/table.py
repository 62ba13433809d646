"""What the layer does with each function and struct of the backends' headers.

One that is missing here fails the build, except in Dawn's header, which gains some every month.
"""

from enum import Enum, auto


class Kind(Enum):
    ADD_REF = auto()
    RELEASE = auto()
    SET_LABEL = auto()
    FORWARD = auto()  # Takes no handle, and goes straight to the backend.
    ON_TWIN = auto()  # Changes nothing that must be restored; called on the handle's twin.
    COMMAND = auto()  # Recorded. Any buffer that it names is only read.
    WRITING_COMMAND = auto()  # Recorded, and analysed by hand in commands/uses.c.
    PASS_BOUNDARY = auto()  # The same, with a hand-written entry point.
    BY_HAND = auto()  # Written in api/.
    # Only for Dawn; see api/dawn/passage.h.
    PASSAGE = auto()  # Changes nothing that must be restored.
    MAKES_INVALID = auto()  # The same, and gives an object that is invalid by design.
    UNKNOWN = auto()  # Passed through, which leaves the device unprotected.
    UNKNOWN_COMMAND = auto()  # Recorded, likewise. It may write to any buffer that it names.


SUFFIXES = {"AddRef": Kind.ADD_REF, "Release": Kind.RELEASE, "SetLabel": Kind.SET_LABEL}

DEBUG = "InsertDebugMarker PopDebugGroup PushDebugGroup"
BINDING = "SetBindGroup SetPipeline SetPushConstants SetImmediates"
DRAWING = "Draw DrawIndexed DrawIndirect DrawIndexedIndirect SetIndexBuffer SetVertexBuffer"
QUERIES = "BeginPipelineStatisticsQuery WriteTimestamp"

# Kind -> the object's name -> its methods.
TABLE = {
    Kind.FORWARD: {
        "": """GetVersion SetLogLevel GetInstanceCapabilities GetInstanceFeatures GetInstanceLimits
            HasInstanceFeature AdapterInfoFreeMembers SurfaceCapabilitiesFreeMembers
            SupportedInstanceFeaturesFreeMembers SupportedWGSLLanguageFeaturesFreeMembers
            AdapterPropertiesSubgroupMatrixConfigsFreeMembers""",
    },
    Kind.ON_TWIN: {
        "Device": """GetNativeMetalDevice InjectError StartGraphicsDebuggerCapture
            StopGraphicsDebuggerCapture ValidateTextureDescriptor""",
        "Queue": "GetNativeMetalCommandQueue GetTimestampPeriod",
        "Texture": "GetNativeMetalTexture GetTextureBindingViewDimension SetOwnershipForMemoryDump",
    },
    Kind.PASSAGE: {
        "Adapter": "GetFormatCapabilities",
        "Device": "GetAHardwareBufferProperties",
    },
    Kind.MAKES_INVALID: {
        "Device": """CreateErrorBuffer CreateErrorComputePipeline CreateErrorExternalTexture
            CreateErrorRenderPipeline CreateErrorShaderModule CreateErrorTexture""",
        "Texture": "CreateErrorView",
    },
    Kind.COMMAND: {
        "CommandEncoder": f"{DEBUG} InjectValidationError",
        "ComputePassEncoder": f"""{DEBUG} {BINDING} DispatchWorkgroups DispatchWorkgroupsIndirect
            EndPipelineStatisticsQuery""",
        "RenderBundleEncoder": f"{DEBUG} {BINDING} {DRAWING}",
        "RenderPassEncoder": f"""{DEBUG} {BINDING} {DRAWING} ExecuteBundles SetBlendConstant
            SetScissorRect SetStencilReference SetViewport MultiDrawIndirect MultiDrawIndirectCount
            MultiDrawIndexedIndirect MultiDrawIndexedIndirectCount EndOcclusionQuery
            EndPipelineStatisticsQuery""",
    },
    Kind.WRITING_COMMAND: {
        "CommandEncoder": """ClearBuffer ClearTexture CopyBufferToBuffer CopyBufferToTexture
            CopyTextureToBuffer CopyTextureToTexture ResolveQuerySet WriteBuffer WriteTimestamp""",
        "ComputePassEncoder": QUERIES,
        "RenderPassEncoder": f"{QUERIES} BeginOcclusionQuery",
    },
    Kind.PASS_BOUNDARY: {
        "CommandEncoder": "BeginComputePass BeginRenderPass",
        "ComputePassEncoder": "End",
        "RenderPassEncoder": "End",
    },
    Kind.BY_HAND: {
        "": """CreateInstance GenerateReport GetProcAddress SetLogCallback
            SupportedFeaturesFreeMembers""",
        "Adapter": """CreateDevice GetFeatures GetInfo GetInstance GetLimits HasFeature
            RequestDevice""",
        "Buffer": """Destroy GetConstMappedRange GetMappedRange GetMapState GetSize GetUsage
            MapAsync ReadMappedRange Unmap WriteMappedRange""",
        "CommandEncoder": "Finish",
        "ComputePipeline": "GetBindGroupLayout",
        "Device": """CreateBindGroup CreateBindGroupLayout CreateBuffer CreateCommandEncoder
            CreateComputePipeline CreateComputePipelineAsync CreatePipelineLayout CreateQuerySet
            CreateRenderBundleEncoder CreateRenderPipeline CreateRenderPipelineAsync CreateSampler
            CreateShaderModule CreateShaderModuleSpirV CreateShaderModuleTrusted CreateTexture
            Destroy ForceLoss GetAdapter GetAdapterInfo GetFeatures GetLimits GetLostFuture
            GetQueue HasFeature Poll PopErrorScope PushErrorScope SetLoggingCallback Tick""",
        "Instance": """CreateSurface EnumerateAdapters GetWGSLLanguageFeatures
            HasWGSLLanguageFeature ProcessEvents RequestAdapter WaitAny""",
        "QuerySet": "Destroy GetCount GetType",
        "Queue": "OnSubmittedWorkDone Submit SubmitForIndex WriteBuffer WriteTexture",
        "RenderBundleEncoder": "Finish",
        "RenderPipeline": "GetBindGroupLayout",
        "ShaderModule": "GetCompilationInfo",
        "Surface": "Configure GetCapabilities GetCurrentTexture Present Unconfigure",
        "Texture": """CreateView Destroy GetDepthOrArrayLayers GetDimension GetFormat GetHeight
            GetMipLevelCount GetSampleCount GetUsage GetWidth""",
    },
}

# The calls that may have to wait for a recovery -> what makes each then, if not its entry point.
# One that has a callback is given the event that stands for it.
DEFERRED = {
    "BufferDestroy": None,
    "BufferMapAsync": "ul_map",
    "BufferUnmap": None,
    "QueueOnSubmittedWorkDone": "ul_request_work_done",
    "QueueSubmit": "ul_submit_again",
    "QueueWriteBuffer": None,
    "QueueWriteTexture": None,
    "TextureDestroy": None,
}

# The types of handle that the layer knows. Any other is opaque: a twin and nothing more.
KNOWN_HANDLES = """Adapter BindGroup BindGroupLayout Buffer CommandBuffer CommandEncoder
    ComputePassEncoder ComputePipeline Device Instance PipelineLayout QuerySet Queue RenderBundle
    RenderBundleEncoder RenderPassEncoder RenderPipeline Sampler ShaderModule Surface Texture
    TextureView"""

# Dawn's chained structs for which a copy is all that a recovery needs. Any other is copied too,
# and leaves the device unprotected.
RESTORABLE_STRUCTS = """ColorTargetStateExpandResolveTextureDawn CompatibilityModeLimits
    DawnCacheDeviceDescriptor DawnConsumeAdapterDescriptor DawnDeviceAllocatorControl
    DawnEncoderInternalUsageDescriptor DawnHostMappedPointerLimits
    DawnShaderModuleSPIRVOptionsDescriptor DawnShaderSourceSPIRV
    DawnTexelCopyBufferRowAlignmentLimits DawnTextureInternalUsageDescriptor DawnTogglesDescriptor
    DawnWGSLBlocklist ExternalTextureBindingLayout RenderPassMaxDrawCount
    ShaderModuleCompilationOptions ShaderSourceSPIRV ShaderSourceWGSL StaticSamplerBindingLayout
    SurfaceColorManagement SurfaceSourceWaylandSurface SurfaceSourceXCBWindow
    SurfaceSourceXlibWindow TexelBufferBindingLayout TextureBindingViewDimension
    TextureComponentSwizzleDescriptor"""

KINDS = {
    owner + method: kind
    for kind, owners in TABLE.items()
    for owner, methods in owners.items()
    for method in methods.split()
}


def classify(name: str) -> Kind | None:
    by_suffix = (kind for suffix, kind in SUFFIXES.items() if name.endswith(suffix))
    return KINDS.get(name) or next(by_suffix, None)
