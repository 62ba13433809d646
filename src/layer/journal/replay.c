#include "layer/journal/replay.h"

#include "layer/commands/play.h"
#include "layer/device/twin.h"
#include "layer/resources/upload.h"
#include "layer/support/bulk.h"

#include <stdlib.h>

enum {
    SLICE_SUBMISSIONS = 128,
    SLICE_STEPS = 512, /* A driver may need 100 KiB or more for each pass that is in flight. */
    SLICE_GARBAGE = 32 << 20 /* Bytes of GPU memory that are freed only once the slice has run. */
};

void ul_replay_begin(ul_replay *replay, ul_device *device, bool careful)
{
    assert(ul_journal_of(device)->pruned_at == ul_journal_of(device)->sequence);
    *replay = (ul_replay){.next = ul_journal_of(device)->entries.next, .careful = careful};
}

/* `whole`: with the commands outside its steps too, since the fault may lie there. */
static WGPUCommandBuffer replay_recording(ul_device *device, const ul_recording *recording,
                                          bool whole)
{
    if (whole && !ul_parts_make_current(&recording->kept, 0, recording->kept.parts.count))
        return NULL;
    UL_ARRAY_EACH (ul_step, step, &recording->steps)
        if (!step->dropped &&
            !ul_parts_make_current(&recording->kept, step->first_part, step->end_part))
            return NULL;
    ul_lookup lookup = ul_lookup_begin(UL_TWINS);
    WGPUCommandBuffer commands = ul_play_encoder(recording, &lookup, NULL, !whole, NULL);
    if (!ul_lookup_end(&lookup))
        ul_device_fail_for_memory(device);
    return commands;
}

/* As one submission, as it was: a watchdog may have caused the loss. */
static void replay_submission(ul_device *device, const ul_entry *entry)
{
    WGPUCommandBuffer *commands =
        (WGPUCommandBuffer *)calloc(entry->count, sizeof(WGPUCommandBuffer));
    if (!commands) {
        ul_device_fail_for_memory(device);
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < entry->count && !ul_device_is_troubled(device); i++)
        if (entry->recordings[i])
            commands[count++] =
                replay_recording(device, entry->recordings[i], entry->check != NULL);
    if (!ul_trap_sprung())
        ul_timeline_submit(device, count, commands, true);
    UL_ADD_TO_COUNTER(device, replayed_submissions, 1);
    while (count)
        ul_backend_release(UL_CommandBuffer, commands[--count]);
    free((void *)commands);
}

/* The lost device never checked it, so its errors are the program's. */
static void retry_submission(ul_device *device, ul_entry *entry)
{
    ul_trap trap;
    ul_trap_open(&trap);
    ul_check *check = ul_check_resume(entry->check);
    replay_submission(device, entry);
    if (ul_trap_sprung()) {
        ul_journal_reject(device, entry, ul_trap_message());
        ul_check_detach(check);
    }
    ul_check_end(check, ul_trap_take_error());
    ul_trap_close(&trap);
}

static void replay_write(ul_device *device, const ul_entry *entry)
{
    /* If the resource turns out to be invalid, so is this, and neither matters. */
    bool doubtful = ul_quirk.errors_come_late && entry->use.resource->base.check;
    ul_check *check = doubtful ? ul_check_begin(device, UL_VALIDATION_SCOPE, false) : NULL;
    if (entry->data)
        ul_upload_box(entry->use.resource, &entry->box, &(ul_box_bytes){.blob = entry->data});
    ul_check_end(check, NULL);
}

static void send_proof(ul_replay *replay, ul_device *device)
{
    const ul_entry *witness = replay->witness;
    if (ul_trap_sprung() || ul_device_is_troubled(device))
        return;
    ul_readback_begin(&replay->proof, device);
    if (witness)
        ul_readback_add_buffer(&replay->proof, witness->use.resource->base.twin, witness->box.x,
                               witness->box.shape.row_bytes, (ul_address){0});
    ul_readback_submit(&replay->proof);
}

typedef struct position {
    uint64_t sequence; /* Of the entry that was played last. */
    uint64_t garbage;  /* Roughly the GPU memory of the twins given up so far. */
} position;

static bool is_needed_later(ul_object *object, void *context)
{
    position *at = context;
    const ul_resource *resource = ul_resource_or_null(object);
    ul_type type = object->class->type;
    /* These are quick to make again, and would keep their resources' memory alive. */
    if (!resource)
        return type != UL_BindGroup && type != UL_TextureView && type != UL_RenderBundle;
    if (ul_resource_is_pinned(resource) && resource->history->last_entry > at->sequence)
        return true;
    at->garbage += ul_shape_bytes(ul_cell_shape(resource, 0, 0)) * resource->layers;
    return false;
}

