/* What is drawn over the picture only to be read: guides, scopes and messages. */
#include "viewer/picture/picture.h"

#include "base/clock.h"

#include <stdio.h>

static const uint32_t shade_color = 0x000000a0, panel_color = 0x141414d8;

/* Darkens the picture outside the box. */
static void shade_around(GuiBox picture, GuiBox box, uint32_t color) {
    f32 right = box.x + box.width, bottom = box.y + box.height;
    gui_draw_box((GuiBox){picture.x, picture.y, picture.width, box.y - picture.y}, color);
    gui_draw_box((GuiBox){picture.x, bottom, picture.width, picture.y + picture.height - bottom}, color);
    gui_draw_box((GuiBox){picture.x, box.y, box.x - picture.x, box.height}, color);
    gui_draw_box((GuiBox){right, box.y, picture.x + picture.width - right, box.height}, color);
}

void draw_frame_guide(const Viewer *viewer) {
    if (!viewer->preferences.frame_guide) return;
    GuiBox picture = viewer->picture_box, frame = picture;
    frame.width = min(roundf(picture.height * render_aspect(viewer)), picture.width);
    frame.x += floor((picture.width - frame.width) / 2);
    shade_around(picture, frame, shade_color);
    gui_draw_frame(frame, 0x808080ff, 1);
    for (int i = 1; i < 3; i++) { /* the thirds */
        gui_draw_box((GuiBox){frame.x + floor(frame.width * f32(i) / 3), frame.y, 1, frame.height}, 0x80808090);
        gui_draw_box((GuiBox){frame.x, frame.y + floor(frame.height * f32(i) / 3), frame.width, 1}, 0x80808090);
    }
}

void draw_region(const Viewer *viewer) {
    if (viewer->region.z <= 0) return;
    GuiBox picture = viewer->picture_box;
    vec4 pixels = floor(viewer->region * vec4(picture.width, picture.height, picture.width, picture.height));
    GuiBox box = {picture.x + pixels.x, picture.y + pixels.y, pixels.z, pixels.w};
    if (!viewer->false_color && !viewer->wiping) shade_around(picture, box, 0x00000050);
    gui_draw_frame(box, 0xf0524fff, 1);
}

/* Where channels overlap, their colours add up to grey. */
static void draw_histogram(const Histogram *histogram, GuiBox box) {
    static const uint32_t channel_bits[] = {0xa0000000, 0x00a00000, 0x0000b000}, base_color = 0x303030ff;
    f32 unit = gui_unit(), step = box.width / HISTOGRAM_BINS, highest = 1;
    for (u32 c = 0; c < 3; c++) /* a plain background at either end would flatten the rest */
        for (u32 bin = 1; bin + 1 < HISTOGRAM_BINS; bin++) highest = max(highest, f32(histogram->counts[c][bin]));
    gui_draw_box((GuiBox){box.x - unit / 2, box.y - unit / 2, box.width + unit, box.height + 2.3f * unit}, panel_color);
    for (u32 bin = 0; bin < HISTOGRAM_BINS; bin++) {
        u32 counts[] = {histogram->counts[0][bin], histogram->counts[1][bin], histogram->counts[2][bin]};
        for (u32 level = max(max(counts[0], counts[1]), counts[2]), next; level; level = next) {
            uint32_t color = base_color;
            next = 0;
            for (u32 c = 0; c < 3; c++) {
                if (counts[c] >= level) color += channel_bits[c];
                if (counts[c] < level) next = max(next, counts[c]);
            }
            f32 height = roundf(box.height * sqrt(min(f32(level) / highest, 1.0f)));
            gui_draw_box((GuiBox){box.x + f32(bin) * step, box.y + box.height - height, step, height}, color);
        }
    }
    char black[32], white[32];
    snprintf(black, sizeof black, "Black %.1f%%", 100 * (double)histogram->black_share);
    snprintf(white, sizeof white, "Clipped %.1f%%", 100 * (double)histogram->white_share);
    f32 y = box.y + box.height + 0.4f * unit;
    gui_draw_words((GuiPoint){box.x, y}, box.width, 0xb0b0b0ff, black);
    gui_draw_words((GuiPoint){box.x + box.width - gui_text_width(white), y}, box.width, 0xb0b0b0ff, white);
}

