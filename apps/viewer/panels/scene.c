/* The Scene and Lighting panels. */
#include "viewer/panels/panels.h"

#include <inttypes.h>

static void draw_summary(const Document *document) {
    const SceneAsset *asset = document->asset;
    vec3 size = bounds_are_empty(asset->bounds) ? vec3(0) : asset->bounds.high - asset->bounds.low;
    row_of_text("Scene", "%s", *asset->path ? path_name(asset->path) : "The preview scene");
    if (*asset->path) gui_tooltip(asset->path);
    row_of_text("Project", "%s", *document_path(document) ? path_name(document_path(document)) : "Not saved yet");
    row_of_text("Triangles", "%" PRIu64, asset->instanced_triangle_count);
    row_of_text("Instances", "%zu of %zu meshes", asset->scene->instances.count, asset->scene->meshes.count);
    row_of_text("Materials", "%zu, with %zu images", asset->scene->materials.count, asset->scene->images.count);
    row_of_text("Size", "%.4g x %.4g x %.4g", (double)size.x, (double)size.y, (double)size.z);
}

static void draw_warnings(Viewer *viewer) {
    Warnings warnings = {};
    session_warnings(viewer->session, &warnings);
    for (size_t i = 0; i < warnings.count; i++) gui_text(GUI_WARNING, warnings.at[i]);
    if (warnings.dropped) gui_text(GUI_DIM, "And more.");
    if (!warnings.count) gui_text(GUI_DIM, "Nothing was ignored or approximated.");
    warnings_free(&warnings);
}

static const char *camera_note(const Document *document, u32 index) {
    return index < document->asset->scene->cameras.count ? "" : "saved";
}

static void draw_cameras(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    Catalog cameras = camera_catalog(document);
    u32 present = NONE;
    for (u32 i = 0; i < cameras.count; i++) {
        Camera camera = document_camera_at(document, i).camera;
        if (camera_fingerprint(&camera) == camera_fingerprint(&document->settings.camera)) present = i;
    }
    u32 clicked = cameras.count ? search_list(document, cameras, NULL, present, 6, camera_note) : NONE;
    if (clicked != NONE) {
        viewer_act_unrecorded(viewer, "use_camera", json_pack("{s:i}", "camera", clicked));
        viewer->pivot_distance = 0;
    }
    if (name_row("Save view", "A name for this view", viewer->camera_name) &&
        viewer_act(viewer, "save_camera", json_pack("{s:s}", "name", viewer->camera_name)))
        viewer->camera_name[0] = '\0';
    if (present != NONE && *camera_note(document, present) &&
        row_button("Delete this view", 0, 1, true, "Removes the saved camera."))
        viewer_act(viewer, "delete_camera", json_pack("{s:i}", "camera", present));
}

static void draw_scene_variants(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    u32 clicked = search_list(document, scene_variant_catalog(document), NULL, document->scene_variant, 6, NULL);
    if (clicked != NONE)
        viewer_act(viewer, "set_scene_variant",
                   json_pack("{s:o}", "variant",
                             clicked == document->scene_variant ? json_string("") : json_integer(clicked)));
}

static const char *instance_note(const Document *document, u32 index) {
    const InstanceEdit *edit = table_find(document->instances, index);
    return !edit ? "" : edit->node.visible ? "moved" : "hidden";
}

static void draw_instances(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    Catalog instances = instance_catalog(document);
    u32 clicked =
        search_list(document, instances, viewer->instance_search, viewer->selected_instance, 6, instance_note);
    if (clicked != NONE) viewer->selected_instance = clicked;
    if (viewer->selected_instance >= instances.count) {
        gui_text(GUI_DIM, "Choose one, or click it in the picture, to move it.");
        return;
    }
    Node shown = document_instance_edit(document, viewer->selected_instance).node, edited = shown, initial = {};
    fields_set_initial(node_fields, &initial);
    Form form = {viewer, node_fields, &shown, &edited, &initial};
    form_rows(form, NULL, NULL);
    form_submit(viewer, form, "set_instance", json_pack("{s:i}", "instance", viewer->selected_instance));
}

void draw_scene_panel(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    draw_summary(document);
    if (row_button("Open...", 0, 2, true, "A scene or a project. Dropping a file on the window does the same."))
        choose_file(viewer, DIALOG_OPEN);
    if (row_button("Save", 1, 2, true,
                   "Writes the edits and settings as a project. The scene's own files never change."))
        save_project(viewer);
    if (gui_section("Cameras", true)) draw_cameras(viewer);
    if (document->asset->scene->variants.count && gui_section("The file's variants", true)) draw_scene_variants(viewer);
    if (gui_section("Instances", true)) draw_instances(viewer);
    if (gui_section("Import warnings", true)) draw_warnings(viewer);
}

