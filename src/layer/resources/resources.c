#include "layer/resources/resources.h"

#include "layer/resources/staging.h"

void ul_resources_init(ul_device *device, const ul_history_hooks *history)
{
    ul_resources *all = ul_resources_of(device);
    all->history = history;
    all->store = (ul_store){.memory_budget = device->settings.memory_bytes,
                            .spill.folder = device->settings.spill_dir};
}

void ul_resources_disconnect(ul_device *device)
{
    ul_resources *all = ul_resources_of(device);
    ul_staging_clear(device);
    ul_small_writes_free(&device->small_writes);
    all->unsent_bytes = all->last_upload = 0;
}

void ul_resources_dispose(ul_device *device)
{
    ul_store_close(&ul_resources_of(device)->store);
}

void ul_unprotect_for_storage(ul_device *device)
{
    const ul_store *store = &ul_resources_of(device)->store;
    const char *folder = store->spill.chosen ? store->spill.chosen : store->spill.folder;
    if (store->disk_error && !*folder)
        ul_device_unprotect(device,
                            "its contents are past the memory budget, and no usual folder "
                            "is both writable and on a disk; UNLOST_SPILL_DIR can name one");
    else if (store->disk_error)
        ul_device_unprotect(device,
                            "its contents are past the memory budget and cannot be kept in %s (%s)",
                            folder, strerror(store->disk_error));
    else
        ul_device_unprotect(device, "the host is out of memory to keep its contents");
}
