/* The queue's history since the saved contents. The invariant: saved contents, with the journal
 * replayed over them, are what the GPU would hold. All of this needs the device's lock. */
#pragma once

#include "layer/commands/encoder.h"
#include "layer/journal/pins.h"
#include "layer/objects/buffer.h"
#include "layer/resources/saved.h"

enum {
    UL_SMALL_ENTRY = 4096,      /* Bytes. */
    UL_LONGER_THAN_A_FRAME = 16 /* Submissions. */
};

typedef enum ul_entry_kind {
    UL_SUBMISSION,
    UL_HOST_WRITE,
    UL_WITNESS /* The hash of bytes that the program has read, which a replay must match. */
} ul_entry_kind;

typedef struct ul_entry {
    ul_link link;
    ul_entry_kind kind;
    bool live;
    uint64_t sequence;
    uint64_t bytes;

    /* A write or a witness: */
    ul_use use;
    ul_box box;
    ul_blob *data; /* NULL if the bytes were not kept. */
    uint64_t hash;

    /* A submission: */
    uint64_t serial, work_time;
    ul_check *check; /* While the backend may yet reject it. */
    bool presumed;   /* Even so, what it overwrites has been dropped. */
    size_t count;
    ul_recording *recordings[]; /* NULL once all of one's steps are dropped. */
} ul_entry;

typedef struct ul_journal {
    ul_objects objects;
    ul_link entries;
    ul_link pinned;        /* See pins.h. */
    bool reads_unpinned;   /* An entry may read resources that are not pinned yet. */
    ul_link *next_covered; /* With `covered`; see covered.h. NULL if none is left. */
    uint64_t sequence, covered;
    bool covered_in_part;
    uint64_t entry_bytes;
    size_t submissions, witnesses;
    uint64_t weight;      /* A measure of what it costs to walk the journal. */
    bool presuming;       /* Pruning takes every submission as accepted. */
    bool owes_checkpoint; /* A kept resource has contents that nothing else can save. */

    /* See unrepeatable.h. The numbers are sequences. */
    bool may_not_repeat;  /* Some step has ever been order-dependent, or has used a query set. */
    uint64_t followed;    /* The last entry that has been looked at. */
    uint64_t settled;     /* No order-dependent step up to here will run again. */
    uint64_t must_settle; /* A map waits for that. */
    uint64_t all_saved;   /* No entry up to here will run again. */

    /* What the last pruning found: */
    uint64_t pruned_at; /* The sequence. */
    uint64_t weight_after_pruning, bytes_after_pruning;
    bool chained;         /* Work that builds on itself, for a checkpoint to cut. */
    uint64_t dirty_bytes; /* What a checkpoint would read back. */
    uint64_t patch_bytes; /* The part of that which grows with every write. */
} ul_journal;

static inline ul_journal *ul_journal_of(const ul_device *device)
{
    return (ul_journal *)device;
}

#define UL_ENTRY(link_) UL_CONTAINER(link_, ul_entry, link)

/* The steps of an entry that are not dropped, each with the recording that it is of. */
typedef struct ul_kept_step {
    const ul_recording *recording;
    ul_step *step;
    size_t next_recording, next_step;
} ul_kept_step;

bool ul_next_kept_step(const ul_entry *entry, ul_kept_step *at);
/* NOLINTNEXTLINE(bugprone-macro-parentheses): an argument is declared. */
#define UL_EACH_KEPT_STEP(at, entry) for (ul_kept_step at = {0}; ul_next_kept_step(entry, &(at));)

void ul_journal_init(ul_device *device);
/* Forgets every entry. No checkpoint may be in flight. */
void ul_journal_clear(ul_device *device);

static inline uint64_t ul_journal_bytes(const ul_device *device)
{
    const ul_resources *resources = ul_resources_of(device);
    return ul_journal_of(device)->entry_bytes + resources->orphaned_bytes +
           resources->store.held_bytes;
}

/* Each records what the backend has accepted. If it cannot, the device becomes unprotected. */
void ul_journal_add_submission(ul_device *device, uint64_t serial, size_t count,
                               ul_finished *const *commands);
void ul_journal_add_write(ul_resource *resource, const ul_box *box, const ul_box_bytes *bytes);
void ul_journal_add_witness(ul_buffer *buffer, uint64_t offset, const void *bytes, size_t size);

/* Takes back a submission that the backend turns out to reject. */
ul_rejection ul_journal_reject;

/* Moves a host write into the saved contents, unless an earlier entry needs the old bytes. */
bool ul_entry_fold(ul_entry *write);

void ul_journal_drop(ul_device *device, ul_entry *entry);
void ul_journal_drop_witnesses(ul_device *device);
void ul_journal_drop_recording(ul_device *device, ul_entry *entry, size_t index);
WGPUStringView ul_entry_name(const ul_entry *submission);

static inline uint64_t ul_step_weight(const ul_step *step)
{
    return 1 + step->end_part - step->first_part;
}
