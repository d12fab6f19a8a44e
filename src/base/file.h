/* Files and paths. Every returned path and byte array is released with free(). */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/error.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

/* The folders below which files may be used. Where a function takes one, NULL allows every folder. */
typedef struct {
    char **at; /* absolute, with symbolic links resolved */
    size_t count;
} Roots;

typedef struct {
    uint8_t *at; /* followed by a zero byte that `size` does not count */
    size_t size;
} Bytes;

/* Reads a whole regular file of at most `size_limit` bytes. Devices, pipes and folders are refused. */
bool file_read(const char *path, const Roots *roots, size_t size_limit, Bytes *bytes, Error *error);
/* The same for an earlier output, which this process may replace: it does not become one of base/inputs.h. */
bool file_read_output(const char *path, size_t size_limit, Bytes *bytes, Error *error);
/* Likewise, at most the first `*size` bytes. Leaves their number in `*size`. */
bool file_read_start(const char *path, void *data, size_t *size, Error *error);
/* Replaces the file whole or not at all, unless it is one of base/inputs.h. Nothing else may write a file. */
bool file_write(const char *path, const void *data, size_t size, Error *error);
/* Makes the folders above it, and fails as file_write would, so that long work can be refused before it starts. */
bool file_prepare(const char *path, Error *error);
/* Gives false, with an ERROR_FILE that says what errno does. */
static inline bool fail_with_errno(const char *verb, const char *path, Error *error) {
    return FAIL(error, ERROR_FILE, "Cannot %s %s: %s.", verb, path, strerror(errno));
}
bool file_exists(const char *path);
/* Makes the folder and those above it. */
bool folder_create(const char *path, Error *error);

/* Fails with ERROR_FORBIDDEN unless `path`, which need not exist yet, lies below one of the roots. */
bool roots_check(const Roots *roots, const char *path, Error *error);

/* The part after the last slash or backslash. */
const char *path_name(const char *path);
/* Whether the path ends in `suffix`, in any letter case. */
bool path_has_suffix(const char *path, const char *suffix);
/* The folder that holds `path`: "." if it names none. */
char *path_folder(const char *path, Error *error);
/* An absolute path with the symbolic links in its existing part resolved. */
char *path_resolve(const char *path, Error *error);
/* Where a file that another file refers to lies. `reference` counts from `folder` unless it is absolute, and may use
 * backslashes or differ in letter case. If there is no such file, the result is the path as written. */
char *path_locate(const char *folder, const char *reference, Error *error);

#endif
