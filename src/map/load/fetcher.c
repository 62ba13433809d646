#include "map/load/fetcher.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/clock.h"
#include "map/http/transfer.h"
#include "map/support/fail.h"
#include "map/support/jitter.h"

enum {
    LONGEST_WAIT_MS = 60000,
    RESUME_JITTER_MS = 1000
};

typedef struct exchange {
    TAILQ_ENTRY(exchange) link;
    ul_job *job;
    ul_transfer transfer; /* Its handle's private pointer is the exchange. */
} exchange;

struct ul_fetcher {
    ul_fetcher_desc desc;
    CURLM *multi;
    pthread_t thread;
    atomic_bool stopping;

    pthread_mutex_t lock;
    ul_jobs inbox;

    ul_jobs waiting; /* These two are the thread's own. */
    TAILQ_HEAD(, exchange) exchanges;
};

static void hand_back(ul_fetcher *fetcher, ul_job *job)
{
    fetcher->desc.finished(job, fetcher->desc.userdata);
}

static void start(ul_fetcher *fetcher, ul_job *job)
{
    exchange *fresh = malloc(sizeof *fresh);
    if (fresh && ul_transfer_open(&fresh->transfer, fetcher->desc.http, &job->request) &&
        curl_multi_add_handle(fetcher->multi, fresh->transfer.handle) == CURLM_OK) {
        curl_easy_setopt(fresh->transfer.handle, CURLOPT_PRIVATE, fresh);
        fresh->job = job;
        TAILQ_INSERT_TAIL(&fetcher->exchanges, fresh, link);
        job->source->transfers++;
        return;
    }
    if (fresh)
        ul_transfer_close(&fresh->transfer);
    free(fresh);
    job->request.trip = UL_UNANSWERED;
    ul_map_no_memory(&job->request.error);
    hand_back(fetcher, job);
}

/* The tiles of an archive need the same directories, and all of an ocean's are the same bytes. */
static bool can_share(const ul_job *a, const ul_job *b)
{
    return a->source == b->source && a->source->archive &&
           ul_requests_are_alike(&a->request, &b->request);
}

static bool can_share_a_transfer(const ul_fetcher *fetcher, const ul_job *job)
{
    const exchange *other = TAILQ_FIRST(&fetcher->exchanges);
    while (other && !can_share(other->job, job))
        other = TAILQ_NEXT(other, link);
    return other != NULL;
}

static void end(ul_fetcher *fetcher, exchange *done, CURLcode result)
{
    ul_job *job = done->job;
    for (ul_job *other = TAILQ_FIRST(&fetcher->waiting), *next = NULL; other; other = next) {
        next = TAILQ_NEXT(other, link);
        if (!can_share(job, other))
            continue;
        TAILQ_REMOVE(&fetcher->waiting, other, link);
        ul_transfer_conclude(&done->transfer, result, &other->request);
        hand_back(fetcher, other);
    }
    ul_transfer_conclude(&done->transfer, result, &job->request);
    ul_source *source = job->source;
    if (job->request.retry_at_ms > source->paused_until_ms) {
        source->paused_until_ms = job->request.retry_at_ms;
        source->pause_cause = job->request.trip == UL_OUTAGE ? UL_OUTAGE : UL_UNANSWERED;
    }
    source->transfers--;
    TAILQ_REMOVE(&fetcher->exchanges, done, link);
    curl_multi_remove_handle(fetcher->multi, done->transfer.handle);
    ul_transfer_close(&done->transfer);
    free(done);
    hand_back(fetcher, job);
}

