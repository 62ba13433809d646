/* A page need have no threads. */
#include "layer/support/worker.h"

size_t ul_spare_cores(void)
{
    return 0;
}

void ul_worker_start(ul_worker *worker, void (*job)(void *), void *context, bool worth_a_thread)
{
    (void)worth_a_thread;
    *worker = (ul_worker){.job = job, .context = context, .done = true};
    job(context);
}

void ul_worker_join(ul_worker *worker)
{
    (void)worker;
}
