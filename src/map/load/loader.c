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
    unlost_map_desc desc;
    char *user_agent, *cache_folder;
    pthread_t workers[WORKERS];
    int worker_count;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    ul_disk_cache *disk;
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
        ul_disk_cache *disk = loader->disk;
        pthread_mutex_unlock(&loader->lock);
        const bool settled = ul_load(job, disk);
        pthread_mutex_lock(&loader->lock);
        if (settled)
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
    loader->desc = *desc;
    loader->desc.user_agent = loader->user_agent = strdup(desc->user_agent);
    loader->desc.cache_folder = loader->cache_folder =
        desc->cache_folder ? strdup(desc->cache_folder) : NULL;
    pthread_mutex_init(&loader->lock, NULL);
    pthread_cond_init(&loader->wake, NULL);
    TAILQ_INIT(&loader->to_do);
    TAILQ_INIT(&loader->done);
    while (loader->worker_count < WORKERS &&
           pthread_create(&loader->workers[loader->worker_count], NULL, work, loader) == 0)
        loader->worker_count++;
    if (loader->worker_count > 0 && loader->user_agent &&
        (loader->cache_folder || !desc->cache_folder))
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
    ul_disk_cache_close(loader->disk);
    pthread_cond_destroy(&loader->wake);
    pthread_mutex_destroy(&loader->lock);
    free(loader->user_agent);
    free(loader->cache_folder);
    free(loader);
}

unlost_status ul_loader_prepare(ul_loader *loader, const ul_source *source, unlost_error *error)
{
    if (source->kind != UL_SOURCE_URL || loader->fetcher)
        return UNLOST_OK;
    const unlost_map_desc *desc = &loader->desc;
    ul_disk_cache *disk = NULL;
    unlost_error why;
    if (!desc->no_disk_cache &&
        !(disk = ul_disk_cache_open(desc->cache_folder, desc->disk_bytes, &why))) {
        if (desc->cache_folder)
            return unlost_fail(error, why.status, "%s", why.message);
        (void)fprintf(stderr, "unlost: %s; tiles will not be kept on disk\n", why.message);
    }
    ul_fetcher *fetcher = ul_fetcher_create(
        &(ul_fetcher_desc){desc->connections, desc->timeout_ms, desc->user_agent, enqueue, loader});
    if (!fetcher) {
        ul_disk_cache_close(disk);
        return ul_map_no_memory(error);
    }
    pthread_mutex_lock(&loader->lock);
    loader->disk = disk;
    loader->fetcher = fetcher;
    pthread_mutex_unlock(&loader->lock);
    return UNLOST_OK;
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
    if (job->source->kind == UL_SOURCE_URL)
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
    free(job->response.body.data);
    free(job);
}

uint64_t ul_loader_requests(const ul_loader *loader)
{
    return loader->fetcher ? ul_fetcher_requests(loader->fetcher) : 0;
}
