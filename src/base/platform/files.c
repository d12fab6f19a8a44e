#include "base/platform/files.h"

#include "base/locate.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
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
    if (file < 0 && errno == ENOENT && path_from_drive(path))
        return FAIL(error, ERROR_FILE, "Cannot open %s, on a Windows drive; give its path on this machine.",
                    path_from_drive(path));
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

bool file_id(const char *path, FileId *id) {
    struct stat status;
    if (stat(path, &status)) return false;
    *id = (FileId){status.st_dev, status.st_ino};
    return true;
}

bool is_folder(const char *path, bool follows_link) {
    struct stat status;
    return (follows_link ? stat : lstat)(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_read(const char *path, FolderListing *listing, Error *error) {
    *listing = (FolderListing){};
    DIR *folder = opendir(path);
    if (!folder) return fail_with_errno("list", path, error);
    bool ok = true;
    int descriptor = dirfd(folder);
    for (const struct dirent *found; ok && descriptor >= 0 && (found = readdir(folder));) {
        struct stat status = {.st_mode = DTTOIF(found->d_type)};
        bool needs_look = found->d_type == DT_LNK || found->d_type == DT_UNKNOWN;
        if (needs_look && fstatat(descriptor, found->d_name, &status, 0)) continue;
        FolderEntry entry = {text_copy(found->d_name, error), S_ISDIR(status.st_mode)};
        ok = entry.name && ARRAY_PUSH(listing, error, entry);
        if (!ok) free(entry.name);
    }
    closedir(folder);
    return ok;
}

char *user_path(UserFolder kind, const char *name, Error *error) {
    const char *chosen = getenv(kind == USER_CONFIG ? "XDG_CONFIG_HOME" : "XDG_STATE_HOME");
    if (chosen && *chosen == '/') return text_format(error, "%s/lookdev/%s", chosen, name);
    const char *home = getenv("HOME");
    if (home && *home)
        return text_format(error, "%s/%s/lookdev/%s", home, kind == USER_CONFIG ? ".config" : ".local/state", name);
    error_set(error, ERROR_FILE, "There is no folder for %s: HOME is not set.", name);
    return NULL;
}

int folder_lock(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) flock(folder, LOCK_EX);
    return folder;
}

void folder_unlock(int lock) {
    if (lock >= 0) close(lock);
}

uint64_t file_stamp(const char *path) {
    struct stat status;
    if (stat(path, &status)) return 0;
    uint64_t nanoseconds = (uint64_t)status.st_mtim.tv_sec * 1000000000u + (uint64_t)status.st_mtim.tv_nsec;
    return (nanoseconds + (uint64_t)status.st_size * 1000003u + status.st_ino) << 1 | 1;
}
