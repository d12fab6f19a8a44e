/* A thumbnail is a ball, rendered in a session of its own on the CPU, so that it never holds up the picture. */
#include "viewer/viewer.h"

enum { THUMBNAIL_SIZE = 128, THUMBNAIL_SAMPLES = 12 };
static const double ball_metres = 0.12;

static bool stage_ball(Session *session, const Caller *caller, Error *error) {
    return session_act(session, caller, error, "set_settings", "{s:{s:i, s:i}, s:{s:i}}", "output", "width",
                       THUMBNAIL_SIZE, "height", THUMBNAIL_SIZE, "view", "exposure", 0) &&
           session_act(session, caller, error, "create_material", "{s:s}", "name", "Ball") &&
           session_act(session, caller, error, "add_shape", "{s:s, s:s, s:[fff]}", "shape", "sphere", "material",
                       "Ball", "scale", ball_metres, ball_metres, ball_metres) &&
           session_act(session, caller, error, "set_studio", "{s:s}", "studio", "product");
}

static bool show_item(Session *session, LibraryKind kind, json_t *params, const Caller *caller, Error *error) {
    switch (kind) {
    case LIBRARY_MATERIAL:
        return session_act(session, caller, error, "apply_material_preset", "{s:s, s:O}", "name", "Ball", "preset",
                           json_object_get(params, "preset")) &&
               session_act(session, caller, error, "set_ground", "{s:s, s:[fff]}", "mode", "floor", "color", 0.3, 0.3,
                           0.3);
    case LIBRARY_STUDIO:
        return session_act(session, caller, error, "set_material", "{s:s, s:[ffff], s:f}", "name", "Ball", "baseColor",
                           0.6, 0.08, 0.04, 1.0, "roughness", 0.2) &&
               session_act(session, caller, error, "set_studio", "O", params);
    default:
        return session_act(session, caller, error, "set_material", "{s:s, s:[ffff], s:f, s:f}", "name", "Ball",
                           "baseColor", 0.9, 0.9, 0.9, 1.0, "roughness", 0.0, "metallic", 1.0) &&
               session_act(session, caller, error, "set_studio", "{s:s, s:b}", "studio", "none", "camera", false) &&
               session_act(session, caller, error, "set_environment", "O", params) &&
               session_act(session, caller, error, "set_camera", "{s:f, s:f}", "focalLength", 24.0, "pitch", 0.0) &&
               session_act(session, caller, error, "fit_camera_to_scene", "{s:f}", "padding", 1.0);
    }
}

/* A file that cannot be shown only goes without a thumbnail. Its error comes when it is applied. */
static json_t *render(Task *task, const Caller *caller) {
    Device **device = &task->viewer->library.device;
    Error error;
    if (!*device) *device = device_open((DeviceOptions){.kind = DEVICE_CPU}, &error);
    Session *session = *device ? session_create(&error) : NULL;
    json_t *request = json_pack("{s:i, s:b}", "spp", THUMBNAIL_SAMPLES, "denoise", true);
    bool ok = session && request && stage_ball(session, caller, &error) &&
              show_item(session, (LibraryKind)json_number_or(task->params, "kind", 0),
                        json_object_get(task->params, "item"), caller, &error) &&
              session_use_device(session, *device, &error);
    json_t *capture = ok ? session_call(session, "render_reference", request, caller, &error) : NULL;
    if (capture) texture_of_capture(session, capture, &task->texture, &error);
    json_decref(capture);
    json_decref(request);
    session_free(session);
    return json_null();
}

static void keep(Viewer *viewer, json_t *) {
    Task *task = &viewer->thumbnail_job;
    LibraryItems *items = &viewer->library.items;
    for (size_t i = 0; i < items->count; i++) {
        LibraryItem *item = &items->at[i];
        if (item->thumbnail.pixels || !json_equal(item->params, json_object_get(task->params, "item"))) continue;
        item->thumbnail = task->texture;
        item->was_rendered = true;
        task->texture = (GuiTexture){};
    }
}

void thumbnail_request(Viewer *viewer, LibraryItem *item) {
    if (item->was_rendered || viewer->thumbnail_job.label || !viewer->has_started) return;
    item->was_rendered = true;
    run_task(viewer, &viewer->thumbnail_job,
             (Task){"Thumbnail",
                    .params = json_pack("{s:i, s:o}", "kind", item->kind, "item", json_deep_copy(item->params)),
                    .done = keep, .work = render});
}
