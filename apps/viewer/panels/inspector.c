/* The inspector: the values of what was selected last. */
#include "viewer/panels/panels.h"

#include "project/materials.h"

#include <inttypes.h>
#include <stdio.h>

static void draw_warnings(Viewer *viewer) {
    Warnings warnings = {};
    session_warnings(viewer->session, &warnings);
    for (size_t i = 0; i < warnings.count; i++) gui_text(GUI_WARNING, warnings.at[i]);
    if (warnings.dropped) gui_text(GUI_DIM, "And more.");
    if (!warnings.count) gui_text(GUI_DIM, "Nothing was ignored or approximated.");
    warnings_free(&warnings);
}

static void draw_scene_variants(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    Catalog variants = scene_variant_catalog(document);
    u32 shown = document->scene_variant;
    row_label(GUI_PLAIN, "Variant");
    if (!gui_begin_choice("##variant", shown == NONE ? "None" : variants.name_at(document, shown))) return;
    for (u32 i = 0; i <= variants.count; i++) {
        u32 variant = i ? i - 1 : NONE;
        if (gui_row(i, i ? variants.name_at(document, variant) : "None", "", variant == shown))
            viewer_act(viewer, "set_scene_variant",
                       json_pack("{s:o}", "variant", i ? json_integer(variant) : json_string("")));
    }
    gui_end_choice();
}

static void draw_scene(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    const SceneAsset *asset = document->asset;
    Unit unit = length_unit(viewer);
    vec3 size = bounds_are_empty(viewer->bounds) ? vec3(0) : (viewer->bounds.high - viewer->bounds.low) * unit.factor;
    row_of_text("File", "%s", *asset->path ? path_name(asset->path) : "The preview scene");
    if (*asset->path) gui_tooltip(asset->path);
    row_of_text("Project", "%s", *document_path(document) ? path_name(document_path(document)) : "Not saved yet");
    row_of_text("Triangles", "%" PRIu64, asset->instanced_triangle_count);
    row_of_text("Parts", "%zu, of %zu meshes", asset->scene->instances.count, asset->scene->meshes.count);
    row_of_text("Materials", "%zu, with %zu images", asset->scene->materials.count, document_image_count(document));
    row_of_text("Size", "%.4g × %.4g × %.4g%s", (double)size.x, (double)size.y, (double)size.z, unit.symbol);
    if (row_button("Open...", 0, 3, true, "A scene or a project, in place of this one."))
        choose_file(viewer, DIALOG_OPEN);
    if (row_button("Add...", 1, 3, true, "A further model. Dropping a file on the window does the same."))
        choose_file(viewer, DIALOG_ADD_MODEL);
    if (row_button("Save", 2, 3, true,
                   "Writes the edits and settings as a project. The scene's own files never change."))
        save_project(viewer);
    if (asset->scene->variants.count) draw_scene_variants(viewer);
    if (gui_section("Import warnings", true)) draw_warnings(viewer);
}

/* Lists the node's own materials, and then every other one, which a click assigns. */
static void choose_material(Viewer *viewer, u32 shown) {
    const Document *document = &viewer->status.document;
    const IndexList *own = &viewer->selection.materials;
    Catalog all = material_catalog(document);
    gui_next_width(-gui_text_width("Assign") - 1.4f * gui_unit());
    if (gui_begin_choice("##material", selectable_name(document, (Selectable){SELECT_MATERIAL, shown, 0}))) {
        for (size_t i = 0; i < own->count; i++)
            if (gui_row(i, selectable_name(document, (Selectable){SELECT_MATERIAL, own->at[i], 0}), "",
                        own->at[i] == shown))
                select_material(viewer, own->at[i]);
        gui_end_choice();
    }
    gui_same_line(0);
    bool opens = gui_button("Assign", -1);
    gui_tooltip("Gives the selection another of the project's materials.");
    if (!gui_begin_popup("assign", opens)) return;
    gui_space((GuiPoint){16 * gui_unit(), 0});
    for (u32 i = 0; i <= all.count; i++) {
        if (i < all.count && !all.name_at(document, i)) continue;
        if (gui_row(i,
                    i < all.count ? selectable_name(document, (Selectable){SELECT_MATERIAL, i, 0})
                                  : "Back to the file's",
                    "", false))
            start_task(viewer, "Assigning the material", "assign_material",
                       json_pack("{s:o, s:o}", "objects", selection_nodes_json(&viewer->selection), "material",
                                 i < all.count ? json_integer(i) : json_string("")),
                       NULL);
    }
    gui_end_popup();
}

