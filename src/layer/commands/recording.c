#include "layer/commands/recording.h"

#include <stdlib.h>

ul_recording *ul_recording_new(ul_device *device)
{
    ul_recording *recording = ul_allocate(sizeof *recording, 0);
    if (!recording)
        return NULL;
    recording->kept = ul_keeper_for(device);
    recording->kept.copier.arena =
        (ul_arena){.next = (char *)recording->first_bytes, .room = sizeof recording->first_bytes};
    recording->kept.parts = UL_ARRAY_IN(recording->first_parts);
    recording->steps = UL_ARRAY_IN(recording->first_steps);
    recording->stores = UL_ARRAY_IN(recording->first_stores);
    return recording;
}

void ul_recording_free(ul_recording *recording)
{
    if (!recording)
        return;
    ul_parts_free(&recording->kept);
    ul_array_free(&recording->steps);
    ul_array_free(&recording->uses);
    ul_array_free(&recording->stores);
    free(recording);
}

size_t ul_recording_bytes(const ul_recording *recording)
{
    return sizeof *recording + recording->kept.copier.arena.bytes +
           ul_array_own_bytes(&recording->kept.parts, sizeof(ul_object *)) +
           ul_array_own_bytes(&recording->steps, sizeof(ul_step)) +
           ul_array_own_bytes(&recording->uses, sizeof(ul_use)) +
           ul_array_own_bytes(&recording->stores, sizeof(ul_use));
}

void ul_step_begin(ul_recording *recording)
{
    ul_step *step = ul_array_push(&recording->steps, sizeof *step);
    if (!step) {
        recording->kept.copier.failed = true;
        return;
    }
    recording->kept.may_store = false;
    *step = (ul_step){
        .first = recording->last,
        .first_use = (uint32_t)recording->uses.count,
        .first_part = (uint32_t)recording->last_command_part,
        .first_bound = (uint32_t)recording->kept.parts.count,
    };
}

void ul_step_add_use(ul_recording *recording, ul_use use)
{
    ul_use *slot = ul_array_push(&recording->uses, sizeof *slot);
    if (slot)
        *slot = use;
    else
        recording->kept.copier.failed = true;
}

void ul_step_add_box_use(ul_recording *recording, ul_use use, const ul_box *box)
{
    use.box = ul_copy_array(&recording->kept.copier, box, 1, sizeof *box, NULL);
    ul_step_add_use(recording, use);
}

void ul_step_end(ul_recording *recording)
{
    if (!recording->steps.count)
        return;
    ul_step *step = &UL_ARRAY_AT(ul_step, &recording->steps, recording->steps.count - 1);
    step->last = recording->last;
    step->may_store = recording->kept.may_store;
    step->end_use = (uint32_t)recording->uses.count;
    step->end_part = (uint32_t)recording->kept.parts.count;
}
