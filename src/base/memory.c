#include "base/memory.h"

#include "base/platform/machine.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdckdint.h>
#include <stdio.h>
#include <string.h>

static atomic_long failure_countdown = -1;

long memory_inject_failure(long countdown) { return atomic_exchange(&failure_countdown, countdown); }

static bool failure_is_due(void) {
    return atomic_load_explicit(&failure_countdown, memory_order_relaxed) >= 0 &&
           atomic_fetch_sub(&failure_countdown, 1) == 0;
}

static void report(size_t count, size_t size, Error *error) {
    error_set(error, ERROR_OUT_OF_MEMORY, "There is not enough memory for %.0f more bytes.",
              (double)count * (double)size);
}

void *memory_allocate(size_t count, size_t size, Error *error) {
    void *memory = failure_is_due() ? NULL : calloc(count ? count : 1, size ? size : 1);
    if (memory)
        machine_use_huge_pages(memory, count * size);
    else
        report(count, size, error);
    return memory;
}

void *memory_copy(const void *source, size_t count, size_t size, Error *error) {
    void *copy = memory_allocate(count, size, error);
    if (copy && count) memcpy(copy, source, count * size);
    return copy;
}

char *text_copy(const char *text, Error *error) { return memory_copy(text, strlen(text) + 1, 1, error); }

char *text_format(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = failure_is_due() ? -1 : vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length >= 0) return text;
    report(strlen(format), 1, error);
    return NULL;
}

void *array_grow(void *at, size_t *capacity, size_t wanted, size_t size, Error *error) {
    size_t count = *capacity * 2 > wanted ? *capacity * 2 : wanted;
    size_t bytes = 0;
    char *grown = ckd_mul(&bytes, count, size) || !bytes || failure_is_due() ? NULL : realloc(at, bytes);
    if (!grown) {
        report(count, size, error);
        return at;
    }
    memset(grown + *capacity * size, 0, bytes - *capacity * size);
    *capacity = count;
    return grown;
}
