#include "base/file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool fail_with_errno(const char *verb, const char *path, Error *error) {
    return FAIL(error, ERROR_FILE, "Cannot %s %s: %s.", verb, path, strerror(errno));
}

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

bool file_read(const char *path, const Roots *roots, size_t size_limit, Bytes *bytes, Error *error) {
    *bytes = (Bytes){};
    if (!roots_check(roots, path, error)) return false;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY); /* a pipe must not block the open */
    if (file < 0) return fail_with_errno("open", path, error);
    bool ok = read_open_file(file, path, size_limit, bytes, error);
    close(file);
    if (ok) return true;
    free(bytes->at);
    *bytes = (Bytes){};
    return false;
}

static bool write_all(int file, const uint8_t *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t put = write(file, data + done, size - done);
        if (put < 0 && errno != EINTR) return false;
        if (put > 0) done += (size_t)put;
    }
    return fsync(file) == 0;
}

/* `target` is `path` with links resolved, so that a link stays a link. Messages name `path`. */
static bool replace_file(const char *target, const char *path, const void *data, size_t size, Error *error) {
    static atomic_uint serial;
    struct stat old;
    bool existed = stat(target, &old) == 0;
    if (existed && !S_ISREG(old.st_mode))
        return FAIL(error, ERROR_FILE, "Cannot write %s: it is not a regular file.", path);
    if (existed && access(target, W_OK)) return fail_with_errno("write", path, error); /* a rename would not ask */
    char *draft = text_format(error, "%.*s.lookdev-%d-%lx-%u.tmp", (int)(path_name(target) - target), target, getpid(),
                              (unsigned long)time(NULL), serial++);
    if (!draft) return false;
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, existed ? old.st_mode & 0777 : 0666);
    bool ok = (file >= 0 && write_all(file, data, size)) || fail_with_errno("write", path, error);
    if (file >= 0 && close(file) && ok) ok = fail_with_errno("write", path, error);
    if (ok && rename(draft, target)) ok = fail_with_errno("write", path, error);
    if (!ok && file >= 0) unlink(draft);
    free(draft);
    return ok;
}

bool file_write(const char *path, const void *data, size_t size, Error *error) {
    char *target = path_resolve(path, error);
    bool ok = target && replace_file(target, path, data, size, error);
    free(target);
    return ok;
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
