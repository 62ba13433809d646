/* Entry points that concern the whole process. */
#include "common/array.h"
#include "layer/backend/backend.h"

WGPUProc wgpuGetProcAddress(WGPUStringView procName)
{
    static const struct {
        const char *name;
        WGPUProc function;
    } entries[] = {
#define ENTRY(name) {"wgpu" #name, (WGPUProc)wgpu##name},
        UL_EACH_FUNCTION(ENTRY)
#undef ENTRY
    };
    size_t length = ul_text_length(procName);
    for (size_t i = 0; length && i < UL_COUNT(entries); i++)
        if (strlen(entries[i].name) == length &&
            memcmp(entries[i].name, procName.data, length) == 0)
            return entries[i].function;
    return NULL;
}
