#include "map/http/client.h"

#include <stdlib.h>
#include <string.h>

#include "map/http/transfer.h"
#include "map/support/fail.h"

bool ul_http_open(ul_http_client *client, const unlost_map_desc *desc)
{
    *client =
        (ul_http_client){.user_agent = strdup(desc->user_agent),
                         .cache_folder = desc->cache_folder ? strdup(desc->cache_folder) : NULL,
                         .timeout_ms = desc->timeout_ms,
                         .disk_bytes = desc->no_disk_cache ? 0 : desc->disk_bytes};
    return client->user_agent && (client->cache_folder || !desc->cache_folder);
}

void ul_http_close(ul_http_client *client)
{
    ul_disk_cache_close(client->disk);
    if (client->started)
        curl_global_cleanup();
    free(client->user_agent);
    free(client->cache_folder);
}

unlost_status ul_http_start(ul_http_client *client, unlost_error *error)
{
    if (client->started)
        return UNLOST_OK;
    unlost_error why;
    if (client->disk_bytes && !client->disk &&
        !(client->disk = ul_disk_cache_open(client->cache_folder, client->disk_bytes,
                                            client->user_agent, &why))) {
        if (client->cache_folder)
            return unlost_fail(error, why.status, "%s", why.message);
        (void)fprintf(stderr, "unlost: %s; tiles will not be kept on disk\n", why.message);
    }
    client->started = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
    return client->started ? UNLOST_OK : ul_map_no_memory(error);
}

void ul_http_get(ul_http_client *client, ul_request *request)
{
    while (!ul_request_advance(request, client->disk)) {
        ul_transfer transfer;
        const bool opened = ul_transfer_open(&transfer, client, request);
        ul_transfer_conclude(
            &transfer, opened ? curl_easy_perform(transfer.handle) : CURLE_OUT_OF_MEMORY, request);
        ul_transfer_close(&transfer);
    }
}
