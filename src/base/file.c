#include "base/file.h"

#include "base/inputs.h"
#include "base/memory.h"

#include <string.h>
#include <strings.h>

bool file_read(const char *path, const Roots *roots, size_t size_limit, Bytes *bytes, Error *error) {
    *bytes = (Bytes){};
    return roots_check(roots, path, error) && inputs_note_read(path, error) &&
           file_read_output(path, size_limit, bytes, error);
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
