#include "base/file.h"

#include "base/inputs.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_open_file(int file, const char *path, size_t size_limit, Bytes *bytes, Error *error) {
    struct stat status;
    if (fstat(file, &status)) return fail_with_errno("read", path, error);
    if (!S_ISREG(status.st_mode)) return FAIL(error, ERROR_FILE, "Cannot read %s: it is not a regular file.", path);
    size_t size = (size_t)status.st_size;
    if (size > size_limit)
        return FAIL(error, ERROR_LIMIT, "Cannot read %s: it has %zu bytes, and the limit is %zu.", path, size,
                    size_limit);
    if (!ALLOCATE(bytes->at, size + 1, error)) return FAIL_WITHIN(error, "%s", path);
    while (bytes->size < size) {
        ssize_t got = read(file, bytes->at + bytes->size, size - bytes->size);
        if (got == 0) break;
        if (got < 0 && errno != EINTR) return fail_with_errno("read", path, error);
        if (got > 0) bytes->size += (size_t)got;
    }
    return true;
}

static int open_to_read(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY); /* a pipe must not block the open */
}

bool file_read(const char *path, const Roots *roots, size_t size_limit, Bytes *bytes, Error *error) {
    *bytes = (Bytes){};
    return roots_check(roots, path, error) && inputs_note_read(path, error) &&
           file_read_output(path, size_limit, bytes, error);
}

bool file_read_start(const char *path, void *data, size_t *size, Error *error) {
    int file = open_to_read(path);
    ssize_t got = file < 0 ? -1 : read(file, data, *size);
    bool ok = got >= 0 || fail_with_errno("read", path, error);
    if (file >= 0) close(file);
    *size = ok ? (size_t)got : 0;
    return ok;
}

bool file_read_output(const char *path, size_t size_limit, Bytes *bytes, Error *error) {
    *bytes = (Bytes){};
    int file = open_to_read(path);
    if (file < 0) return fail_with_errno("open", path, error);
    bool ok = read_open_file(file, path, size_limit, bytes, error);
    close(file);
    if (ok) return true;
    free(bytes->at);
    *bytes = (Bytes){};
    return false;
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool folder_create(const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) || FAIL(error, ERROR_FILE, "Cannot create the folder %s: it is a file.", path);
    char *parent = path_folder(path, error);
    bool ok = parent && (strcmp(parent, path) == 0 || folder_create(parent, error));
    free(parent);
    return ok && (mkdir(path, 0777) == 0 || errno == EEXIST || fail_with_errno("create the folder", path, error));
}

bool roots_check(const Roots *roots, const char *path, Error *error) {
    if (!roots) return true;
    char *resolved = path_resolve(path, error);
    if (!resolved) return false;
    bool inside = false;
    for (size_t i = 0; i < roots->count && !inside; i++) {
        size_t length = strlen(roots->at[i]);
        inside = strncmp(resolved, roots->at[i], length) == 0 &&
                 (length == 1 || resolved[length] == '/' || resolved[length] == '\0');
    }
    free(resolved);
    return inside || FAIL(error, ERROR_FORBIDDEN, "%s lies outside the allowed folders; add one with --root.", path);
}

const char *path_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\') name--;
    return name;
}

bool path_has_suffix(const char *path, const char *suffix) {
    size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(path + length - suffix_length, suffix) == 0;
}

char *path_folder(const char *path, Error *error) {
    const char *slash = strrchr(path, '/');
    if (!slash) return text_copy(".", error);
    return text_format(error, "%.*s", slash == path ? 1 : (int)(slash - path), path);
}

char *path_resolve(const char *path, Error *error) {
    char *resolved = realpath(path, NULL);
    if (resolved) return resolved;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    /* A ".." after a folder that does not exist has no meaning, and could hide a way out of the roots. */
    if (errno != ENOENT || strcmp(name, "..") == 0 || strcmp(path, ".") == 0) {
        fail_with_errno("find", path, error);
        return NULL;
    }
    char *folder = path_folder(path, error);
    char *parent = folder ? path_resolve(folder, error) : NULL;
    if (parent) resolved = text_format(error, "%s%s%s", parent, parent[1] && *name ? "/" : "", name);
    free(folder);
    free(parent);
    return resolved;
}
