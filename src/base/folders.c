#include "base/folders.h"

#include "base/platform/files.h"

#include <string.h>
#include <strings.h>

static int compare_entries(const void *a, const void *b) {
    return strcasecmp(((const FolderEntry *)a)->name, ((const FolderEntry *)b)->name);
}

bool folder_list(const char *path, FolderListing *listing, Error *error) {
    bool ok = folder_read(path, listing, error);
    size_t count = 0;
    for (size_t i = 0; i < listing->count; i++) {
        if (listing->at[i].name[0] == '.')
            free(listing->at[i].name);
        else
            listing->at[count++] = listing->at[i];
    }
    listing->count = count;
    if (count) qsort(listing->at, count, sizeof *listing->at, compare_entries);
    return ok;
}

void folder_listing_free(FolderListing *listing) {
    for (size_t i = 0; i < listing->count; i++) free(listing->at[i].name);
    ARRAY_FREE(listing);
}

/* Takes `folder`, which is absolute, and steps into the name of that length. */
static char *step_into(char *folder, const char *name, int length, Error *error) {
    bool goes_up = length == 2 && strncmp(name, "..", 2) == 0;
    if (!length || (length == 1 && *name == '.')) return folder;

    char *next = text_format(error, "%s/%.*s", folder[1] ? folder : "", length, name);
    if (next && goes_up) {
        char *written = next; /* ".." after a symbolic link is the parent of its target */
        next = is_folder(folder, false) ? path_folder(folder, error) : path_resolve(written, error);
        free(written);
    }
    free(folder);
    return next;
}

char *path_absolute(const char *path, Error *error) {
    char *absolute = path_resolve(*path == '/' ? "/" : ".", error);
    for (const char *name = path; absolute && *name; name += *name == '/') {
        size_t length = strcspn(name, "/");
        absolute = step_into(absolute, name, (int)length, error);
        name += length;
    }
    return absolute;
}

char *path_to_write(const char *reference, Error *error) {
    if (file_exists(reference)) return path_resolve(reference, error);
    char *path = text_copy(reference, error), *resolved = NULL;
    if (!path) return NULL;
    for (char *letter = path; (letter = strchr(letter, '\\'));) *letter = '/';
    if (strncmp(path, "~/", 2) == 0 || (*path && strncmp(path + 1, ":/", 2) == 0)) {
        error_set(error, ERROR_ARGUMENT, "Cannot write %s: a path starts at / or in the working folder.", reference);
    } else {
        resolved = path_resolve(path, error);
    }
    free(path);
    return resolved;
}

char *path_relative(const char *folder, const char *path, Error *error) {
    size_t shared = 0, length = strcmp(folder, "/") == 0 ? 0 : strlen(folder), ups = 0;
    for (size_t i = 0; i <= length && (i == length ? '/' : folder[i]) == path[i]; i++)
        if (path[i] == '/') shared = i + 1;
    for (size_t i = shared; i <= length; i++) ups += i == length || folder[i] == '/';
    char *relative = NULL;
    size_t rest = strlen(path + shared) + 1;
    if (!ALLOCATE(relative, 3 * ups + rest, error)) return NULL;
    for (size_t i = 0; i < 3 * ups; i++) relative[i] = "../"[i % 3];
    memcpy(relative + 3 * ups, path + shared, rest);
    return relative;
}

static size_t count_ups(const char *relative) {
    size_t count = 0;
    while (strncmp(relative + 3 * count, "../", 3) == 0) count++;
    return count;
}

/* path_relative, with the links in the first `length` bytes of the path resolved. */
static char *relative_through(const char *folder, const char *path, int length, Error *error) {
    char *start = text_format(error, "%.*s", length, path), *resolved = start ? path_resolve(start, error) : NULL;
    char *whole = resolved ? text_format(error, "%s%s", resolved[1] ? resolved : "", path + length) : NULL;
    char *relative = whole ? path_relative(folder, whole, error) : NULL;
    free(start);
    free(resolved);
    free(whole);
    return relative;
}

char *path_reference(const char *folder, const char *path, Error *error) {
    char *best = path_relative(folder, path, error);
    for (const char *slash = path; best && count_ups(best) && (slash = strchr(slash + 1, '/'));) {
        Error fault;
        char *other = relative_through(folder, path, (int)(slash - path), &fault);
        if (!other && fault.id != ERROR_OUT_OF_MEMORY) break; /* a folder that cannot be entered stays as it is named */
        if (!other) *error = fault;
        bool replaces = !other || count_ups(other) < count_ups(best);
        free(replaces ? best : other);
        if (replaces) best = other;
    }
    return best;
}

bool files_are_same(const char *path, const char *other) {
    FileId first, second;
    return file_id(path, &first) && file_id(other, &second) && first.volume == second.volume &&
           first.number == second.number;
}

bool roots_add(Roots *roots, const char *folder, Error *error) {
    if (!is_folder(folder, true)) return FAIL(error, ERROR_FILE, "%s is not a folder.", folder);
    size_t capacity = roots->count;
    roots->at = array_grow(roots->at, &capacity, roots->count + 1, sizeof *roots->at, error);
    char *resolved = capacity > roots->count ? path_resolve(folder, error) : NULL;
    if (resolved) roots->at[roots->count++] = resolved;
    return resolved != NULL;
}

void roots_free(Roots *roots) {
    for (size_t i = 0; i < roots->count; i++) free(roots->at[i]);
    free(roots->at);
    *roots = (Roots){};
}
