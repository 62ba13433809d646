#include "vulkan/guard/device.h"

typedef struct timeline {
    VkSemaphore semaphore;
    uint64_t highest, sent, reached;
} timeline;

/* These five need the lock. */
static timeline *find(ul_work *work, VkSemaphore semaphore)
{
    UL_ARRAY_EACH (timeline, one, &work->timelines)
        if (one->semaphore == semaphore)
            return one;
    return NULL;
}

static timeline *find_unfinished(ul_work *work)
{
    UL_ARRAY_EACH (timeline, one, &work->timelines)
        if (one->reached < one->sent)
            return one;
    return NULL;
}

static bool is_busy(ul_work *work)
{
    return work->fences.count > 0 || find_unfinished(work);
}

static void remove_fence(ul_work *work, size_t index)
{
    VkFence *fences = (VkFence *)work->fences.items;
    for (work->fences.count--; index < work->fences.count; index++)
        fences[index] = fences[index + 1];
    work->last_advance = ul_now();
}

static void advance(ul_work *work, timeline *line, uint64_t value)
{
    if (line && value > line->reached) {
        line->reached = value;
        work->last_advance = ul_now();
    }
}

bool ul_work_add_timeline(ul_work *work, VkSemaphore semaphore, uint64_t value)
{
    pthread_mutex_lock(&work->lock);
    timeline *added = ul_array_push(&work->timelines, sizeof *added);
    if (added)
        *added = (timeline){semaphore, value, value, value};
    pthread_mutex_unlock(&work->lock);
    return added != NULL;
}

void ul_work_forget(ul_work *work, uint64_t handle)
{
    pthread_mutex_lock(&work->lock);
    timeline *found = find(work, (VkSemaphore)handle);
    if (found)
        *found = UL_ARRAY_AT(timeline, &work->timelines, --work->timelines.count);
    for (size_t i = 0; i < work->fences.count; i++)
        if ((uint64_t)UL_ARRAY_AT(VkFence, &work->fences, i) == handle)
            remove_fence(work, i);
    pthread_mutex_unlock(&work->lock);
}

void ul_work_note_drained(ul_work *work)
{
    pthread_mutex_lock(&work->lock);
    UL_ARRAY_EACH (timeline, one, &work->timelines)
        one->sent = 0;
    work->fences.count = 0;
    pthread_mutex_unlock(&work->lock);
}

void ul_work_clear(ul_work *work)
{
    pthread_mutex_lock(&work->lock);
    ul_array_free(&work->timelines);
    ul_array_free(&work->fences);
    pthread_mutex_unlock(&work->lock);
}

void ul_work_note_signal(ul_work *work, VkSemaphore semaphore, uint64_t value, bool sent)
{
    pthread_mutex_lock(&work->lock);
    timeline *line = find(work, semaphore);
    if (line && value > line->highest) {
        if (sent && !is_busy(work))
            work->last_advance = ul_now();
        line->highest = value;
        line->sent = sent ? value : line->sent;
    }
    pthread_mutex_unlock(&work->lock);
}

void ul_work_note_fence(ul_work *work, VkFence fence)
{
    pthread_mutex_lock(&work->lock);
    if (!is_busy(work))
        work->last_advance = ul_now();
    /* With no memory for it, the next submission stands for this one too. */
    VkFence *added = (VkFence *)ul_array_push(&work->fences, sizeof(VkFence));
    if (added)
        *added = fence;
    pthread_mutex_unlock(&work->lock);
}

bool ul_work_is_news(ul_work *work, VkSemaphore semaphore, uint64_t value)
{
    pthread_mutex_lock(&work->lock);
    const timeline *line = find(work, semaphore);
    const bool news = line && value > line->reached;
    pthread_mutex_unlock(&work->lock);
    return news;
}

void ul_work_note_reached(ul_work *work, VkSemaphore semaphore, uint64_t value)
{
    pthread_mutex_lock(&work->lock);
    advance(work, find(work, semaphore), value);
    pthread_mutex_unlock(&work->lock);
}

uint64_t ul_work_highest(ul_work *work, VkSemaphore semaphore)
{
    pthread_mutex_lock(&work->lock);
    const timeline *line = find(work, semaphore);
    const uint64_t value = line ? line->highest : 0;
    pthread_mutex_unlock(&work->lock);
    return value;
}

static VkResult wait_on(const ul_vk_device *vk, timeline line, uint64_t timeout)
{
    const VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                      .semaphoreCount = 1,
                                      .pSemaphores = &line.semaphore,
                                      .pValues = &line.sent};
    return vk->next.WaitSemaphores(vk->handle, &info, timeout);
}

/* With waits of zero, since Mesa answers a query of a status without asking the kernel. */
static VkResult ask_at_once(const ul_vk_device *vk, ul_work *work)
{
    VkResult result = VK_SUCCESS;
    while (result == VK_SUCCESS && work->fences.count > 0) {
        result = vk->next.WaitForFences(vk->handle, 1, (VkFence *)work->fences.items, VK_TRUE, 0);
        if (result == VK_SUCCESS)
            remove_fence(work, 0);
    }
    for (timeline *line; result == VK_SUCCESS && (line = find_unfinished(work));) {
        uint64_t value = line->sent;
        result = wait_on(vk, *line, 0);
        const VkResult asked =
            result == VK_TIMEOUT
                ? vk->next.GetSemaphoreCounterValue(vk->handle, line->semaphore, &value)
                : result;
        if (asked != VK_SUCCESS)
            return asked;
        advance(work, line, value);
    }
    return result;
}

VkResult ul_work_ask(ul_guarded *device, bool waits)
{
    ul_work *work = &device->work;
    pthread_mutex_lock(&work->lock);
    const timeline *line = waits ? find_unfinished(work) : NULL;
    const timeline copy = line ? *line : (timeline){0};
    VkResult result = line ? VK_TIMEOUT : ask_at_once(&device->vk, work);
    pthread_mutex_unlock(&work->lock);
    if (!waits || result != VK_TIMEOUT)
        return result;

    /* The semaphore outlives whoever waits here. A fence may be reset at any time, so is polled. */
    if (!line)
        nanosleep(&(struct timespec){.tv_nsec = (long)UL_MILLISECOND}, NULL);
    else if ((result = wait_on(&device->vk, copy, UL_GUARD_SLICE)) < 0)
        return result;
    if (result == VK_SUCCESS)
        ul_work_note_reached(work, copy.semaphore, copy.sent);
    return ul_work_ask(device, false);
}

void ul_work_await(ul_guarded *device, const char *call)
{
    VkResult result = VK_TIMEOUT;
    while (!ul_guard_check(device, result, call) && result == VK_TIMEOUT)
        result = ul_work_ask(device, true);
}

void ul_work_report(ul_work *work, ul_guard_progress *progress)
{
    pthread_mutex_lock(&work->lock);
    progress->busy = is_busy(work);
    progress->stalled_ms = progress->busy ? (ul_now() - work->last_advance) / UL_MILLISECOND : 0;
    pthread_mutex_unlock(&work->lock);
}
