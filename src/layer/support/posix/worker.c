#include "layer/support/worker.h"

#include "common/clock.h"
#include "layer/support/numbers.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MOST_WORKERS = 7,
    STACK_BYTES = 8 << 20, /* Shader compilers expect what a main thread has. */
    EXIT_PATIENCE_MS = 2000
};

static _Thread_local bool own_thread;
static unsigned forks;
static atomic_int in_background;
static atomic_bool exiting;

typedef struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work, done;
    ul_link jobs; /* Those with pieces that nobody has taken. */
    size_t workers;
} pool;

static pool shared = {PTHREAD_MUTEX_INITIALIZER,
                      PTHREAD_COND_INITIALIZER,
                      PTHREAD_COND_INITIALIZER,
                      {&shared.jobs, &shared.jobs},
                      0};

static void note_fork(void)
{
    forks++;
    in_background = 0;
    shared = (pool){PTHREAD_MUTEX_INITIALIZER,
                    PTHREAD_COND_INITIALIZER,
                    PTHREAD_COND_INITIALIZER,
                    {&shared.jobs, &shared.jobs},
                    0};
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

unsigned ul_fork_count(void)
{
    return forks;
}

static void end_background(void)
{
    exiting = true;
    for (int waited = 0; in_background && waited < EXIT_PATIENCE_MS; waited++)
        nanosleep(&(struct timespec){.tv_nsec = UL_MILLISECOND}, NULL);
}

/* Only now, so that it runs before the handlers of a driver that is loaded by then. */
static void watch_for_exit(void)
{
    (void)atexit(end_background);
}

bool ul_background_begin(void)
{
    in_background++;
    if (!exiting)
        return true;
    in_background--;
    return false;
}

void ul_background_end(void)
{
    in_background--;
}

typedef struct start {
    void (*run)(void *context);
    void *context;
} start;

static void *begin_thread(void *argument)
{
    start what = *(start *)argument;
    free(argument);
    own_thread = true;
    pthread_setname_np(pthread_self(), "unlost");
    what.run(what.context);
    return NULL;
}

bool ul_thread_spawn(pthread_t *thread, void (*run)(void *context), void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_exit);
    start *what = malloc(sizeof *what);
    if (!what)
        return false;
    *what = (start){run, context};

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* The program's signal handlers expect the program's threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool spawned = pthread_create(thread, &attributes, begin_thread, what) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (!spawned)
        free(what);
    return spawned;
}

bool ul_is_own_thread(void)
{
    return own_thread;
}

/* With the pool's lock, which it releases meanwhile. */
static void run_piece(ul_job *job)
{
    size_t piece = job->taken++;
    if (job->taken == job->pieces)
        ul_link_remove(&job->link);
    pthread_mutex_unlock(&shared.lock);
    job->run(job->context, piece);
    pthread_mutex_lock(&shared.lock);
    if (++job->done == job->pieces)
        pthread_cond_broadcast(&shared.done);
}

static void work(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&shared.lock);
    for (;;) {
        if (ul_list_is_empty(&shared.jobs))
            pthread_cond_wait(&shared.work, &shared.lock);
        else
            run_piece(UL_CONTAINER(shared.jobs.next, ul_job, link));
    }
}

static size_t spare_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) - 1
                                                               : 0;
}

void ul_job_start(ul_job *job)
{
    if (!job->pieces)
        return;
    size_t wanted = ul_min(job->pieces, MOST_WORKERS);
    pthread_mutex_lock(&shared.lock);
    if (shared.workers < wanted)
        wanted = ul_min(wanted, ul_max(spare_cores(), job->needs_stack));
    for (pthread_t thread; shared.workers < wanted && ul_thread_spawn(&thread, work, NULL);
         shared.workers++)
        pthread_detach(thread);
    ul_list_append(&shared.jobs, &job->link);
    pthread_mutex_unlock(&shared.lock);
    for (size_t i = 0; i < wanted; i++)
        pthread_cond_signal(&shared.work);
}

void ul_job_finish(ul_job *job)
{
    pthread_mutex_lock(&shared.lock);
    bool helps = !job->needs_stack || own_thread || !shared.workers;
    while (job->done < job->pieces) {
        if (helps && job->taken < job->pieces)
            run_piece(job);
        else
            pthread_cond_wait(&shared.done, &shared.lock);
    }
    pthread_mutex_unlock(&shared.lock);
}