static void draw_environment(Viewer *viewer, Form lighting) {
    const Document *document = &viewer->status.document;
    const ImageAsset *picture = document->environment;
    gui_text(GUI_DIM, picture ? *picture->file.path ? path_name(picture->file.path) : "A uniform colour"
                      : document_has_environment(document) ? "The scene's own"
                                                           : "None. Open or drop an HDRI.");
    if (row_button("Open...", 0, 2, true, "A latitude-longitude image, in place of the default sun and sky."))
        choose_file(viewer, DIALOG_ENVIRONMENT);
    if (row_button("Remove", 1, 2, picture, "Goes back to the scene's own lighting."))
        viewer_act(viewer, "set_environment", json_pack("{s:s}", "path", ""));
    if (document_has_environment(document)) form_rows(lighting, "environmentEnabled", "environmentRotation");
}

static void draw_light_row(void *context, size_t position) {
    Viewer *viewer = context;
    SceneLight light;
    bool removed = document_light_at(&viewer->status.document, u32(position), &light) == NONE;
    gui_begin_disabled(removed);
    if (gui_row(position, light.name && *light.name ? light.name : "Light",
                removed ? "removed" : light_fields->choices[light.type].name, position == viewer->selected_light))
        viewer->selected_light = u32(position);
    gui_end_disabled();
}

/* A new light shines from the camera, about as strongly as a pale sky. */
static void add_light(Viewer *viewer, LightType type) {
    const Document *document = &viewer->status.document;
    const Camera *camera = &document->settings.camera;
    CameraAxes axes = camera_axes(camera);
    f32 distance = pivot_distance(viewer, camera), size = distance / 4;
    SceneLight light = {};
    fields_set_initial(light_fields, &light);
    light.type = type;
    light.radius = size / 2;
    light.size[0] = light.size[1] = size;
    light.intensity = type == LIGHT_DIRECTIONAL                   ? 2
                      : type == LIGHT_POINT || type == LIGHT_SPOT ? 2 * square(distance)
                                                                  : 32;
    vec3 offset = axes.up * size * 2.0f - axes.right * size * 2.0f;
    vec3_store(light.position, vec3_load(camera->position) + offset);
    vec3_store(light.direction, normalize(axes.forward * distance - offset));
    if (viewer_act(viewer, "add_light", fields_write(light_fields, &light, NULL)))
        viewer->selected_light = document_light_count(document);
}

static void draw_light(Viewer *viewer, u32 index, const SceneLight *shown) {
    const Scene *scene = viewer->status.document.asset->scene;
    SceneLight edited = *shown;
    Form form = {viewer, light_fields, shown, &edited, index < scene->lights.count ? &scene->lights.at[index] : NULL};
    LightType type = shown->type;
    form_rows(form, "type", "intensity");
    if (type != LIGHT_DIRECTIONAL) form_row(form, "position");
    if (type != LIGHT_POINT && type != LIGHT_SPHERE) form_row(form, "direction");
    if (type == LIGHT_POINT || type == LIGHT_SPOT)
        form_rows(form, "range", type == LIGHT_SPOT ? "smoothFalloff" : "range");
    if (type == LIGHT_SPHERE) form_row(form, "radius");
    if (type == LIGHT_RECTANGLE) form_rows(form, "size", "roll");
    form_submit(viewer, form, "set_light", json_pack("{s:i}", "light", index));
    if (row_button("Remove this light", 0, 1, true, "Undo brings it back."))
        viewer_act(viewer, "remove_light", json_pack("{s:i}", "light", index));
}

static void draw_lights(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    u32 count = document_light_count(document);
    if (count) {
        begin_list("lights", count, 5);
        gui_rows(count, draw_light_row, viewer);
        gui_end_area();
    }
    gui_next_width(-1);
    if (gui_begin_choice("##add", "Add a light")) {
        for (u32 type = 0; light_fields->choices[type].name; type++)
            if (gui_row(type, light_fields->choices[type].label, "", false)) add_light(viewer, type);
        gui_end_choice();
    }
    SceneLight light;
    u32 index = viewer->selected_light < count ? document_light_at(document, viewer->selected_light, &light) : NONE;
    if (index != NONE) draw_light(viewer, index, &light);
}

void draw_lighting_panel(Viewer *viewer) {
    SettingsCopies copies;
    Form settings = settings_form(viewer, &copies), lighting = form_group(settings, "lighting");
    if (gui_section("Environment", true)) draw_environment(viewer, lighting);
    form_section(lighting, "Sun", true, "direction", "intensity");
    form_section(lighting, "Sky", true, "skyEnabled", "skyGroundColor");
    form_section(lighting, "The sun's disc in the sky", false, "sunIntensity", "sunSize");
    if (gui_section("Lights", true)) draw_lights(viewer);
    form_section(lighting, "Emission and studio lights", false, "emissiveIntensity", "areaLightIntensity");
    form_section(lighting, "Light sampling", false, "sunNEE", "emissiveTriangleLights");
    settings_submit(viewer, settings);
}
