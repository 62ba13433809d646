#include "map/support/server.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unlost/image.h>

#include "engine/support/stage.h"
#include "map/support/tiles.h"

static pid_t server;
static unsigned port;

/* nginx inherits the socket, so no other program can take the port in between. */
static int listen_on_loopback(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, 64) != 0 || getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        abort();
    port = ntohs(address.sin_port);
    return listener;
}

int server_start(TEST_UNUSED void **state)
{
    setenv("no_proxy", "*", 1);
    const int listener = listen_on_loopback();
    char line[64];
    const int length = snprintf(line, sizeof line, "listen 127.0.0.1:%u;\n", port);
    write_file(scratch("server/listen.conf"), line, (size_t)length);
    assert_int_equal(symlink(TEST_NGINX_CONF, scratch("server/nginx.conf")), 0);

    (void)snprintf(line, sizeof line, "NGINX=%d;", listener);
    const char *folder = scratch("server/");
    if ((server = fork()) == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execle(TEST_NGINX, "nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr", "-g",
               "error_log stderr error;", NULL, (char *[]){line, NULL});
        _exit(127);
    }
    close(listener);
    return server < 0;
}

int server_stop(TEST_UNUSED void **state)
{
    return server <= 0 || kill(server, SIGTERM) != 0 || waitpid(server, NULL, 0) != server;
}

const char *server_url(const char *path)
{
    static char text[128];
    (void)snprintf(text, sizeof text, "http://127.0.0.1:%u/%s", port, path);
    return text;
}

const char *server_template(const char *route)
{
    static char text[128];
    (void)snprintf(text, sizeof text, "http://127.0.0.1:%u/%s/{z}/{x}/{y}.png", port, route);
    return text;
}

const char *server_tile(uint32_t z, uint32_t x, uint32_t y)
{
    return scratch("server/tiles/%u/%u/%u.png", z, x, y);
}

void server_set_trouble(bool trouble)
{
    if (trouble)
        write_file(scratch("server/tiles/trouble"), "", 0);
    else
        unlink(scratch("server/tiles/trouble"));
}

void server_reset(void)
{
    for (uint32_t z = 0; z <= 2; z++) {
        for (uint32_t i = 0; i < 1U << (2 * z); i++) {
            const blob tile = png_tile(16, tile_color(z, i >> z, i % (1U << z)));
            write_file(server_tile(z, i >> z, i % (1U << z)), tile.data, tile.size);
        }
    }
    server_set_trouble(false);
    server_traffic();
}

traffic server_traffic(void)
{
    static size_t consumed;
    char url[64];
    (void)snprintf(url, sizeof url, "http://127.0.0.1:%u/ready", port);
    unlost_bytes bytes;
    unlost_error error;
    assert_ok(unlost_read(url, NULL, &bytes, &error), error);
    free(bytes.data);
    assert_ok(unlost_read_file(scratch("server/access.log"), NULL, &bytes, &error), error);

    traffic seen = {0};
    unsigned long connections[1024];
    char *const text = (char *)bytes.data;
    for (char *at = text + consumed; strchr(at, '\n'); consumed = (size_t)(++at - text)) {
        seen.by_status[strtoul(at, &at, 10) % TEST_COUNT(seen.by_status)]++;
        assert_true(seen.connections < TEST_COUNT(connections));
        const unsigned long connection = connections[seen.connections] = strtoul(at, &at, 10);
        unsigned known = 0;
        while (connections[known] != connection)
            known++;
        seen.connections += known == seen.connections;
        seen.last = strtod(at, &at);
        if (seen.requests++ == 0)
            seen.first = seen.last;
    }
    free(text);
    return seen;
}
