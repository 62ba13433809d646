/* Nothing can be written into a query set, so its results could not be restored. Each is therefore
 * resolved, as soon as it is made, into a *shadow* buffer that stands for the set's contents. */
#pragma once

#include "layer/resources/resource.h"

typedef struct ul_query_set {
    ul_resource resource;
    WGPUQueryType type;
    WGPUBuffer shadow;
    WGPUBuffer landing; /* A resolve must land on a multiple of 256 bytes. */
} ul_query_set;

UL_DECLARE_CAST(query_set, QuerySet)

extern const ul_resource_class ul_query_set_class;

void ul_query_set_init(ul_query_set *set, const WGPUQuerySetDescriptor *descriptor);
ul_use ul_query_use(ul_query_set *set, uint32_t first, uint32_t count, uint8_t access);
bool ul_query_set_has(const ul_query_set *set, uint32_t first, uint32_t count);
void ul_query_set_capture(const ul_query_set *set, WGPUCommandEncoder encoder, uint32_t first,
                          uint32_t count);
