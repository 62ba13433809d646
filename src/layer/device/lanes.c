#include "layer/device/lanes.h"

#include "layer/device/device.h"

void ul_lane_enter(ul_keeper *kept)
{
    for (unsigned i = 0; i < UL_LANES && !kept->stamp; i++) {
        ul_lane *lane = &kept->device->lanes[i];
        uint32_t stamp = atomic_load_explicit(&lane->stamp, memory_order_relaxed);
        if (stamp % 2 == 0 && atomic_compare_exchange_strong(&lane->stamp, &stamp, stamp + 1)) {
            kept->lane = (uint8_t)i;
            kept->stamp = stamp + 1;
        }
    }
}

void ul_lane_leave(ul_keeper *kept)
{
    ul_lane *lane = &kept->device->lanes[kept->lane];
    ul_object *adopted = lane->adopted;
    lane->adopted = NULL;
    atomic_store_explicit(&lane->stamp, kept->stamp + 1, memory_order_release);
    while (adopted) {
        ul_object *next = adopted->next_adopted;
        ul_object_unuse(adopted);
        adopted = next;
    }
}

static ul_lane *lane_naming(const ul_object *object)
{
    for (unsigned i = 0; i < UL_LANES; i++) {
        uint32_t stamp = atomic_load_explicit(&object->stamps[i], memory_order_relaxed);
        if (stamp && stamp == object->device->lanes[i].stamp)
            return &object->device->lanes[i];
    }
    return NULL;
}

bool ul_lane_names(const ul_object *object)
{
    return lane_naming(object) != NULL;
}

bool ul_lane_adopt(ul_object *object)
{
    ul_lane *lane = lane_naming(object);
    if (!lane)
        return false;
    ul_object_use(object);
    object->next_adopted = lane->adopted;
    lane->adopted = object;
    return true;
}