static void draw_node(Viewer *viewer, NodeId id) {
    const Document *document = &viewer->status.document;
    const IndexList *materials = &viewer->selection.materials;
    Node shown = document_node(document, id), edited = shown, initial = node_under(NONE);
    Form form = {viewer, node_fields, &shown, &edited, &initial};
    char name[NAME_LIMIT + 1];
    if (gui_section("Placement", true)) {
        if (id.part == NONE) row_label(GUI_PLAIN, "Name");
        if (id.part == NONE && edit_text("##name", "", document_node_name(document, id), name))
            viewer_act(viewer, "set_object", json_pack("{s:o, s:s}", "object", node_id_json(id), "name", name));
        form_rows(form, "*");
    }
    form_submit(viewer, form, "set_object", json_pack("{s:o}", "object", node_id_json(id)));
    if (!materials->count || !gui_section("Material", true)) return;
    u32 material = materials->at[0];
    for (size_t i = 0; i < materials->count; i++)
        if (materials->at[i] == document->settings.view.selected_material) material = materials->at[i];
    choose_material(viewer, material);
    draw_material(viewer, material);
}

static void draw_light_shape(Form form, Form options, const LightEdit *light) {
    static const char *const shapes[] = {
        [LIGHT_POINT] = "range",   [LIGHT_SPOT] = "range innerAngle outerAngle smoothFalloff",
        [LIGHT_DIRECTIONAL] = "",  [LIGHT_RECTANGLE] = "size roll",
        [LIGHT_SPHERE] = "radius", [LIGHT_DISC] = "radius roll"};
    LightType type = light->light.type;
    form_rows(form, shapes[type]);
    if (type != LIGHT_DIRECTIONAL || light->options.targeted) form_rows(form, "position");
    if (light_takes_profile(type) && light->light.has_image) form_rows(form, "roll");
    if ((type == LIGHT_POINT && !light->light.has_image) || type == LIGHT_SPHERE) return;
    form_rows(options, light->options.targeted ? "targeted target" : "targeted");
    if (!light->options.targeted) form_rows(form, "direction");
}

/* The light keeps the candelas of the profile's brightest direction. */
static void remove_profile(Viewer *viewer, const LightEdit *edit) {
    const Image *profile = &document_image(&viewer->status.document, edit->light.image)->image;
    f32 peak = 0;
    for (size_t i = 0; profile->pixels && i < image_pixel_count(profile); i++)
        peak = max(peak, image_pixel(profile, i).x);
    f32 intensity =
        min(edit->light.intensity * (peak > 0 ? peak : 1), (f32)field_find(light_fields, "intensity")->high);
    viewer_act(viewer, "set_light",
               json_pack("{s:i, s:s, s:o}", "light", edit->index, "profile", "", "intensity", json_float(intensity)));
}

static void draw_light_image(Viewer *viewer, const LightEdit *edit) {
    const SceneLight *light = &edit->light;
    bool is_profile = light_takes_profile(light->type);
    if (!is_profile && !light_is_flat(light->type)) return;
    row_of_text(is_profile ? "IES profile" : "Texture", "%s",
                light->has_image ? path_name(document_image(&viewer->status.document, light->image)->path) : "None");
    if (row_button("Open...", 0, 2, true,
                   is_profile ? "A luminaire's measured candelas. The intensity multiplies them, and so is set to 1."
                              : "An image that the light shows."))
        choose_file(viewer, is_profile ? DIALOG_LIGHT_PROFILE : DIALOG_LIGHT_TEXTURE);
    if (!row_button("Remove", 1, 2, light->has_image, "Makes the light even.")) return;
    if (is_profile)
        remove_profile(viewer, edit);
    else
        viewer_act(viewer, "set_light", json_pack("{s:i, s:s}", "light", edit->index, "texture", ""));
}