/* Starts or returns the jobs that are due, and says how long the next one has to wait. */
static int serve_waiting(ul_fetcher *fetcher)
{
    const uint64_t now = ul_now_ms();
    uint64_t wait_ms = LONGEST_WAIT_MS;
    for (ul_job *job = TAILQ_FIRST(&fetcher->waiting), *next = NULL; job; job = next) {
        next = TAILQ_NEXT(job, link);
        const uint64_t paused_until = job->source->paused_until_ms;
        if (job->is_retry && job->not_before_ms < paused_until)
            job->not_before_ms = paused_until + ul_jitter(RESUME_JITTER_MS);

        /* A first attempt fails rather than sits out a pause, so that a parent can stand in. */
        if (atomic_load(&job->cancelled) || (!job->is_retry && now < paused_until)) {
            TAILQ_REMOVE(&fetcher->waiting, job, link);
            job->request.trip = job->source->pause_cause;
            job->request.retry_at_ms = paused_until;
            unlost_fail(&job->request.error, UNLOST_ERROR_IO, "the server asked for a pause");
            hand_back(fetcher, job);
        } else if (now < job->not_before_ms) {
            wait_ms = MIN(wait_ms, job->not_before_ms - now);
        } else if (job->source->transfers < fetcher->desc.connections &&
                   !can_share_a_transfer(fetcher, job)) {
            TAILQ_REMOVE(&fetcher->waiting, job, link);
            start(fetcher, job);
        }
    }
    return (int)wait_ms;
}

static void advance_transfers(ul_fetcher *fetcher)
{
    int count = 0;
    curl_multi_perform(fetcher->multi, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(fetcher->multi, &count));) {
        char *done = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &done);
        end(fetcher, (exchange *)done, message->data.result);
    }
}

static void *run(void *userdata)
{
    ul_fetcher *fetcher = userdata;
    while (!atomic_load(&fetcher->stopping)) {
        pthread_mutex_lock(&fetcher->lock);
        TAILQ_CONCAT(&fetcher->waiting, &fetcher->inbox, link);
        pthread_mutex_unlock(&fetcher->lock);
        advance_transfers(fetcher);
        curl_multi_poll(fetcher->multi, NULL, 0, serve_waiting(fetcher), NULL);
    }
    return NULL;
}

static void free_fetcher(ul_fetcher *fetcher)
{
    curl_multi_cleanup(fetcher->multi);
    pthread_mutex_destroy(&fetcher->lock);
    free(fetcher);
}

ul_fetcher *ul_fetcher_create(const ul_fetcher_desc *desc)
{
    ul_fetcher *fetcher = calloc(1, sizeof *fetcher);
    if (!fetcher)
        return NULL;
    fetcher->desc = *desc;
    fetcher->multi = curl_multi_init();
    pthread_mutex_init(&fetcher->lock, NULL);
    TAILQ_INIT(&fetcher->inbox);
    TAILQ_INIT(&fetcher->waiting);
    TAILQ_INIT(&fetcher->exchanges);
    if (fetcher->multi && pthread_create(&fetcher->thread, NULL, run, fetcher) == 0)
        return fetcher;
    free_fetcher(fetcher);
    return NULL;
}

void ul_fetcher_destroy(ul_fetcher *fetcher)
{
    if (!fetcher)
        return;
    atomic_store(&fetcher->stopping, true);
    curl_multi_wakeup(fetcher->multi);
    pthread_join(fetcher->thread, NULL);
    for (exchange *under_way = TAILQ_FIRST(&fetcher->exchanges), *next = NULL; under_way;
         under_way = next) {
        next = TAILQ_NEXT(under_way, link);
        end(fetcher, under_way, CURLE_ABORTED_BY_CALLBACK);
    }
    TAILQ_CONCAT(&fetcher->waiting, &fetcher->inbox, link);
    for (ul_job *job; (job = ul_jobs_pop(&fetcher->waiting));)
        hand_back(fetcher, job);
    free_fetcher(fetcher);
}

void ul_fetcher_add(ul_fetcher *fetcher, ul_job *job)
{
    pthread_mutex_lock(&fetcher->lock);
    TAILQ_INSERT_TAIL(&fetcher->inbox, job, link);
    pthread_mutex_unlock(&fetcher->lock);
    curl_multi_wakeup(fetcher->multi);
}

void ul_fetcher_notice_cancellations(ul_fetcher *fetcher)
{
    curl_multi_wakeup(fetcher->multi);
}
