/* Pictures that are kept to compare with, and the wipe between two of them. */
#include "viewer/picture/picture.h"

#include "session/captures.h"

#include <stdio.h>

enum { PHOTOGRAPH_SIZE_LIMIT = 2560, SNAPSHOT_THUMBNAIL_SIZE = 128, REGION_SETTLE_FRAMES = 16 };

bool texture_of_capture(Session *session, const json_t *capture, GuiTexture *texture, Error *error) {
    Bytes png = {};
    Image image = {};
    json_t *info =
        session_stored_picture(session, STORED_CAPTURE, id_read(json_object_get(capture, "id")), &png, error);
    bool ok = info && image_decode(png.at, png.size, "The capture", &image, error) &&
              texture_of_image(&image, IMAGE_SIZE_LIMIT, texture, error);
    image_free(&image);
    free(png.at);
    json_decref(info);
    return ok;
}

static json_t *capture(Task *task, const Caller *caller) {
    Session *session = task->viewer->session;
    json_t *result = session_call(session, task->action, task->params, caller, &task->error);
    bool ok = result && texture_of_capture(session, result, &task->texture, &task->error);
    json_decref(result);
    return ok ? json_null() : NULL;
}

/* A linear file passes through the view, as the picture beside it does. */
static json_t *read_photograph(Task *task, const Caller *caller) {
    Image image = {};
    if (!image_read(json_text_or(task->params, "path", ""), caller->files.roots, &image, &task->error)) return NULL;
    bool ok = (image.format != PIXEL_RGBA32F || session_show_linear(task->viewer->session, &image, &task->error)) &&
              texture_of_image(&image, PHOTOGRAPH_SIZE_LIMIT, &task->texture, &task->error);
    image_free(&image);
    return ok ? json_null() : NULL;
}

void snapshot_free(Snapshot *snapshot) {
    texture_free(&snapshot->texture);
    texture_free(&snapshot->thumbnail);
}

static void keep(Viewer *viewer, json_t *) {
    Task *task = &viewer->task;
    GuiTexture texture = task->texture;
    Snapshot snapshot = {.texture = texture};
    const char *path = json_text_or(task->params, "path", NULL);
    Error error;
    if (path) {
        name_copy(snapshot.name, path_name(path), strlen(path_name(path)));
    } else {
        snprintf(snapshot.name, sizeof snapshot.name, "%s %u", json_text_or(task->params, "label", ""),
                 ++viewer->snapshot_number);
    }
    task->texture = (GuiTexture){};
    if (!texture_of_image(&(Image){texture.width, texture.height, PIXEL_RGBA8, 1, texture.pixels},
                          SNAPSHOT_THUMBNAIL_SIZE, &snapshot.thumbnail, &error) ||
        !ARRAY_PUSH(&viewer->snapshots, &error, snapshot)) {
        snapshot_free(&snapshot);
        show_error(viewer, &error);
        return;
    }
    viewer->wipe_sides[1] = u32(viewer->snapshots.count) - 1;
    viewer->wiping = true;
}

/* Takes the parameters. */
static void start(Viewer *viewer, const char *label, const char *action, json_t *params) {
    if (viewer->snapshots.count >= SNAPSHOT_LIMIT) {
        show_notice(viewer, "There are %d snapshots already. Remove one first.", SNAPSHOT_LIMIT);
        json_decref(params);
        return;
    }
    queue_task(viewer, (Task){label, action, params, keep, .work = action ? capture : read_photograph});
}

u32 capture_settle_frames(const Viewer *viewer) { return viewer->region.z > 0 ? REGION_SETTLE_FRAMES : 0; }

void take_snapshot(Viewer *viewer) {
    start(viewer, "Taking a snapshot", "capture_viewport",
          json_pack("{s:i, s:s}", "settleFrames", capture_settle_frames(viewer), "label", "Snapshot"));
}

void render_reference(Viewer *viewer) {
    start(
        viewer, "Rendering a reference", "render_reference",
        json_pack("{s:i, s:i, s:s}", "spp", viewer->reference_samples, "timeoutSeconds", 86400, "label", "Reference"));
}

void load_photograph(Viewer *viewer, const char *path) {
    start(viewer, "Loading the photograph", NULL, json_pack("{s:o}", "path", json_string_nocheck(path)));
}

void remove_snapshot(Viewer *viewer, u32 index) {
    Snapshot *place = &viewer->snapshots.at[index];
    snapshot_free(place);
    memmove(place, place + 1, (--viewer->snapshots.count - index) * sizeof *place);
    for (u32 *side = viewer->wipe_sides; side < viewer->wipe_sides + 2; side++)
        if (*side != NONE && *side >= index) *side = *side == index ? NONE : *side - 1;
    viewer->wiping &= viewer->wipe_sides[0] != viewer->wipe_sides[1];
}

/* One of another shape is shown at the picture's height, as the field of view is vertical. */
static void draw_side(const Viewer *viewer, u32 side, GuiBox part) {
    const GuiTexture *texture = side == NONE ? &viewer->picture.texture : &viewer->snapshots.at[side].texture;
    GuiBox box = viewer->picture_box;
    if (side != NONE) {
        f32 width = roundf(box.height * f32(texture->width) / f32(texture->height));
        box = (GuiBox){box.x + floor((box.width - width) / 2), box.y, width, box.height};
    }
    gui_begin_clip(part);
    gui_draw_texture(texture, box);
    gui_end_clip();
}

bool draw_images(Viewer *viewer) {
    GuiBox box = viewer->picture_box;
    if (!viewer->wiping) {
        draw_side(viewer, NONE, box);
        return false;
    }
    f32 split = floor(viewer->wipe * box.width), x = box.x + split, unit = gui_unit();
    const char *names[2];
    for (u32 i = 0; i < 2; i++)
        names[i] = viewer->wipe_sides[i] == NONE ? "Live" : viewer->snapshots.at[viewer->wipe_sides[i]].name;
    draw_side(viewer, viewer->wipe_sides[0], (GuiBox){box.x, box.y, split, box.height});
    draw_side(viewer, viewer->wipe_sides[1], (GuiBox){x, box.y, box.width - split, box.height});
    gui_draw_box((GuiBox){x - 2, box.y, 4, box.height}, 0x00000070);
    gui_draw_box((GuiBox){x - 1, box.y, 2, box.height}, 0xffffffff);
    gui_draw_text((GuiPoint){x - unit - gui_text_width(names[0]), box.y + unit}, GUI_PLAIN, names[0]);
    gui_draw_text((GuiPoint){x + unit, box.y + unit}, GUI_PLAIN, names[1]);
    bool is_near = gui_is_hovered() && abs(viewer->input.mouse.x - x) < unit / 2;
    if (is_near || viewer->drag == DRAG_WIPE) gui_show_resize_cursor(true);
    return is_near;
}
