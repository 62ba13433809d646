/* cmocka, and what every test needs besides. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST_COUNT(array) (sizeof(array) / sizeof *(array))
#define TEST_UNUSED __attribute__((unused))
#define TEST(name) static void name(TEST_UNUSED void **state)
#define TEST_SKIPPED 77 /* The exit status that ctest shows as a skip. */

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" is not in \"%s\"", part, text);                                       \
    } while (0)

/* For a test of something that only wgpu-native does. It must hold nothing yet. */
#ifdef TEST_ON_DAWN
#define test_needs_wgpu() skip()
#else
#define test_needs_wgpu() (void)0
#endif

/* The step of a sweep: UNLOST_TEST_STRIDE, or 1. */
unsigned test_stride(void);

/* Collects what the process writes to stderr. `end` passes it on, and returns it until the next
 * `begin`; it returns the same again if nothing is being collected. */
void test_capture_begin(void);
const char *test_capture_end(void);

/* While true, LeakSanitizer overlooks what this thread allocates: for a leak of the drivers' that
 * no suppression can single out. */
void test_overlook_leaks(bool overlook);

size_t test_occurrences(const char *text, const char *part);

/* True if all the 4-byte words are equal: zeros, or a flat colour. */
bool test_is_blank(const void *bytes, size_t size);

/* Bytes that depend on `seed` alone. */
void test_fill(void *bytes, size_t size, uint32_t seed);
