#include "base/platform/machine.h"

#include <errno.h>
#include <malloc.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

unsigned machine_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (unsigned)CPU_COUNT(&allowed);
}

size_t machine_memory_bytes(void) { return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE); }

void machine_use_huge_pages(void *memory, size_t bytes) {
    enum { HUGE_PAGE = 2 << 20 };
    if (bytes < HUGE_PAGE) return;
    char *start = memory;
    char *begin = __builtin_align_up(start, HUGE_PAGE), *end = __builtin_align_down(start + bytes, HUGE_PAGE);
    if (begin < end) madvise(begin, (size_t)(end - begin), MADV_HUGEPAGE);
}

void machine_trim_heap(void) { malloc_trim(0); }

bool secret_create(char *text, size_t size, Error *error) {
    if (getentropy(text, size))
        return FAIL(error, ERROR_UNSUPPORTED, "There are no random numbers: %s.", strerror(errno));
    for (size_t i = 0; i < size; i++) text[i] = "0123456789abcdef"[text[i] & 15];
    text[size - 1] = '\0';
    return true;
}

void machine_lower_thread_priority(void) {
    enum { STEPS = 5 };
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + STEPS); /* on Linux, of the thread alone */
}
