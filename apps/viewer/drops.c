/* What becomes of files that are dropped on the viewer. */
#include "viewer/viewer.h"

static const char *first_with(const json_t *paths, const char *suffixes) {
    for (size_t i = 0; i < json_array_size(paths); i++)
        if (has_any_suffix(json_string_value(json_array_get(paths, i)), suffixes))
            return json_string_value(json_array_get(paths, i));
    return NULL;
}

/* The first model opens in place of the untouched preview scene. The other files are taken for the models' own. */
static void take_models(Viewer *viewer, const json_t *paths) {
    const Document *document = &viewer->status.document;
    bool replaces = !*document->asset->path && !*document_path(document) && !document_is_dirty(document);
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        if (!has_any_suffix(path, MODEL_SUFFIXES)) continue;
        (replaces ? request_open : add_model)(viewer, path);
        replaces = false;
    }
}

static void take_maps(Viewer *viewer, const json_t *paths, const char *name, const GuiPoint *place) {
    json_t *images = json_array();
    for (size_t i = 0; i < json_array_size(paths); i++)
        if (has_any_suffix(json_string_value(json_array_get(paths, i)), IMAGE_SUFFIXES))
            json_array_append(images, json_array_get(paths, i));
    Error error;
    json_t *params = material_of_maps(images, document_metres_per_unit(&viewer->status.document), &error);
    if (params) {
        give_material(viewer, name, "set_material", params, place);
    } else {
        show_error(viewer, &error);
    }
    json_decref(images);
}

static void take_profile(Viewer *viewer, const char *path) {
    Selectable item = selection_active(&viewer->selection);
    if (item.kind == SELECT_LIGHT &&
        light_takes_profile(document_light_edit(&viewer->status.document, item.index).light.type))
        load_light_image(viewer, path);
    else
        show_notice(viewer, "Select a point or spot light, and then drop the IES profile.");
}

/* `folder` is the one that holds them, if that was dropped; else NULL. */
static void take_files(Viewer *viewer, const json_t *paths, const char *folder, const GuiPoint *place) {
    const char *project = first_with(paths, folder ? ".lookdevpt.json" : ".json"),
               *image = first_with(paths, IMAGE_SUFFIXES), *materialx = first_with(paths, ".mtlx"),
               *profile = first_with(paths, ".ies");
    bool has_model = first_with(paths, MODEL_SUFFIXES);
    /* Libraries of textures put a USD file beside the maps, which has only the material. */
    bool has_maps = image && (folder || json_array_size(paths) > 1) && !first_with(paths, ".gltf .glb .fbx .obj .pbrt");
    json_t *maps = has_maps && has_model ? material_of_maps(paths, 1, &(Error){}) : NULL;
    if (project) {
        request_open(viewer, project);
    } else if (has_model && !maps) {
        take_models(viewer, paths);
    } else if (materialx && !(folder && has_maps)) {
        give_material(viewer, path_name(materialx), "apply_material_preset",
                      json_pack("{s:o}", "path", json_string_nocheck(materialx)), place);
    } else if (profile && !folder) {
        take_profile(viewer, profile);
    } else if (has_maps || folder) {
        take_maps(viewer, paths, folder ? path_name(folder) : "Maps", place);
    } else if (image) {
        (viewer->preferences.browser_tab == TAB_SNAPSHOTS && !place ? load_photograph : load_environment)(viewer,
                                                                                                          image);
    } else {
        show_notice(viewer, "That is no model, project, image, material or IES profile.");
    }
    json_decref(maps);
}

static void take_folder(Viewer *viewer, const char *folder, const FolderListing *listing, const GuiPoint *place) {
    json_t *paths = json_array();
    for (size_t i = 0; i < listing->count; i++)
        if (!listing->at[i].is_folder) json_array_append_new(paths, json_sprintf("%s/%s", folder, listing->at[i].name));
    take_files(viewer, paths, folder, place);
    json_decref(paths);
}

void take_dropped_files(Viewer *viewer, const DroppedFile *files, size_t count) {
    GuiBox picture = viewer->picture_box;
    GuiPoint place = {(files->place.x - picture.x) / picture.width, (files->place.y - picture.y) / picture.height};
    const GuiPoint *on_picture = min(place.x, place.y) >= 0 && max(place.x, place.y) < 1 ? &place : NULL;
    json_t *paths = json_array();
    for (size_t i = 0; i < count; i++) {
        FolderListing listing = {};
        if (folder_list(files[i].path, &listing, &(Error){})) {
            take_folder(viewer, files[i].path, &listing, on_picture);
        } else {
            json_array_append_new(paths, json_string_nocheck(files[i].path));
        }
        folder_listing_free(&listing);
    }
    if (json_array_size(paths)) take_files(viewer, paths, NULL, on_picture);
    json_decref(paths);
}
