/* Files that were dropped on the page. They stay, since a project may refer to them. */
#include "viewer/frontend/web/web.h"

enum { UPLOAD_COUNT_LIMIT = 10000 };                 /* in one run */
static const size_t upload_total_limit = 8ull << 30; /* bytes, in one run */

/* Every part of it is a name that is not hidden, which also rules out "." and "..". */
static bool is_plain_path(const char *name) {
    for (const char *c = name;; c++) {
        bool starts_part = c == name || c[-1] == '/';
        if (*c == '\\' || (*c && control_character_size(c)) || (starts_part && (*c == '.' || *c == '/' || !*c)))
            return false;
        if (!*c) return true;
    }
}

char *upload_path(const Web *web, const char *name, Error *error) {
    bool ok =
        (web->upload_folder || FAIL(error, ERROR_FORBIDDEN, "There is no folder for uploads; give one with --root.")) &&
        ((name && is_plain_path(name)) || FAIL(error, ERROR_ARGUMENT, "That is no name for an upload."));
    char *path = ok ? text_format(error, "%s/%s", web->upload_folder, name) : NULL;
    if (path && roots_check(web->roots, path, error)) return path;
    free(path);
    return NULL;
}

bool upload_store(Web *web, const char *name, const ByteList *content, Error *error) {
    char *path = upload_path(web, name, error);
    bool ok =
        path && (!file_exists(path) || FAIL(error, ERROR_CONFLICT, "%s has been uploaded already.", name)) &&
        ((++web->upload_count <= UPLOAD_COUNT_LIMIT && (web->uploaded_bytes += content->count) <= upload_total_limit) ||
         FAIL(error, ERROR_LIMIT, "One run takes uploads of at most %d files and %zu GiB.", UPLOAD_COUNT_LIMIT,
              upload_total_limit >> 30)) &&
        file_prepare(path, error) && file_write(path, content->at ? content->at : (void *)"", content->count, error);
    free(path);
    return ok;
}
