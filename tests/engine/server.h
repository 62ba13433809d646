/* A web server on loopback, in a thread of the test, that gives every request one answer. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

typedef struct test_server {
    /* What follows "HTTP/1.1 ", without the last line break. NULL: never answer. */
    const char *_Atomic head;
    const void *body;
    size_t body_size;

    char url[64];
    atomic_uint requests;
    int listener;
    pthread_t thread;
} test_server;

/* The caller has set the first three fields. `server` must not move until it is stopped. */
void test_server_start(test_server *server);
void test_server_stop(test_server *server);
