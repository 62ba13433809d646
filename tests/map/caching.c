/* The rules of RFC 9111, and the cache on disk, with no server. */
#include <stdlib.h>
#include <sys/stat.h>

#include "engine/support/stage.h"
#include "map/http/request.h"
#include "map/support/tiles.h"

#define NOW 1000000000
#define AN_HOUR_AGO "Sun, 09 Sep 2001 00:46:40 GMT"
#define A_MINUTE_AGO "Sun, 09 Sep 2001 01:45:40 GMT"
#define IN_AN_HOUR "Sun, 09 Sep 2001 02:46:40 GMT"

/* The server took two seconds to answer. */
static ul_response receive(long code, ul_headers headers)
{
    ul_response response = {.code = code};
    ul_response_read_headers(&response, &headers, NOW - 2, NOW);
    return response;
}

static int64_t seconds_left(const ul_response *response)
{
    int64_t seconds = 0;
    while (ul_response_is_fresh(response, NOW + seconds))
        seconds++;
    return seconds;
}

TEST(a_response_is_fresh_for_its_lifetime_less_its_age)
{
    const struct {
        ul_headers headers;
        int64_t left;
    } cases[] = {{{.cache_control = "max-age=600"}, 598},
                 {{.cache_control = "public, MAX-AGE=\"600\"", .age = "100"}, 498},
                 {{.cache_control = "max-age=600", .date = A_MINUTE_AGO}, 540},
                 {{.cache_control = "max-age=600", .date = A_MINUTE_AGO, .age = "100"}, 498},
                 {{.cache_control = "max-age=600", .date = AN_HOUR_AGO}, 0},
                 {{.cache_control = "max-age=600", .date = IN_AN_HOUR}, 598},
                 {{.cache_control = "max-age=600", .expires = AN_HOUR_AGO}, 598},
                 {{.cache_control = "max-age=600, no-cache"}, 0},
                 {{.cache_control = "max-age=soon", .expires = IN_AN_HOUR}, 0},
                 {{.cache_control = "s-maxage=600, a=\"b, max-age=600\""}, 0},
                 {{.expires = IN_AN_HOUR, .date = A_MINUTE_AGO}, 3600},
                 {{.expires = A_MINUTE_AGO, .date = AN_HOUR_AGO}, 0},
                 {{.expires = "0"}, 0}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        const ul_response response = receive(200, cases[i].headers);
        if (seconds_left(&response) != cases[i].left)
            fail_msg("case %zu has %lld s left", i, (long long)seconds_left(&response));
    }
}

TEST(a_304_replaces_the_headers_that_it_has_and_no_others)
{
    ul_response response =
        receive(200, (ul_headers){.cache_control = "max-age=600", .date = AN_HOUR_AGO});
    ul_response_read_headers(&response, &(ul_headers){.expires = IN_AN_HOUR}, NOW, NOW);
    assert_int_equal(seconds_left(&response), 600);
    ul_response_read_headers(&response, &(ul_headers){.cache_control = "public"}, NOW, NOW);
    assert_int_equal(seconds_left(&response), 3600);

    response = receive(200, (ul_headers){.expires = A_MINUTE_AGO, .date = AN_HOUR_AGO});
    ul_response_read_headers(&response, &(ul_headers){0}, NOW, NOW);
    assert_int_equal(seconds_left(&response), 0);
}

static bool is_stored(long code, ul_headers headers)
{
    const ul_response response = receive(code, headers);
    return ul_response_is_worth_storing(&response);
}

TEST(only_what_may_be_stored_is)
{
    assert_true(is_stored(200, (ul_headers){.etag = "\"a\""}));
    assert_false(is_stored(200, (ul_headers){.etag = "\"a\"", .vary = "Accept, *"}));
    assert_false(is_stored(302, (ul_headers){.etag = "\"a\""}));
    assert_true(is_stored(302, (ul_headers){.cache_control = "max-age=60"}));
    assert_true(is_stored(301, (ul_headers){0}));
    assert_false(is_stored(301, (ul_headers){.cache_control = "no-store"}));
}

