/* The search for a new backend device: which adapters to ask, in what order, and how often. */
#pragma once

#include "layer/recovery/attempt.h"

/* What the program started with, and would like back. */
typedef struct ul_origin {
    ul_identity identity;
    WGPULimits limits;
} ul_origin;

typedef struct ul_search {
    ul_identity previous;
    uint64_t started, next_attempt;
    uint64_t attempts;
    bool last_resort;
    ul_adapter_kinds kinds;  /* To list. */
    bool needs_new_instance; /* Even for the first attempt. */
    bool needs_room;         /* No attempt is made while the old device lingers. */
    bool told_of_waiting;

    /* The attempt under way: */
    uint64_t asked_at; /* When the question that is open was put. */
    ul_listing *listing;
    WGPUInstance instance;
    ul_adapter_list candidates;
    ul_ticket *adapter_request; /* For the one candidate, without ul_quirk.lists_adapters. */
    WGPUAdapter chosen;
    ul_device_request *request;
    bool misfit;  /* The refusal is for a limit. */
    bool refused; /* `refusal` is from this attempt. */

    bool on_fallback;
    char lowered[192]; /* The limits that the device being requested falls short in. */
    char refusal[320]; /* Why the best adapter lately seen would not do. */
} ul_search;

typedef enum ul_search_result {
    UL_SEARCH_FOUND,  /* The device has its new connection. */
    UL_SEARCH_CHOSEN, /* An adapter will be asked, once the lost connection is closed. */
    UL_SEARCH_PAUSED, /* Until `next_attempt`. */
    UL_SEARCH_ASKING, /* Until the backend answers. */
    UL_SEARCH_FAILED  /* The device must end. */
} ul_search_result;

void ul_search_begin(ul_search *search, const ul_identity *previous, uint64_t delay_ms);
ul_search_result ul_search_advance(ul_search *search, ul_device *device, const ul_origin *origin);
/* Releases what the attempt under way holds. */
void ul_search_end(ul_search *search);
