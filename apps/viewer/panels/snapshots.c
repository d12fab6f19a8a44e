/* The Snapshots tab: the pictures that are kept, and which two the wipe shows. */
#include "viewer/panels/panels.h"

/* NONE is the live picture. Says whether it is to be removed, which must wait until its thumbnail is no longer drawn.
 */
static bool draw_entry(Viewer *viewer, u32 index) {
    static const char *const sides[] = {"Left", "Right"};
    const Snapshot *snapshot = index == NONE ? NULL : &viewer->snapshots.at[index];
    GuiBox area = gui_available();
    f32 unit = gui_unit(), left = area.x + floor(5.5f * unit);
    GuiBox frame = {area.x, area.y, 5 * unit, floor(3 * unit)};
    gui_push_number(index);
    gui_draw_box(frame, 0x191919ff);
    if (!snapshot)
        gui_draw_words((GuiPoint){frame.x + (frame.width - gui_text_width("Live")) / 2, frame.y + unit}, frame.width,
                       0x999999ff, "Live");
    gui_draw_words((GuiPoint){left, area.y}, area.x + area.width - left, gui_tone_color(GUI_PLAIN),
                   snapshot ? snapshot->name : "The picture as it is now");
    gui_move_to((GuiPoint){left, area.y + frame.height - gui_row_height()});
    for (u32 side = 0; side < 2; side++) {
        u32 *shown = viewer->wipe_sides;
        if (gui_toggle(sides[side], shown[side] == index, floor(3.6f * unit))) {
            if (shown[!side] == index) shown[!side] = shown[side];
            shown[side] = index;
            viewer->wiping = shown[0] != shown[1];
        }
        gui_tooltip("Shows it on that side of the wipe.");
        if (!side || snapshot) gui_same_line(0);
    }
    bool removes = snapshot && gui_toggle("Remove", false, 0);
    if (snapshot) gui_draw_texture(&snapshot->thumbnail, texture_fit(&snapshot->thumbnail, frame));
    gui_pop_id();
    return removes;
}

void draw_snapshots(Viewer *viewer) {
    f32 samples = f32(viewer->reference_samples);
    if (viewer->unwanted_snapshot < viewer->snapshots.count) remove_snapshot(viewer, viewer->unwanted_snapshot);
    viewer->unwanted_snapshot = NONE;
    if (row_button("Snapshot", 0, 3, true, "Keeps the picture as it is, to wipe against after an edit."))
        take_snapshot(viewer);
    if (row_button("Reference", 1, 3, true, "Renders an unbiased still of this view, to wipe against."))
        render_reference(viewer);
    if (row_button("Photo...", 2, 3, true, "Opens a photograph to match.")) choose_file(viewer, DIALOG_PHOTOGRAPH);
    row_label(GUI_PLAIN, "Reference samples");
    if (gui_slider("##samples", &samples, 1, 16384, "%.0f", true))
        viewer->reference_samples = u32(clamp(samples, 1.0f, 1048576.0f));
    gui_begin_area("snapshots", 0, false);
    draw_entry(viewer, NONE);
    for (u32 i = 0; i < viewer->snapshots.count; i++)
        if (draw_entry(viewer, i)) viewer->unwanted_snapshot = i;
    gui_end_area();
}