TEST(a_redirect_leads_from_https_only_to_https_and_never_to_a_file)
{
    const char *const cases[][2] = {{"https://a/", "http://a/"}, {"http://a/", "file:///a"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        ul_request request = {
            .url = strdup(cases[i][0]),
            .trip = UL_ANSWERED,
            .response = {.code = 302, .body.data = (uint8_t *)strdup(cases[i][1])}};
        assert_true(ul_request_advance(&request, NULL));
        assert_contains(request.error.message, "redirected to a URL that is not http");
        ul_request_clear(&request);
    }
}

TEST(a_part_must_be_the_one_that_was_asked_for)
{
    ul_response response = {.code = 206, .body.size = 10};
    assert_true(ul_response_read_range(&response, "bytes 5-14/99", 5));
    assert_int_equal(response.whole_size, 99);
    assert_false(ul_response_read_range(&response, "bytes 0-9/99", 5));
    assert_false(ul_response_read_range(&response, "bytes 5-15/99", 5));
    assert_false(ul_response_read_range(&response, NULL, 5));
}

static long stored_code(ul_disk_cache *cache, const char *key)
{
    ul_response response = {0};
    ul_disk_cache_get(cache, key, &response);
    free(response.body.data);
    return response.code;
}

TEST(the_disk_cache_is_private_and_keeps_to_its_budget)
{
    enum {
        BUDGET = 256 << 10
    };
    ul_disk_cache *cache = ul_disk_cache_open(scratch("deep/cache"), BUDGET, "test", NULL);
    assert_non_null(cache);
    static uint8_t body[20000];
    for (char key[] = "0"; key[0] <= 'z'; key[0]++)
        ul_disk_cache_put(cache, key, &(ul_response){.code = 200, .body = {body, sizeof body}});
    assert_int_equal(stored_code(cache, "0"), 0);
    assert_int_equal(stored_code(cache, "v"), 200);
    ul_disk_cache_close(cache);

    struct stat facts;
    assert_int_equal(stat(scratch("deep/cache/tiles.sqlite"), &facts), 0);
    assert_uint_in_range(facts.st_size, BUDGET / 2, BUDGET + (2 * sizeof body));
    assert_int_equal(facts.st_mode & 077, 0);
}

TEST(a_response_that_varies_by_agent_is_for_that_agent_alone)
{
    ul_disk_cache *mine = ul_disk_cache_open(scratch("shared"), 1 << 20, "mine", NULL);
    ul_disk_cache *yours = ul_disk_cache_open(scratch("shared"), 1 << 20, "yours", NULL);
    const ul_response varied = receive(200, (ul_headers){.vary = "Accept-Encoding,user-agent"});
    const ul_response common = receive(200, (ul_headers){.vary = "Accept-Encoding"});
    ul_disk_cache_put(mine, "varied", &varied);
    ul_disk_cache_put(mine, "common", &common);
    assert_int_equal(stored_code(mine, "varied"), 200);
    assert_int_equal(stored_code(yours, "varied"), 0);
    assert_int_equal(stored_code(yours, "common"), 200);
    ul_disk_cache_close(yours);
    ul_disk_cache_close(mine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_response_is_fresh_for_its_lifetime_less_its_age),
        cmocka_unit_test(a_304_replaces_the_headers_that_it_has_and_no_others),
        cmocka_unit_test(only_what_may_be_stored_is),
        cmocka_unit_test(a_redirect_leads_from_https_only_to_https_and_never_to_a_file),
        cmocka_unit_test(a_part_must_be_the_one_that_was_asked_for),
        cmocka_unit_test(the_disk_cache_is_private_and_keeps_to_its_budget),
        cmocka_unit_test(a_response_that_varies_by_agent_is_for_that_agent_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
