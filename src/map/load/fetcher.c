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

struct ul_fetcher {
    ul_fetcher_desc desc;
    CURLM *multi;
    pthread_t thread;
    atomic_bool stopping;
    atomic_uint_fast64_t requests;

    pthread_mutex_t lock;
    ul_jobs inbox;

    ul_jobs waiting; /* These two are the thread's own. */
    TAILQ_HEAD(, ul_transfer) transfers;
};

static void hand_back(ul_fetcher *fetcher, ul_job *job)
{
    job->fetched = true;
    fetcher->desc.finished(job, fetcher->desc.userdata);
}

static void start(ul_fetcher *fetcher, ul_job *job)
{
    ul_transfer *transfer =
        ul_transfer_create(job, fetcher->desc.timeout_ms, fetcher->desc.user_agent);
    if (!transfer || curl_multi_add_handle(fetcher->multi, transfer->handle) != CURLM_OK) {
        if (transfer)
            ul_transfer_destroy(transfer);
        ul_map_no_memory(&job->error);
        hand_back(fetcher, job);
        return;
    }
    TAILQ_INSERT_TAIL(&fetcher->transfers, transfer, link);
    job->source->transfers++;
    atomic_fetch_add(&fetcher->requests, 1);
}

static void end(ul_fetcher *fetcher, ul_transfer *transfer, CURLcode result)
{
    ul_job *job = transfer->job;
    ul_transfer_conclude(transfer, result);
    job->source->paused_until_ms = MAX(job->source->paused_until_ms, job->retry_at_ms);
    job->source->transfers--;
    TAILQ_REMOVE(&fetcher->transfers, transfer, link);
    curl_multi_remove_handle(fetcher->multi, transfer->handle);
    ul_transfer_destroy(transfer);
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
            job->retry_at_ms = paused_until;
            unlost_fail(&job->error, UNLOST_ERROR_IO, "the server asked for a pause");
            hand_back(fetcher, job);
        } else if (now < job->not_before_ms) {
            wait_ms = MIN(wait_ms, job->not_before_ms - now);
        } else if (job->source->transfers < fetcher->desc.connections) {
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
        char *transfer = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        end(fetcher, (ul_transfer *)transfer, message->data.result);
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
    curl_global_cleanup();
    pthread_mutex_destroy(&fetcher->lock);
    free(fetcher);
}

ul_fetcher *ul_fetcher_create(const ul_fetcher_desc *desc)
{
    ul_fetcher *fetcher = calloc(1, sizeof *fetcher);
    if (!fetcher || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        free(fetcher);
        return NULL;
    }
    fetcher->desc = *desc;
    fetcher->multi = curl_multi_init();
    pthread_mutex_init(&fetcher->lock, NULL);
    TAILQ_INIT(&fetcher->inbox);
    TAILQ_INIT(&fetcher->waiting);
    TAILQ_INIT(&fetcher->transfers);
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
    for (ul_transfer *transfer = TAILQ_FIRST(&fetcher->transfers), *next = NULL; transfer;
         transfer = next) {
        next = TAILQ_NEXT(transfer, link);
        end(fetcher, transfer, CURLE_ABORTED_BY_CALLBACK);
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

uint64_t ul_fetcher_requests(const ul_fetcher *fetcher)
{
    return atomic_load(&fetcher->requests);
}
