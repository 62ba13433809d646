#include "layer/queue/proofs.h"

#include "common/clock.h"
#include "layer/support/numbers.h"

#define PROOF_INTERVAL UL_SECOND

void ul_check_proof(ul_device *device)
{
    ul_readback *proof = &ul_queue_of(device)->proof;
    if (proof->index && ul_readback_is_ready(proof)) {
        ul_readback_collect(proof, ul_sink_to_memory, NULL);
        ul_readback_end(proof);
    }
}

static uint64_t time_since_proof(const ul_device *device)
{
    return ul_now_with_sleep() -
           ul_max(ul_resources_of(device)->proven_time, ul_queue_of(device)->proof_time);
}

/* One that cannot be sent is no error, and is tried again in its turn. */
static void send(ul_device *device)
{
    ul_queue *queue = ul_queue_of(device);
    queue->proof_time = ul_now_with_sleep();
    ul_trap trap;
    ul_trap_open(&trap);
    ul_readback_begin(&queue->proof, device);
    if (!ul_readback_submit(&queue->proof))
        ul_readback_end(&queue->proof);
    ul_trap_close(&trap);
}

void ul_prove_before_submit(ul_device *device)
{
    ul_queue *queue = ul_queue_of(device);
    if (!device->gpu.watch || ul_device_is_restoring(device))
        return;
    if (!device->timeline.last_index) {
        ul_trap trap;
        ul_trap_open(&trap);
        ul_canary(device);
        ul_trap_close(&trap);
        queue->proof_time = ul_now_with_sleep();
    }
    ul_check_proof(device);
    uint64_t since = time_since_proof(device);
    if (since < PROOF_INTERVAL || queue->proof.index || ul_device_is_troubled(device))
        return;
    bool idle = ul_timeline_is_idle(&device->timeline);
    send(device);
    if (idle && queue->proof.index) {
        ul_wait_for_gpu(device, queue->proof.index);
        ul_check_proof(device);
    }
}

uint64_t ul_prove_in_background(ul_device *device)
{
    ul_check_proof(device);
    if (!device->gpu.watch || ul_queue_of(device)->proof.index || ul_device_is_troubled(device) ||
        ul_resources_of(device)->proven_serial == device->timeline.submitted)
        return UL_NEVER;
    /* While work flows, the program's own submissions bring it about. */
    uint64_t due = device->timeline.last_submit_time + PROOF_INTERVAL;
    if (ul_now() < due || time_since_proof(device) < PROOF_INTERVAL ||
        !ul_timeline_may_send(device))
        return ul_max(due, ul_now() + PROOF_INTERVAL / 4);
    send(device);
    return ul_now() + PROOF_INTERVAL;
}
