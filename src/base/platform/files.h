/* What the portable code of base/ asks of the file system. files.c also has the functions of base/file.h and
 * base/folders.h that call the system. */
#ifndef BASE_PLATFORM_FILES_H
#define BASE_PLATFORM_FILES_H

#include "base/folders.h"

/* The same for every path that leads to one file. */
typedef struct {
    uint64_t volume, number;
} FileId;
/* False if there is no such file. */
bool file_id(const char *path, FileId *id);

bool is_folder(const char *path, bool follows_link);
/* Every entry, in any order. Released with folder_listing_free, also after a failure. */
bool folder_read(const char *path, FolderListing *listing, Error *error);

#endif
