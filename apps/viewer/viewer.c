/* The state of the interface itself, apart from its session, its threads and its frontend. */
#include "viewer/viewer.h"

void viewer_init(Viewer *viewer, Preferences preferences) {
    viewer->preferences = preferences;
    viewer->restores_session = preferences.restore_session;
    viewer->selects_tabs = true;
    viewer->wipe = 0.5f;
    viewer->selected_light = viewer->selected_instance = viewer->selected_slot = NONE;
}

void viewer_release(Viewer *viewer) {
    texture_free(&viewer->picture.texture);
    texture_free(&viewer->stored);
    for (u32 i = 0; i < SLOT_COUNT; i++) texture_free(&viewer->thumbnails[i].texture);
    json_decref(viewer->presets);
    json_decref(viewer->recording);
    folder_listing_free(&viewer->chooser.listing);
    session_status_free(&viewer->status);
}

void viewer_wake(Viewer *viewer) {
    viewer->wake_count++;
    if (viewer->frontend) viewer->frontend->calls->wake(viewer->frontend);
}

void offer_file(Viewer *viewer, const char *path) {
    if (viewer->frontend) viewer->frontend->calls->offer_file(viewer->frontend, path);
}
