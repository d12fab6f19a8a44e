/* Listing folders, the user's own folders, and how paths relate. Every returned path is released with free(). */
#ifndef BASE_FOLDERS_H
#define BASE_FOLDERS_H

#include "base/file.h"
#include "base/memory.h"

typedef struct {
    char *name;
    bool is_folder;
} FolderEntry;

typedef ARRAY(FolderEntry) FolderListing;

/* Sorted by name, without the hidden entries. Released with folder_listing_free, also after a failure. */
bool folder_list(const char *path, FolderListing *listing, Error *error);
void folder_listing_free(FolderListing *listing);

typedef enum { USER_CONFIG, USER_STATE } UserFolder;

/* A path in Lookdev's part of the user's folder of that kind, by the XDG rules. Nothing is created. */
char *user_path(UserFolder kind, const char *name, Error *error);
/* An absolute path with no "." or "..". Links stay, since they are how the user means to reach the file. */
char *path_absolute(const char *path, Error *error);
/* Where to write a file that a user names, with links resolved. Backslashes part folders, unless the file is already
 * there. A shell's "~" or a drive letter is refused, since it would become a folder of that name. */
char *path_to_write(const char *reference, Error *error);
/* `path` as seen from `folder`; both are absolute and hold no "." or "..". */
char *path_relative(const char *folder, const char *path, Error *error);
/* How a file in `folder`, which has its links resolved, should name an absolute path. Links in the path stay, except
 * those that only lead back toward the folder. */
char *path_reference(const char *folder, const char *path, Error *error);
/* Waits until no other process or thread holds the folder, where its file system has locks. */
int folder_lock(const char *path);
void folder_unlock(int lock);
/* A number that changes whenever the file is written; 0 if there is no such file. */
uint64_t file_stamp(const char *path);

/* Whether both paths lead to one file that exists. */
bool files_are_same(const char *path, const char *other);

/* Adds a folder, which must exist. Released with roots_free. */
bool roots_add(Roots *roots, const char *folder, Error *error);
void roots_free(Roots *roots);

#endif
