/* An nginx of the test's own, on loopback. It serves the PNG tiles of the levels 0 to 2 under each
 * of the routes that nginx.conf describes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A group's setup and teardown. The server also ends with this process. */
int server_start(void **state);
int server_stop(void **state);

/* Restores the tiles, ends all trouble, and empties the log. */
void server_reset(void);
/* Each is valid until its next call. */
const char *server_url(const char *path);
const char *server_template(const char *route);
/* The file behind a tile. */
const char *server_tile(uint32_t z, uint32_t x, uint32_t y);
/* Whether the routes that can misbehave do so, for tiles below level 0. */
void server_set_trouble(bool trouble);

typedef struct traffic {
    unsigned requests, connections;
    unsigned by_status[600];
    double first, last; /* When those requests ended, in seconds. */
} traffic;

/* What the access log holds since the last call. */
traffic server_traffic(void);
