/* The files that were opened last, in recent.json. */
#include "viewer/viewer.h"

enum { RECENT_LIMIT = 10 }; /* of each list */
static const char *const list_keys[] = {[RECENT_FILES] = "files", [RECENT_HDRIS] = "hdris"};

/* A file that is missing or damaged is an empty one. */
static json_t *read_recents(const char *path) {
    json_t *file = path ? json_read_file(path, NULL, &(Error){}) : NULL;
    return file ? file : json_object();
}

void recents_load(Viewer *viewer) {
    char *path = user_path(USER_STATE, "recent.json", &(Error){});
    viewer->recents = read_recents(path);
    free(path);
}

const char *recent_path(const Viewer *viewer, RecentList list, size_t position) {
    return json_string_value(json_array_get(json_object_get(viewer->recents, list_keys[list]), position));
}

/* The file is read again first, since another viewer may have added to it. */
static void remember(Viewer *viewer, RecentList list, const char *opened) {
    const char *newest = recent_path(viewer, list, 0);
    if (!*opened || (newest && json_text_matches(opened, newest))) return;
    char *path = user_path(USER_STATE, "recent.json", &(Error){});
    json_decref(viewer->recents);
    viewer->recents = read_recents(path);
    json_t *paths = json_pack("[o]", json_text(opened));
    for (size_t i = 0; recent_path(viewer, list, i) && json_array_size(paths) < RECENT_LIMIT; i++)
        if (!json_text_matches(opened, recent_path(viewer, list, i)))
            paths = json_plus(paths, json_string(recent_path(viewer, list, i)));
    viewer->recents = json_with(viewer->recents, list_keys[list], paths);
    if (path && viewer->recents) json_write_file(path, NULL, viewer->recents, &(Error){});
    viewer->library.is_listed &= list != RECENT_HDRIS;
    free(path);
}

void recents_note_open_files(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    remember(viewer, RECENT_FILES, *document_path(document) ? document_path(document) : document->asset->path);
    if (document->environment) remember(viewer, RECENT_HDRIS, document->environment->file.path);
}
