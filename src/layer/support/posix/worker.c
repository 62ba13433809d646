#include "layer/support/worker.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static atomic_int busy;
static _Atomic pid_t owner;

/* A job reads the driver's memory, which the driver's own exit handlers may unmap. */
static void wait_for_all(void)
{
    while (busy && owner == getpid())
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void register_exit_handler(void)
{
    (void)atexit(wait_for_all);
}

static void *run(void *argument)
{
    ul_worker *worker = argument;
    worker->job(worker->context);
    worker->done = true;
    busy--;
    return NULL;
}

static bool spawn(ul_worker *worker)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_exit_handler);
    owner = getpid();

    /* The program's signal handlers expect the program's threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool spawned = pthread_create(&worker->thread, NULL, run, worker) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return spawned;
}

size_t ul_spare_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) - 1
                                                               : 0;
}

void ul_worker_start(ul_worker *worker, void (*job)(void *), void *context, bool worth_a_thread)
{
    *worker = (ul_worker){.job = job, .context = context};
    busy++;
    worker->threaded = worth_a_thread && spawn(worker);
    if (!worker->threaded)
        run(worker);
}

void ul_worker_join(ul_worker *worker)
{
    if (worker->threaded)
        pthread_join(worker->thread, NULL);
    worker->threaded = false;
}
