/* Checked allocation and growable arrays. All that is allocated here is released with free(). */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/error.h"

#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline double mebibytes(size_t bytes) { return (double)bytes / (1 << 20); }

/* Zeroed and aligned to 16 bytes. Gives NULL only on failure, even for a count of 0. */
void *memory_allocate(size_t count, size_t size, Error *error);
void *memory_copy(const void *source, size_t count, size_t size, Error *error);
char *text_copy(const char *text, Error *error);
PRINTF_LIKE(2) char *text_format(Error *error, const char *format, ...);

/* Sets `pointer` to `count` zeroed elements of its type and says whether that worked. */
#define ALLOCATE(pointer, count, error) (((pointer) = memory_allocate(count, sizeof *(pointer), error)) != NULL)

/* For tests: the allocation `countdown` calls from now fails, once. A negative countdown turns that off.
 * Returns what was left of the last countdown, which is negative if it fired. */
long memory_inject_failure(long countdown);

/* A growable array. Zero is an empty one. */
#define ARRAY(type)                                                                                                    \
    struct {                                                                                                           \
        type *at;                                                                                                      \
        size_t count, capacity;                                                                                        \
    }

/* Returns the storage, moved if need be. On failure it is unchanged and `*capacity` stays below `wanted`. */
void *array_grow(void *at, size_t *capacity, size_t wanted, size_t size, Error *error);

/* Each says whether it worked, and evaluates `array` and `wanted` more than once. Fresh capacity is zeroed. */
#define ARRAY_RESERVE(array, wanted, error)                                                                            \
    ((wanted) <= (array)->capacity ||                                                                                  \
     ((array)->at = array_grow((array)->at, &(array)->capacity, wanted, sizeof *(array)->at, error),                   \
      (array)->at && (wanted) <= (array)->capacity))
#define ARRAY_PUSH(array, error, ...)                                                                                  \
    (ARRAY_RESERVE(array, (array)->count + 1, error) && ((array)->at[(array)->count] = (__VA_ARGS__), ++(array)->count))
#define ARRAY_FREE(array) (free((array)->at), (array)->at = NULL, (array)->count = (array)->capacity = 0)
/* The same, after calling `release` with the address of each element. */
#define ARRAY_FREE_EACH(array, release)                                                                                \
    do {                                                                                                               \
        for (size_t each = 0; each < (array)->count; each++) release(&(array)->at[each]);                              \
        ARRAY_FREE(array);                                                                                             \
    } while (0)

#endif
