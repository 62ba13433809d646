#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

static int real_stderr = -1;
static char captured[1 << 16];

unsigned test_stride(void)
{
    const char *text = getenv("UNLOST_TEST_STRIDE");
    const unsigned stride = text ? (unsigned)strtoul(text, NULL, 10) : 1;
    if (stride == 0)
        fail_msg("UNLOST_TEST_STRIDE must be a positive number, not \"%s\"", text);
    return stride;
}

void test_capture_begin(void)
{
    test_capture_end();
    const int file = memfd_create("stderr", 0);
    if (file < 0) {
        fail_msg("cannot capture stderr");
        return;
    }
    real_stderr = dup(STDERR_FILENO);
    dup2(file, STDERR_FILENO);
    close(file);
}

const char *test_capture_end(void)
{
    if (real_stderr < 0)
        return captured;
    const ssize_t size = pread(STDERR_FILENO, captured, sizeof captured - 1, 0);
    captured[size > 0 ? size : 0] = '\0';
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    real_stderr = -1;
    fputs(captured, stderr);
    /* Dawn says this of each adapter that it finds. */
    for (char *line; (line = strstr(captured, "Warning: maxDynamic"));) {
        const char *next = strchrnul(line, '\n');
        next += *next != '\0';
        memmove(line, next, strlen(next) + 1);
    }
    return captured;
}

void test_overlook_leaks(TEST_UNUSED bool overlook)
{
#ifdef __SANITIZE_ADDRESS__
    (overlook ? __lsan_disable : __lsan_enable)();
#endif
}

size_t test_occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

bool test_is_blank(const void *bytes, size_t size)
{
    return size <= 4 || memcmp(bytes, (const char *)bytes + 4, size - 4) == 0;
}

void test_fill(void *bytes, size_t size, uint32_t seed)
{
    uint64_t word = seed;
    for (size_t i = 0; i < size; i++) {
        word = (word * 6364136223846793005U) + 1442695040888963407U;
        ((uint8_t *)bytes)[i] = (uint8_t)(word >> 40);
    }
}
