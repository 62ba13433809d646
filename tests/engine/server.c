#include "engine/server.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/test.h"

static void answer(test_server *server, int client)
{
    char text[4096] = "";
    for (size_t length = 0; !strstr(text, "\r\n\r\n");) {
        const ssize_t got = read(client, text + length, sizeof text - 1 - length);
        if (got <= 0)
            return;
        length += (size_t)got;
    }
    server->requests++;
    const char *head = server->head;
    if (!head) {
        recv(client, text, 1, 0); /* Until the client gives up. */
        return;
    }
    snprintf(text, sizeof text, "HTTP/1.1 %s\r\nConnection: close\r\n\r\n", head);
    send(client, text, strlen(text), MSG_NOSIGNAL);
    if (server->body)
        send(client, server->body, server->body_size, MSG_NOSIGNAL);
}

static void *serve(void *userdata)
{
    test_server *server = userdata;
    for (int client; (client = accept(server->listener, NULL, NULL)) >= 0; close(client))
        answer(server, client);
    return NULL;
}

void test_server_start(test_server *server)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    server->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (server->listener < 0 || bind(server->listener, (struct sockaddr *)&address, size) != 0 ||
        listen(server->listener, 8) != 0 ||
        getsockname(server->listener, (struct sockaddr *)&address, &size) != 0)
        fail_msg("cannot listen on loopback");
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%d/picture",
             ntohs(address.sin_port));
    setenv("no_proxy", "127.0.0.1", 1);
    assert_int_equal(pthread_create(&server->thread, NULL, serve, server), 0);
}

void test_server_stop(test_server *server)
{
    shutdown(server->listener, SHUT_RDWR);
    pthread_join(server->thread, NULL);
    close(server->listener);
}
