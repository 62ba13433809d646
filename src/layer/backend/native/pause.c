#include "common/clock.h"
#include "layer/backend/backend.h"

bool ul_backend_pause(uint64_t nanoseconds)
{
    struct timespec pause = ul_timespec(nanoseconds);
    nanosleep(&pause, NULL);
    return true;
}
