/* Dawn's C interface lists no adapters, so the list is what each kind of request gives. */
#include "layer/backend/adapters.h"

#include "common/array.h"
#include "layer/backend/ticket.h"

#include <stdlib.h>

static bool is_listed(const ul_adapter_list *list, WGPUAdapter adapter)
{
    ul_identity identity = ul_identify(adapter);
    for (size_t i = 0; i < list->count; i++) {
        ul_identity listed = ul_identify(list->adapters[i]);
        if (ul_identity_equals(&listed, &identity))
            return true;
    }
    return false;
}

ul_adapter_list ul_list_adapters(WGPUInstance instance, const WGPURequestAdapterOptions *options,
                                 ul_adapter_kinds kinds)
{
    WGPURequestAdapterOptions wanted = *options;
    if (!wanted.backendType && kinds != UL_ALL_ADAPTERS)
        wanted.backendType =
            kinds == UL_ONLY_OPENGL ? WGPUBackendType_OpenGLES : WGPUBackendType_Vulkan;
    /* The software adapter comes last: once asked for, it is all that a new instance ever finds. */
    WGPURequestAdapterOptions requests[] = {wanted, wanted, wanted, wanted};
    requests[1].powerPreference = WGPUPowerPreference_HighPerformance;
    requests[2].powerPreference = WGPUPowerPreference_LowPower;
    requests[3].forceFallbackAdapter = true;

    ul_adapter_list list = {.adapters =
                                (WGPUAdapter *)calloc(UL_COUNT(requests), sizeof(WGPUAdapter))};
    for (size_t i = 0; list.adapters && i < UL_COUNT(requests); i++) {
        ul_ticket *ticket = ul_ticket_for_adapter(instance, &requests[i]);
        if (!ticket)
            ul_adapter_list_free(&list);
        else if (ticket->result && !is_listed(&list, ticket->result))
            list.adapters[list.count++] = ul_ticket_take_result(ticket);
        ul_ticket_drop(ticket);
    }
    return list;
}
