/* Finding the files that other files refer to. Names match in any letter case and any Unicode normal form, as they do
 * on the systems where most scenes are made. */
#ifndef BASE_LOCATE_H
#define BASE_LOCATE_H

#include "base/file.h"

/* The names in the folders that were searched, so that each folder is read once. Zero is an empty one. Released with
 * folder_cache_free. Not thread-safe. */
typedef struct {
    void *tree;
} FolderCache;

void folder_cache_free(FolderCache *cache);

/* path_locate, for many references. */
char *path_locate_cached(FolderCache *cache, const char *folder, const char *reference, Error *error);

/* The rest of the path from where it names a Windows drive, as in "D:/a" or "/here/D:/a"; NULL if it names none. */
const char *path_from_drive(const char *path);

typedef struct {
    char *name, *folded;
} FoldedName;

/* The form in which names are compared. Released with free(). */
char *name_fold(const char *name, Error *error);
/* The entries of `folder` whose folded names start with `prefix`, in order. They belong to the cache. A folder that
 * cannot be read has none, and then `names` is NULL. */
bool folder_cache_find(FolderCache *cache, const char *folder, const char *prefix, const FoldedName **names,
                       size_t *count, Error *error);

#endif