static void draw_light(Viewer *viewer, u32 index) {
    const Document *document = &viewer->status.document;
    LightEdit shown = document_light_edit(document, index), edited = shown,
              initial = document_initial_light(document, index);
    bool is_imported = index < document->asset->scene->lights.count;
    Form form = {viewer, light_fields, &shown.light, &edited.light, is_imported ? &initial.light : NULL};
    Form texture = {viewer, light_texture_fields, &shown.light, &edited.light, form.initial};
    Form options = {viewer, light_option_fields, &shown.options, &edited.options,
                    is_imported ? &initial.options : NULL};
    char group[NAME_LIMIT + 1];
    if (gui_section("Light", true)) {
        form_rows(options, "enabled");
        form_rows(form, "type color intensity");
        form_rows(options, "temperature");
        form_rows(options, "visibleToCamera");
        draw_light_image(viewer, &shown);
        if (shown.light.has_image && light_is_flat(shown.light.type)) form_rows(texture, "colorSpace");
        row_label(GUI_PLAIN, "Light group");
        gui_tooltip("A layer of its own in an EXR, for compositing.");
        if (edit_text("##group", "None", shown.group, group))
            viewer_act(viewer, "set_light", json_pack("{s:i, s:s}", "light", index, "group", group));
    }
    if (gui_section("Shape and placement", true)) draw_light_shape(form, options, &shown);
    form_submit(viewer, form, "set_light", json_pack("{s:i}", "light", index));
    form_submit(viewer, texture, "set_light", json_pack("{s:i}", "light", index));
    form_submit(viewer, options, "set_light", json_pack("{s:i}", "light", index));
    if (row_button("Place highlight", 0, 3, true, "Then click on the model where this light should be mirrored."))
        viewer->tool = TOOL_HIGHLIGHT;
    if (row_button("Show in view", 1, 3, true, "Moves the camera back until it sees the light and its handles."))
        frame_selection(viewer);
    if (row_button("Delete", 2, 3, true, "Removes the light. Undo brings it back."))
        viewer_act(viewer, "remove_light", json_pack("{s:i}", "light", index));
}

static void draw_view(Viewer *viewer, u32 index) {
    const Document *document = &viewer->status.document;
    Camera camera = document_camera_at(document, index).camera;
    f32 f_stop = camera_f_stop(&camera, document_metres_per_unit(document));
    bool is_saved = index >= document->asset->scene->cameras.count;
    row_of_text("Lens", f_stop > 0 ? "%.0f mm, f/%.1f" : "%.0f mm", (double)camera_focal_length(&camera),
                (double)f_stop);
    if (row_button("Look through", 0, 3, true, "Takes this view.")) {
        viewer_act_unrecorded(viewer, "use_camera", json_pack("{s:i}", "camera", index));
        viewer->pivot_distance = 0;
    }
    if (row_button("Update", 1, 3, is_saved, "Replaces it with the present view."))
        viewer_act(viewer, "save_camera", json_pack("{s:s}", "name", document_camera_at(document, index).name));
    if (row_button("Delete", 2, 3, is_saved, "Removes the saved view.") &&
        viewer_act(viewer, "delete_camera", json_pack("{s:i}", "camera", index)))
        select_nothing(viewer);
}

void draw_inspector(Viewer *viewer) {
    Selectable item = selection_active(&viewer->selection);
    GuiBox area = gui_available();
    char more[40] = "";
    if (viewer->selection.items.count > 1)
        snprintf(more, sizeof more, "and %zu more", viewer->selection.items.count - 1);
    f32 more_width = gui_text_width(more), y = area.y + floor(gui_unit() / 5);
    gui_draw_words((GuiPoint){area.x, y}, area.width - more_width - gui_unit() / 2, gui_tone_color(GUI_ACCENT),
                   selectable_name(&viewer->status.document, item));
    gui_draw_words((GuiPoint){area.x + area.width - more_width, y}, area.width, gui_tone_color(GUI_DIM), more);
    gui_space((GuiPoint){1, gui_row_height()});
    gui_push_number(item.kind);
    gui_begin_area("values", 0, false);
    switch (item.kind) {
    case SELECT_SCENE: draw_scene(viewer); break;
    case SELECT_NODE: draw_node(viewer, selectable_node(item)); break;
    case SELECT_LIGHT: draw_light(viewer, item.index); break;
    case SELECT_MATERIAL: draw_material(viewer, item.index); break;
    case SELECT_VIEW: draw_view(viewer, item.index); break;
    default: draw_settings_of(viewer, item.kind);
    }
    gui_end_area();
    gui_pop_id();
}
