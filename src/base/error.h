/* Errors and warnings. A function that can fail returns false and fills its last parameter, an Error. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stddef.h>

/* The one list of error ids: X(name, text for programs). The numbers are part of the C API: only append. */
#define ERROR_IDS(X)                                                                                                   \
    X(NONE, "none")                                                                                                    \
    X(OUT_OF_MEMORY, "out_of_memory")                                                                                  \
    X(FILE, "file")               /* cannot be opened, read or written */                                              \
    X(FORMAT, "format")           /* the content is damaged */                                                         \
    X(UNSUPPORTED, "unsupported") /* valid, but needs what we lack */                                                  \
    X(LIMIT, "limit")             /* past a stated limit */                                                            \
    X(ARGUMENT, "argument")       /* the caller asked for something wrong */                                           \
    X(DEVICE, "device")           /* the GPU or its driver failed */                                                   \
    X(CANCELLED, "cancelled")                                                                                          \
    X(FORBIDDEN, "forbidden") /* outside the allowed folders or access mode */                                         \
    X(CONFLICT, "conflict")   /* someone else has changed the file */

typedef enum {
#define X(name, text) ERROR_##name,
    ERROR_IDS(X)
#undef X
} ErrorId;

typedef struct {
    ErrorId id;
    char message[1024]; /* a full sentence that names the file, the place and the cause */
} Error;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

/* The bytes of the control character that a text starts with, or 0. Names come from files, and must not be able to
 * steer a terminal. */
size_t control_character_size(const char *text);

/* Control characters become question marks. */
PRINTF_LIKE(3) void error_set(Error *error, ErrorId id, const char *format, ...);
/* Puts "CONTEXT: " before the message. */
PRINTF_LIKE(2) void error_prefix(Error *error, const char *format, ...);
const char *error_id_text(ErrorId id);

static inline bool error_result(void) { return false; }
/* Both give false, for `return FAIL(...)`. They are macros so that static analysis sees that. */
#define FAIL(...) (error_set(__VA_ARGS__), error_result())
#define FAIL_WITHIN(...) (error_prefix(__VA_ARGS__), error_result())

/* What was ignored or approximated, each text once. Zero is an empty list. Not thread-safe. */
typedef struct {
    char **at;
    size_t count;
    size_t dropped; /* warnings that did not fit: past WARNING_LIMIT, or out of memory */
} Warnings;

enum { WARNING_LIMIT = 256 };

PRINTF_LIKE(2) void warnings_add(Warnings *warnings, const char *format, ...);
void warnings_free(Warnings *warnings);

#endif