/* A driver may have killed it, and may again. That must not be hidden by what comes behind it. */
static bool was_slow(const ul_device *device, const ul_entry *entry)
{
    return entry->serial >= device->timeline.first_slow &&
           entry->serial <= device->timeline.last_slow;
}

static void play_slice(ul_replay *replay, ul_device *device)
{
    size_t submissions = 0, steps = 0;
    position at = {0};
    while (replay->next != &ul_journal_of(device)->entries && at.garbage < SLICE_GARBAGE &&
           steps < SLICE_STEPS && submissions < (replay->careful ? 1 : SLICE_SUBMISSIONS)) {
        ul_entry *entry = UL_ENTRY(replay->next);
        replay->next = replay->next->next;
        if (entry->kind == UL_SUBMISSION) {
            replay->latest = entry;
            if (ul_quirk.errors_come_late && entry->check)
                retry_submission(device, entry);
            else
                replay_submission(device, entry);
            UL_EACH_KEPT_STEP (kept, entry)
                steps++;
            submissions = was_slow(device, entry) ? SLICE_SUBMISSIONS : submissions + 1;
        } else if (entry->use.resource->base.rejected) {
            continue;
        } else if (!ul_object_make_current(&entry->use.resource->base)) {
            return;
        } else if (entry->kind == UL_HOST_WRITE) {
            replay_write(device, entry);
        } else {
            replay->witness = entry;
            break;
        }
        if (ul_trap_sprung() || ul_device_is_troubled(device))
            return;
        at.sequence = entry->sequence;
        ul_twins_return(device, is_needed_later, &at);
    }
    replay->proof_is_due = true;
}

static void fail_for_divergence(const ul_replay *replay, ul_device *device)
{
    ul_name buffer = ul_name_of(&replay->witness->use.resource->base);
    if (replay->other_adapter)
        ul_device_fail(
            device, UNLOST_ERROR_DIVERGED,
            "the adapter %s computes other bytes than the program has read from %s on %s; "
            "UNLOST_ACCEPT_DIVERGENCE=1 accepts that",
            device->gpu.identity.name, buffer.text, replay->other_adapter);
    else
        ul_device_fail(
            device, UNLOST_ERROR_DIVERGED,
            "the replay contradicts what the program has read from %s, so its work is not "
            "deterministic; UNLOST_ACCEPT_DIVERGENCE=1 accepts that",
            buffer.text);
}

static void check_proof(ul_replay *replay, ul_device *device)
{
    const ul_entry *witness = replay->witness;
    size_t size = witness ? witness->box.shape.row_bytes : 0;
    void *bytes = size ? malloc(size) : NULL;
    if (size && !bytes) {
        ul_device_fail_for_memory(device);
    } else if (replay->proof.refusal[0]) {
        ul_device_fail(device, UNLOST_ERROR_RESTORE, "its replay could not be read back: %s",
                       replay->proof.refusal);
    } else if (ul_readback_collect(&replay->proof, ul_sink_to_memory, bytes) && size &&
               ul_hash_in_bulk(bytes, size) != witness->hash) {
        fail_for_divergence(replay, device);
    }
    free(bytes);
    ul_readback_end(&replay->proof);
    replay->witness = NULL;
}

const char UL_REPLAY_IS_SHORT[] = "its work could not be replayed: out of memory";

/* A slice cannot be played twice, so a shortage, which may pass, needs another device. */
static void fail(ul_device *device)
{
    char reason[32];
    if (device->gpu.watch && ul_trap_summary(reason, sizeof reason) == UNLOST_ERROR_OUT_OF_MEMORY)
        ul_device_mark_lost(device, UL_REPLAY_IS_SHORT);
    else
        ul_fail_to_restore(device, "its work could not be replayed");
}

bool ul_replay_advance(ul_replay *replay, ul_device *device)
{
    if (replay->proof.index) {
        if (!ul_readback_is_ready(&replay->proof))
            return false;
        check_proof(replay, device);
        if (ul_device_is_troubled(device))
            return false;
        if (replay->next == &ul_journal_of(device)->entries)
            return true;
    }
    ul_trap trap;
    ul_trap_open(&trap);
    if (!replay->proof_is_due)
        play_slice(replay, device);
    /* Only then is it the submit that would hear of a killed shader. */
    if (replay->proof_is_due && (!device->gpu.watch || !device->timeline.busy_since)) {
        replay->proof_is_due = false;
        send_proof(replay, device);
    }
    if (ul_trap_sprung() && !ul_device_is_troubled(device))
        fail(device);
    ul_trap_close(&trap);
    return false;
}

void ul_replay_end(ul_replay *replay, ul_device *device)
{
    ul_readback_end(&replay->proof);
    ul_twins_return(device, NULL, NULL);
    *replay = (ul_replay){0};
}
