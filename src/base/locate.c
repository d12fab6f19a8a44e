#include "base/locate.h"

#include "base/memory.h"
#include "base/platform/files.h"

#include <ctype.h>
#include <limits.h>
#include <search.h>
#include <string.h>
#include <utf8proc.h>

typedef struct {
    FileId id;
    ARRAY(FoldedName) names; /* sorted */
} Folder;

char *name_fold(const char *name, Error *error) {
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)name);
    return folded ? folded : text_copy(name, error); /* what is not UTF-8 matches only itself */
}

static int compare_folders(const void *left, const void *right) {
    return memcmp(&((const Folder *)left)->id, &((const Folder *)right)->id, sizeof(FileId));
}

static int compare_names(const void *left, const void *right) {
    const FoldedName *a = left, *b = right;
    int order = strcmp(a->folded, b->folded);
    return order ? order : strcmp(a->name, b->name);
}

static void free_name(FoldedName *entry) {
    free(entry->name);
    free(entry->folded);
}

static void free_folder(void *folder) {
    ARRAY_FREE_EACH(&((Folder *)folder)->names, free_name);
    free(folder);
}

void folder_cache_free(FolderCache *cache) {
    while (cache->tree) {
        Folder *root = *(Folder **)cache->tree;
        tdelete(root, &cache->tree, compare_folders);
        free_folder(root);
    }
}

static bool read_names(const char *path, Folder *folder, Error *error) {
    FolderListing found;
    bool ok = folder_read(path, &found, error) || error->id == ERROR_FILE;
    for (size_t i = 0; ok && i < found.count; i++) {
        FoldedName entry = {text_copy(found.at[i].name, error), name_fold(found.at[i].name, error)};
        ok = entry.name && entry.folded && ARRAY_PUSH(&folder->names, error, entry);
        if (!ok) free_name(&entry);
    }
    folder_listing_free(&found);
    if (folder->names.count) qsort(folder->names.at, folder->names.count, sizeof *folder->names.at, compare_names);
    return ok;
}

static const Folder *open_folder(FolderCache *cache, const char *path, Error *error) {
    static const Folder absent = {};
    Folder key = {};
    if (!file_id(path, &key.id)) return &absent;
    Folder *const *known = tfind(&key, &cache->tree, compare_folders);
    if (known) return *known;
    Folder *folder = memory_copy(&key, 1, sizeof key, error);
    if (!folder) return NULL;
    if (read_names(path, folder, error) &&
        (tsearch(folder, &cache->tree, compare_folders) ||
         FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to list %s.", path)))
        return folder;
    free_folder(folder);
    return NULL;
}

/* How many names come before those that start with `prefix`, or with `inclusive`, before those that follow them. */
static size_t count_before(const Folder *folder, const char *prefix, bool inclusive) {
    size_t low = 0, high = folder->names.count, length = strlen(prefix);
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = strncmp(folder->names.at[middle].folded, prefix, length);
        if (order < 0 || (inclusive && order == 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool folder_cache_find(FolderCache *cache, const char *folder, const char *prefix, const FoldedName **names,
                       size_t *count, Error *error) {
    const Folder *listed = open_folder(cache, folder, error);
    if (!listed) return false;
    size_t first = count_before(listed, prefix, false);
    *count = count_before(listed, prefix, true) - first;
    *names = *count ? &listed->names.at[first] : NULL;
    return true;
}

/* The path of `name` in `folder`, which ends in a slash, spelled as the folder has it. */
static char *step_into(FolderCache *cache, const char *folder, const char *name, const char *end, Error *error) {
    char *path = text_format(error, "%s%s%s", folder, name, end);
    if (!path || file_exists(path)) return path;
    char *folded = name_fold(name, error);
    const FoldedName *matches = NULL;
    size_t count;
    bool ok = folded && folder_cache_find(cache, folder, folded, &matches, &count, error);
    if (!ok || (matches && strcmp(matches->folded, folded) == 0)) {
        free(path);
        path = ok ? text_format(error, "%s%s%s", folder, matches->name, end) : NULL;
    }
    free(folded);
    return path;
}

char *path_locate_cached(FolderCache *cache, const char *folder, const char *reference, Error *error) {
    bool absolute = reference[0] == '/' || reference[0] == '\\';
    char *path = text_format(error, "%s%s%s", absolute ? "" : folder, absolute ? "" : "/", reference);
    if (!path || file_exists(path) || strlen(reference) >= PATH_MAX) return path;
    free(path);
    char *names = text_copy(reference + absolute, error);
    path = names ? text_format(error, "%s/", absolute ? "" : folder) : NULL;
    for (char *rest = names; path && rest;) {
        char *parent = path, *name = strsep(&rest, "/\\");
        path = step_into(cache, parent, name, rest ? "/" : "", error);
        free(parent);
    }
    free(names);
    return path;
}

const char *path_from_drive(const char *path) {
    for (const char *name = path; *name; name++)
        if ((name == path || name[-1] == '/') && isalpha((unsigned char)*name) && name[1] == ':' &&
            (name[2] == '/' || name[2] == '\\'))
            return name;
    return NULL;
}

char *path_locate(const char *folder, const char *reference, Error *error) {
    FolderCache cache = {};
    char *path = path_locate_cached(&cache, folder, reference, error);
    folder_cache_free(&cache);
    return path;
}
