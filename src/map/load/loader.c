#include "map/load/loader.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "map/load/fetcher.h"
#include "map/load/load.h"
#include "map/support/fail.h"

enum {
    WORKERS = 3
};

struct ul_loader {
    ul_http_client http;
    uint32_t connections;
    pthread_t workers[WORKERS];
    int worker_count;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    ul_fetcher *fetcher;
    ul_jobs to_do, done;
    bool stopping;
};

static void enqueue(ul_job *job, void *userdata)
{
    ul_loader *loader = userdata;
    pthread_mutex_lock(&loader->lock);
    TAILQ_INSERT_TAIL(&loader->to_do, job, link);
    pthread_cond_signal(&loader->wake);
    pthread_mutex_unlock(&loader->lock);
}

static void *work(void *userdata)
{
    ul_loader *loader = userdata;
    pthread_mutex_lock(&loader->lock);
    while (!loader->stopping) {
        ul_job *job = ul_jobs_pop(&loader->to_do);
        if (!job) {
            pthread_cond_wait(&loader->wake, &loader->lock);
            continue;
        }
        ul_disk_cache *disk = ul_source_is_remote(job->source) ? loader->http.disk : NULL;
        pthread_mutex_unlock(&loader->lock);
        job->outcome = ul_load(job, disk);
        pthread_mutex_lock(&loader->lock);
        if (job->outcome != UL_NEEDS_TRANSFER)
            TAILQ_INSERT_TAIL(&loader->done, job, link);
        else
            ul_fetcher_add(loader->fetcher, job);
    }
    pthread_mutex_unlock(&loader->lock);
    return NULL;
}

ul_loader *ul_loader_create(const unlost_map_desc *desc, unlost_error *error)
{
    ul_loader *loader = calloc(1, sizeof *loader);
    if (!loader) {
        ul_map_no_memory(error);
        return NULL;
    }
    const bool has_client = ul_http_open(&loader->http, desc);
    loader->connections = desc->connections;
    pthread_mutex_init(&loader->lock, NULL);
    pthread_cond_init(&loader->wake, NULL);
    TAILQ_INIT(&loader->to_do);
    TAILQ_INIT(&loader->done);
    while (loader->worker_count < WORKERS &&
           pthread_create(&loader->workers[loader->worker_count], NULL, work, loader) == 0)
        loader->worker_count++;
    if (loader->worker_count > 0 && has_client)
        return loader;
    ul_loader_destroy(loader);
    ul_map_no_memory(error);
    return NULL;
}

void ul_loader_destroy(ul_loader *loader)
{
    if (!loader)
        return;
    pthread_mutex_lock(&loader->lock);
    loader->stopping = true;
    pthread_cond_broadcast(&loader->wake);
    pthread_mutex_unlock(&loader->lock);
    for (int i = 0; i < loader->worker_count; i++)
        pthread_join(loader->workers[i], NULL);
    ul_fetcher_destroy(loader->fetcher);

    TAILQ_CONCAT(&loader->done, &loader->to_do, link);
    for (ul_job *job = TAILQ_FIRST(&loader->done), *next = NULL; job; job = next) {
        next = TAILQ_NEXT(job, link);
        ul_job_free(job);
    }
    ul_http_close(&loader->http);
    pthread_cond_destroy(&loader->wake);
    pthread_mutex_destroy(&loader->lock);
    free(loader);
}

ul_source *ul_loader_open_source(ul_loader *loader, const char *location, bool doubled,
                                 unlost_error *error)
{
    ul_source *source = ul_source_open(location, doubled, &loader->http, error);
    if (!source || !ul_source_is_remote(source) || loader->fetcher)
        return source;
    ul_fetcher *fetcher =
        ul_fetcher_create(&(ul_fetcher_desc){&loader->http, loader->connections, enqueue, loader});
    if (!fetcher) {
        ul_source_release(source);
        ul_map_no_memory(error);
        return NULL;
    }
    pthread_mutex_lock(&loader->lock);
    loader->fetcher = fetcher;
    pthread_mutex_unlock(&loader->lock);
    return source;
}

ul_job *ul_loader_submit(ul_loader *loader, ul_source *source, ul_tile_id id,
                         uint64_t not_before_ms, bool is_retry)
{
    ul_job *job = calloc(1, sizeof *job);
    if (!job)
        return NULL;
    job->source = ul_source_retain(source);
    job->id = id;
    job->not_before_ms = not_before_ms;
    job->is_retry = is_retry;
    enqueue(job, loader);
    return job;
}

void ul_loader_cancel(ul_loader *loader, ul_job *job)
{
    atomic_store(&job->cancelled, true);
    if (ul_source_is_remote(job->source))
        ul_fetcher_notice_cancellations(loader->fetcher);
}

ul_job *ul_loader_collect(ul_loader *loader)
{
    pthread_mutex_lock(&loader->lock);
    ul_job *job = ul_jobs_pop(&loader->done);
    pthread_mutex_unlock(&loader->lock);
    return job;
}

void ul_job_free(ul_job *job)
{
    ul_source_release(job->source);
    ul_decoded_clear(&job->decoded);
    ul_request_clear(&job->request);
    free(job);
}

uint64_t ul_loader_requests(const ul_loader *loader)
{
    return atomic_load(&loader->http.transfers);
}
