/* The state of the interface itself, apart from its session, its threads and its frontend. */
#include "viewer/viewer.h"

static const f32 millimetre_scene_metres = 5; /* a larger scene is measured in metres */

void viewer_init(Viewer *viewer, Preferences preferences) {
    viewer->preferences = preferences;
    viewer->restores_session = preferences.restore_session;
    viewer->selects_tabs = true;
    viewer->wipe = 0.5f;
    viewer->selected_slot = viewer->unwanted_snapshot = viewer->wipe_sides[0] = viewer->wipe_sides[1] = NONE;
    viewer->tool = TOOL_MOVE;
    viewer->notice_time = -INFINITY;
    viewer->outliner.closed_lists = 1u << SELECT_MATERIAL;
}

void viewer_release(Viewer *viewer) {
    texture_free(&viewer->picture.texture);
    ARRAY_FREE_EACH(&viewer->snapshots, snapshot_free);
    ARRAY_FREE_EACH(&viewer->past_documents, document_release);
    selection_free(&viewer->selection);
    ARRAY_FREE(&viewer->outliner.rows);
    ARRAY_FREE(&viewer->outliner.opened_objects);
    library_free(&viewer->library);
    for (u32 i = 0; i < SLOT_COUNT; i++) texture_free(&viewer->thumbnails[i].texture);
    json_decref(viewer->recents);
    json_decref(viewer->look);
    json_decref(viewer->render_params);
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

void viewer_follow_document(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    uint64_t opening = hash_number(document->opening, document->asset->is_blank);
    if (viewer->bounds_revision != viewer->status.revisions.geometry + 1 && viewer->drag != DRAG_HANDLE) {
        viewer->bounds_revision = viewer->status.revisions.geometry + 1;
        viewer->bounds = document_bounds(document, NONE);
    }
    if (viewer->seen_opening != opening) {
        f32 metres = document_metres_per_unit(document);
        bool is_large = !bounds_are_empty(viewer->bounds) &&
                        length(viewer->bounds.high - viewer->bounds.low) * metres > millimetre_scene_metres;
        viewer->length_unit = is_large ? (Unit){metres, " m"} : (Unit){1000 * metres, " mm"};
        viewer->seen_opening = opening;
        viewer->outliner.opened_objects.count = 0;
        select_nothing(viewer);
    }
    IndexList outlined = {};
    if (selection_update(&viewer->selection, document, &outlined))
        render_thread_outline(&viewer->render_thread, outlined);
}
