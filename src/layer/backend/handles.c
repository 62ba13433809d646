#include "layer/backend/backend.h"

void ul_backend_add_ref(ul_type type, void *twin)
{
#define ADD_REF(name)                                                                              \
    case UL_##name:                                                                                \
        ul_gpu.name##AddRef(twin);                                                                 \
        break;
    switch (type) {
        UL_EACH_TYPE(ADD_REF)
    default:
        break;
    }
#undef ADD_REF
}

void ul_backend_release(ul_type type, void *twin)
{
#define RELEASE(name)                                                                              \
    case UL_##name:                                                                                \
        ul_gpu.name##Release(twin);                                                                \
        break;
    switch (twin ? type : UL_TYPE_COUNT) {
        UL_EACH_TYPE(RELEASE)
    default:
        break;
    }
#undef RELEASE
}

void ul_backend_destroy(ul_type type, void *twin)
{
    if (type == UL_Buffer)
        ul_gpu.BufferDestroy(twin);
    else if (type == UL_Texture)
        ul_gpu.TextureDestroy(twin);
}
