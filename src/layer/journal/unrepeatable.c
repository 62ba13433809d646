#include "layer/journal/unrepeatable.h"

#include "generated/commands.h"
#include "layer/objects/query_set.h"
#include "layer/support/numbers.h"

#include <stdlib.h>

enum {
    MOST_RANGES = 64
};

typedef struct range {
    uint64_t from, to;
} range;

/* Where a buffer holds timestamps that a replay would write anew. */
typedef struct ul_timestamps {
    uint64_t sequence; /* Of the entry that last put some there. */
    size_t count;
    range ranges[MOST_RANGES]; /* In order, and apart. */
} ul_timestamps;

static range range_of(const ul_box *box)
{
    return (range){box->x, box->x + box->shape.row_bytes};
}

static bool is_timestamp_set(const ul_resource *resource)
{
    return resource->base.class->type == UL_QuerySet &&
           ul_as_query_set(resource)->type == WGPUQueryType_Timestamp;
}

/* NULL if there are none. */
static ul_timestamps *timestamps_in(const ul_resource *resource)
{
    ul_timestamps *stamps = resource->history->timestamps;
    if (stamps && stamps->sequence <= ul_journal_of(resource->base.device)->all_saved)
        stamps->count = 0;
    return stamps && stamps->count ? stamps : NULL;
}

static bool reads_timestamps(const ul_use *use)
{
    const ul_timestamps *stamps = timestamps_in(use->resource);
    range read = use->box ? range_of(use->box) : (range){0, UINT64_MAX};
    for (size_t i = 0; stamps && i < stamps->count; i++)
        if (stamps->ranges[i].from < read.to && read.from < stamps->ranges[i].to)
            return true;
    return false;
}

/* Joins it to the last if they touch. False if there is no room. */
static bool append(ul_timestamps *stamps, range more)
{
    range *last = stamps->count ? &stamps->ranges[stamps->count - 1] : NULL;
    if (more.from >= more.to)
        return true;
    if (last && last->to == more.from)
        last->to = more.to;
    else if (stamps->count < MOST_RANGES)
        stamps->ranges[stamps->count++] = more;
    else
        return false;
    return true;
}

/* Adds the parts of `from` that lie within `window`, moved by `shift`, which may wrap. */
static bool append_within(ul_timestamps *stamps, const ul_timestamps *from, range window,
                          uint64_t shift)
{
    for (size_t i = 0; from && i < from->count; i++) {
        range part = {ul_max(from->ranges[i].from, window.from),
                      ul_min(from->ranges[i].to, window.to)};
        if (part.from < part.to && !append(stamps, (range){part.from + shift, part.to + shift}))
            return false;
    }
    return true;
}

/* `written` is replaced by a copy of `read`, or with no `read`, by other bytes. False if where the
 * timestamps then lie cannot be noted. */
static bool move_timestamps(const ul_use *read, const ul_use *written, uint64_t sequence)
{
    ul_history *history = written->resource->history;
    const ul_timestamps *before = timestamps_in(written->resource);
    bool resolved = read && is_timestamp_set(read->resource);
    bool brought = resolved || (read && reads_timestamps(read));
    if (!before && !brought)
        return true;

    range place = range_of(written->box);
    ul_timestamps after = {.sequence = brought ? sequence : before->sequence};
    bool noted = append_within(&after, before, (range){0, place.from}, 0);
    if (resolved)
        noted &= append(&after, place);
    else if (brought)
        noted &= append_within(&after, timestamps_in(read->resource), range_of(read->box),
                               place.from - read->box->x);
    noted &= append_within(&after, before, (range){place.to, UINT64_MAX}, 0);

    if (!history->timestamps)
        history->timestamps = malloc(sizeof after);
    if (history->timestamps)
        *history->timestamps = after;
    return noted && history->timestamps;
}

/* Returns whether timestamps go somewhere that cannot be followed. */
static bool follow_timestamps(const ul_recording *recording, const ul_step *step, uint64_t sequence)
{
    const ul_use *uses = recording->uses.items;
    uint16_t op = step->first->op;
    if (op == UL_OP_CommandEncoderCopyBufferToBuffer || op == UL_OP_CommandEncoderResolveQuerySet)
        return !move_timestamps(&uses[step->first_use], &uses[step->first_use + 1], sequence);

    bool escape = false;
    UL_EACH_USE (use, recording, step)
        escape |= use->access & UL_READS && reads_timestamps(use);
    /* A shader, or a copy of rows with gaps, may leave some in place. Those then go unwitnessed. */
    UL_EACH_UNBOUND_USE (use, recording, step)
        if (use->access & UL_WRITES && use->box && use->resource->history->timestamps &&
            (op == UL_OP_CommandEncoderClearBuffer || use->access & UL_OVERWRITES))
            escape |= !move_timestamps(NULL, use, sequence);
    return escape;
}

static void note_write(const ul_use *use, uint64_t racing_step)
{
    ul_resource *resource = use->resource;
    bool replaced = use->access & UL_OVERWRITES && resource->cell_count == 1;
    /* Nobody expects a timestamp to agree with anything. */
    if (!is_timestamp_set(resource))
        resource->history->racing_step =
            replaced ? racing_step : ul_max(resource->history->racing_step, racing_step);
}

static void follow_step(const ul_recording *recording, const ul_step *step, uint64_t sequence)
{
    bool racing = follow_timestamps(recording, step, sequence) || step->order_dependent;
    uint64_t racing_step = racing ? sequence : 0;
    UL_EACH_USE (use, recording, step)
        if (use->access & UL_READS)
            racing_step = ul_max(racing_step, use->resource->history->racing_step);
    UL_EACH_UNBOUND_USE (use, recording, step)
        if (use->access & UL_WRITES)
            note_write(use, racing_step);
}

static void follow_entry(const ul_entry *entry)
{
    if (entry->kind == UL_HOST_WRITE) {
        bool noted = move_timestamps(NULL, &entry->use, entry->sequence);
        note_write(&entry->use, noted ? 0 : entry->sequence);
    }
    UL_EACH_KEPT_STEP (kept, entry)
        follow_step(kept.recording, kept.step, entry->sequence);
}

void ul_follow_unrepeatable(ul_device *device)
{
    ul_journal *journal = ul_journal_of(device);
    const ul_link *link = &journal->entries;
    while (journal->may_not_repeat && link->previous != &journal->entries &&
           UL_ENTRY(link->previous)->sequence > journal->followed)
        link = link->previous;
    for (; link != &journal->entries; link = link->next)
        follow_entry(UL_ENTRY(link));
    journal->followed = journal->sequence;
}

void ul_witness(ul_buffer *buffer, uint64_t offset, const unsigned char *bytes, size_t size)
{
    if (buffer->resource.base.device->settings.accept_divergence)
        return;
    const ul_timestamps *stamps = timestamps_in(&buffer->resource);
    size_t count = stamps ? stamps->count : 0;
    for (size_t i = 0; i <= count; i++) {
        uint64_t from = ul_max(offset, i ? stamps->ranges[i - 1].to : 0);
        uint64_t to = ul_min(offset + size, i < count ? stamps->ranges[i].from : UINT64_MAX);
        if (from < to)
            ul_journal_add_witness(buffer, from, bytes + (from - offset), to - from);
    }
}
