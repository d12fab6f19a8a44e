/* The machine's processors, memory and random numbers. */
#ifndef BASE_PLATFORM_MACHINE_H
#define BASE_PLATFORM_MACHINE_H

#include "base/error.h"

/* Those that this process may run on. */
unsigned machine_processor_count(void);
size_t machine_memory_bytes(void);

/* Lets other threads go before the calling one, and before those that it starts from now on. */
void machine_lower_thread_priority(void);

/* A hint. Rays read large arrays at random, and with small pages nearly every read would miss the TLB. */
void machine_use_huge_pages(void *memory, size_t bytes);
/* Returns the heap's free pages to the system. */
void machine_trim_heap(void);

/* Fills `text` with `size` - 1 hexadecimal digits that no one can guess. `size` is at most 256. */
bool secret_create(char *text, size_t size, Error *error);

#endif
