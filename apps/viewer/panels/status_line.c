/* The line at the bottom: the progress of long work, or else the timeline, or else a hint; and the picture's figures.
 */
#include "viewer/panels/panels.h"

#include "scene/animation.h"

#include <stdio.h>

void play_animation(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    const Scene *scene = document->asset->scene;
    viewer->playing &= scene_animation_count(scene) > 0;
    if (!viewer->playing) return;
    u32 animation = document->animation == NONE ? 0 : document->animation;
    f32 duration = scene_animation_duration(scene, animation),
        time = document->time + min(viewer->input.seconds, 0.25f);
    json_t *params = json_pack("{s:o}", "time", json_float(duration > 0 ? fmodf(time, duration) : 0));
    viewer_act_unrecorded(viewer, "set_animation",
                          document->animation == NONE ? json_with(params, "animation", json_integer(0)) : params);
    viewer->is_animated = true;
}

static void choose_animation(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    const Scene *scene = document->asset->scene;
    gui_next_width(10 * gui_unit());
    if (!gui_begin_choice("##animation",
                          document->animation == NONE ? "Rest pose" : scene_animation_name(scene, document->animation)))
        return;
    u32 count = scene_animation_count(scene);
    for (u32 i = 0; i < count + 2; i++) {
        u32 animation = i < count ? i : i == count ? ALL_ANIMATIONS : NONE;
        const char *name = scene_animation_name(scene, animation);
        if (!gui_row(i, animation == NONE ? "Rest pose" : name, "", animation == document->animation)) continue;
        viewer->playing &= animation != NONE;
        viewer_act(viewer, "set_animation",
                   json_pack("{s:o, s:i}", "animation", i < count ? json_integer(i) : json_string(name), "time", 0));
    }
    gui_end_choice();
}

static void draw_timeline(Viewer *viewer, f32 room) {
    const Document *document = &viewer->status.document;
    u32 animation = document->animation == NONE ? 0 : document->animation;
    f32 time = document->time;
    if (gui_button(viewer->playing ? "Pause###play" : "Play###play", 4 * gui_unit()))
        viewer->playing = !viewer->playing;
    gui_same_line(0);
    choose_animation(viewer);
    gui_same_line(0);
    gui_next_width(-room);
    if (gui_slider("##time", &time, 0, scene_animation_duration(document->asset->scene, animation), "%.2f s", false)) {
        json_t *params = json_pack("{s:o}", "time", json_float(time));
        viewer->playing = false;
        viewer_act_unrecorded(viewer, "set_animation",
                              document->animation == NONE ? json_with(params, "animation", json_integer(0)) : params);
    }
}

static void draw_progress(Task *task) {
    gui_push_id(task);
    gui_caption(GUI_ACCENT, task->label);
    gui_same_line(0);
    gui_progress(task->progress, 14 * gui_unit());
    gui_same_line(0);
    if (gui_button("Cancel", 0)) task->cancelled = true;
    gui_same_line(0);
    gui_pop_id();
}

static const char *hint_of(const Viewer *viewer) {
    switch (viewer->tool) {
    case TOOL_HIGHLIGHT:
        return "Click or drag on the model to put the selected light's highlight there. Alt+drag orbits.";
    case TOOL_ENVIRONMENT: return "Drag sideways to turn the HDRI. Alt+drag orbits.";
    case TOOL_REGION: return "Drag a box, and only that is rendered.";
    case TOOL_FOCUS: return "Click where the focus should be.";
    default:
        return has_movable_selection(viewer) ? "Shift+click adds to the selection. F frames it. Ctrl snaps a handle."
                                             : "Drag to orbit, click to select. F1 lists the keys.";
    }
}

void describe_picture(const SessionStatus *status, char *text, size_t size) {
    const RenderStats *stats = &status->stats;
    bool still = status->document.settings.quality.quality_profile == PROFILE_REFERENCE_STILL;
    /* The samples that refine a picture have its full size, also where its frames were upscaled. */
    bool refined = stats->refined_samples > 0;
    uvec2 pixels =
        refined ? uvec2(stats->output_width, stats->output_height) : uvec2(stats->render_width, stats->render_height);
    u32 count = refined ? stats->refined_samples : stats->accumulated_samples;
    const char *state = stats->is_refining ? ", refining" : stats->converged ? ", converged" : "";
    snprintf(text, size, "%u × %u    %u %s%s%s    %.1f ms", pixels.x, pixels.y, count,
             still || refined ? "sample" : "frame", count == 1 ? "" : "s", state, stats->measured.milliseconds);
}

void draw_status_line(Viewer *viewer, GuiBox box) {
    char figures[160];
    describe_picture(&viewer->status, figures, sizeof figures);
    gui_begin_pane("status", box, false);
    if (viewer->render_job.label) draw_progress(&viewer->render_job);
    if (viewer->task.label) draw_progress(&viewer->task);
    if (!viewer->task.label && !viewer->render_job.label) {
        if (viewer->tool <= TOOL_SCALE && scene_animation_count(viewer->status.document.asset->scene)) {
            draw_timeline(viewer, 24 * gui_unit());
        } else {
            gui_caption(GUI_DIM, hint_of(viewer));
        }
    }
    gui_same_line(box.width - gui_text_width(figures) - gui_unit());
    gui_caption(GUI_DIM, viewer->status.stats.frame_serial ? figures : "");
    gui_end_pane();
}
