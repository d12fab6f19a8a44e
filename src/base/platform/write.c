/* Writing a file: its bytes go to a temporary file beside it, which is then renamed. The temporary file has no name
 * until it is whole, so a process that is killed leaves nothing. Where a file system cannot do that, the next writer
 * removes what was left.
 */
#include "base/file.h"
#include "base/hash.h"
#include "base/inputs.h"
#include "base/memory.h"
#include "base/platform/channel.h"
#include "base/platform/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TEMPORARY_PREFIX ".lookdev-" /* followed by the writer's process id */
#define TEMPORARY_SUFFIX ".tmp"

typedef struct {
    char *target; /* the file, with links resolved, so that a link stays a link */
    char *path;   /* beside it */
    int file;     /* locked while it is open */
    bool is_named;
} TemporaryFile;

/* A writer on another machine has a process id that means nothing here, so its file lock is checked too. */
static void remove_if_abandoned(int folder, const char *name) {
    if (strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) != 0 || !path_has_suffix(name, TEMPORARY_SUFFIX) ||
        process_is_running(strtol(name + strlen(TEMPORARY_PREFIX), NULL, 10)))
        return;
    int file = openat(folder, name, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0) return;
    if (flock(file, LOCK_EX | LOCK_NB) == 0) unlinkat(folder, name, 0);
    close(file);
}

/* Scans a folder once for a run of writes into it. A scan for each file would take quadratic time. */
static void remove_abandoned_temporaries(const char *path) {
    static _Atomic uint64_t last_folder;
    uint64_t hash = hash_text(0, path);
    DIR *folder = atomic_exchange(&last_folder, hash) == hash ? NULL : opendir(path);
    if (!folder) return;
    int descriptor = dirfd(folder);
    for (const struct dirent *entry; descriptor >= 0 && (entry = readdir(folder));)
        remove_if_abandoned(descriptor, entry->d_name);
    closedir(folder);
}

static bool check_target(const char *target, const char *path, mode_t *mode, Error *error) {
    struct stat old;
    if (stat(target, &old)) return inputs_check(path, error);
    *mode = old.st_mode & 0777;
    if (!S_ISREG(old.st_mode)) return FAIL(error, ERROR_FILE, "Cannot write %s: it is not a regular file.", path);
    return inputs_check(path, error) &&
           (access(target, W_OK) == 0 ||
            fail_with_errno("write", path, error)); /* a rename alone would replace a read-only file */
}

/* Released with close_temporary file, also after a failure. */
static bool open_temporary(TemporaryFile *temporary, const char *path, Error *error) {
    static atomic_uint serial;
    mode_t mode = 0666;
    *temporary = (TemporaryFile){.target = path_resolve(path, error), .file = -1};
    char *folder = temporary->target && check_target(temporary->target, path, &mode, error)
                       ? path_folder(temporary->target, error)
                       : NULL;
    if (!folder) return false;
    remove_abandoned_temporaries(folder);
    temporary->path = text_format(error, "%s/" TEMPORARY_PREFIX "%ld-%lx-%u" TEMPORARY_SUFFIX, folder, process_id(),
                                  (unsigned long)time(NULL), serial++);
    if (temporary->path && file_exists("/proc/self/fd"))
        temporary->file = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    free(folder);
    if (!temporary->path) return false;
    if (temporary->file < 0) {
        temporary->file = open(temporary->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        temporary->is_named = temporary->file >= 0;
    }
    if (temporary->file < 0) return fail_with_errno("write", path, error);
    flock(temporary->file, LOCK_EX | LOCK_NB);
    return true;
}

static bool publish(TemporaryFile *temporary) {
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", temporary->file);
    if (fsync(temporary->file) ||
        (!temporary->is_named && linkat(AT_FDCWD, self, AT_FDCWD, temporary->path, AT_SYMLINK_FOLLOW)))
        return false;
    temporary->is_named = rename(temporary->path, temporary->target) != 0;
    return !temporary->is_named;
}

static void close_temporary(TemporaryFile *temporary) {
    if (temporary->file >= 0) close(temporary->file);
    if (temporary->is_named) unlink(temporary->path);
    free(temporary->path);
    free(temporary->target);
}

bool file_write(const char *path, const void *data, size_t size, Error *error) {
    TemporaryFile temporary;
    bool ok =
        open_temporary(&temporary, path, error) &&
        ((channel_write(temporary.file, data, size) && publish(&temporary)) || fail_with_errno("write", path, error));
    close_temporary(&temporary);
    return ok;
}

bool file_prepare(const char *path, Error *error) {
    char *folder = path_folder(path, error);
    bool ok = folder && (folder_create(folder, error) || FAIL_WITHIN(error, "%s", path));
    free(folder);
    if (!ok) return false;
    TemporaryFile temporary; /* one byte is written, to find a full disk */
    ok = open_temporary(&temporary, path, error) &&
         (channel_write(temporary.file, "", 1) || fail_with_errno("write", path, error));
    close_temporary(&temporary);
    return ok;
}