static void draw_zone_legend(GuiPoint place) {
    f32 unit = gui_unit(), line = floor(1.3f * unit), count = 0;
    for (const ExposureZone *zone = exposure_zones; zone->label; zone++) count++;
    gui_draw_box((GuiBox){place.x - unit / 2, place.y - unit / 2, 9 * unit, count * line + 0.7f * unit}, panel_color);
    for (const ExposureZone *zone = exposure_zones; zone->label; zone++) {
        f32 y = place.y + --count * line;
        gui_draw_box((GuiBox){place.x, y, unit, unit}, zone->color);
        gui_draw_words((GuiPoint){place.x + 1.5f * unit, y}, 7 * unit, 0xdededeff, zone->label);
    }
}

void draw_scopes(const Viewer *viewer, GuiBox box) {
    f32 unit = gui_unit(), width = HISTOGRAM_BINS * roundf(unit / 4);
    if (viewer->preferences.histogram)
        draw_histogram(&viewer->picture.histogram,
                       (GuiBox){box.x + box.width - width - unit, box.y + 3 * unit, width, 5 * unit});
    if (viewer->false_color) draw_zone_legend((GuiPoint){box.x + unit, box.y + 3 * unit});
}

#define TRIPLE(values) (double)(values)[0], (double)(values)[1], (double)(values)[2]

void draw_inspection(const Viewer *viewer, GuiBox box) {
    GuiPoint place = picture_place(viewer, viewer->input.mouse);
    if (min(place.x, place.y) < 0 || max(place.x, place.y) >= 1) return;
    const Probe *probe = &viewer->inspection;
    const Scene *scene = viewer->status.document.asset->scene;
    char text[1024];
    int length = snprintf(text, sizeof text, "Pixel  %u, %u\nRadiance  %.4g  %.4g  %.4g",
                          u32(place.x * f32(viewer->status.width)), u32(place.y * f32(viewer->status.height)),
                          TRIPLE(probe->radiance));
    if (probe->hit && probe->light == NONE && probe->material < scene->materials.count)
        snprintf(text + length, sizeof text - (size_t)length,
                 "\nMaterial  %u  %.60s\nBase colour  %.3f  %.3f  %.3f\nRoughness  %.3f    Metallic  %.3f\nPosition  "
                 "%.4g  %.4g  %.4g\n"
                 "Normal  %.3f  %.3f  %.3f\nUV  %.3f  %.3f    Depth  %.4g\nInstance  %u    Triangle  %u",
                 probe->material, scene->materials.at[probe->material].name, TRIPLE(probe->base_color),
                 (double)probe->roughness, (double)probe->metallic, TRIPLE(probe->position),
                 TRIPLE(probe->shading_normal), (double)probe->uv[0], (double)probe->uv[1], (double)probe->depth,
                 probe->instance, probe->triangle);
    f32 unit = gui_unit();
    GuiPoint mouse = viewer->input.mouse;
    gui_draw_text((GuiPoint){min(mouse.x + 1.5f * unit, box.x + box.width - gui_text_width(text) - unit),
                             mouse.y + 12 * unit < box.y + box.height ? mouse.y + 1.5f * unit : mouse.y - 10 * unit},
                  GUI_PLAIN, text);
}

void draw_messages(const Viewer *viewer, GuiBox box) {
    f32 unit = gui_unit();
    const char *message = viewer->is_recording ? "Recording the camera. F8 ends it."
                          : viewer->render_only && viewer->mcp_status.pending_count
                              ? "An agent is waiting for your approval. F10 shows the panels."
                          : clock_seconds() - viewer->notice_time < NOTICE_SECONDS ? viewer->notice
                          : viewer->render_job.label ? "The picture waits until the render has ended."
                                                     : "";
    f32 width = min(gui_text_width(message), box.width - 4 * unit), x = floor(box.x + (box.width - width) / 2),
        y = box.y + box.height - 4 * unit;
    if (*message) {
        gui_draw_box((GuiBox){x - unit, y - floor(unit / 2), width + 2 * unit, 2 * unit}, panel_color);
        gui_draw_words((GuiPoint){x, y}, width + 1, 0xf0f0f0ff, message);
    }
    const char *waiting = viewer->has_started ? "Preparing the first frame..." : "Loading the scene...";
    if (!viewer->picture.texture.pixels)
        gui_draw_text((GuiPoint){box.x + (box.width - gui_text_width(waiting)) / 2, box.y + box.height / 2}, GUI_DIM,
                      waiting);
}
