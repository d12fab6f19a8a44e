#include "viewer/viewer.h"

#include "project/studio.h"

#include <stdio.h>

static void free_item(LibraryItem *item) {
    json_decref(item->params);
    texture_free(&item->thumbnail);
}

void library_free(Library *library) {
    ARRAY_FREE_EACH(&library->items, free_item);
    if (library->device) device_close(library->device);
}

/* Takes the parameters. It goes after the last of its category. */
static void add(LibraryItems *items, LibraryKind kind, const char *name, const char *category, json_t *params) {
    LibraryItem item = {kind, .params = params};
    name_copy(item.name, name, strlen(name));
    name_copy(item.category, category, strlen(category));
    size_t place = items->count;
    bool is_new = params;
    for (size_t i = 0; items->at && i < items->count; i++) {
        if (strcmp(items->at[i].category, item.category) == 0) place = i + 1;
        is_new &= !json_equal(items->at[i].params, params);
    }
    if (!is_new || !ARRAY_PUSH(items, &(Error){}, item)) {
        json_decref(params);
        return;
    }
    memmove(items->at + place + 1, items->at + place, (items->count - 1 - place) * sizeof item);
    items->at[place] = item;
}

static void add_materials(const Viewer *viewer, LibraryItems *items) {
    json_t *result = session_call(viewer->session, "list_material_presets", NULL,
                                  &(Caller){.files.roots = viewer->roots}, &(Error){});
    const json_t *presets = json_object_get(result, "presets");
    for (size_t i = 0; i < json_array_size(presets); i++) {
        const json_t *preset = json_array_get(presets, i);
        const char *name = json_text_or(preset, "name", "");
        add(items, LIBRARY_MATERIAL, name, json_text_or(preset, "category", "Materials"),
            json_pack("{s:s}", "preset", name));
    }
    json_decref(result);
}

/* Takes the folder's path, which may be NULL. */
static void add_hdris(const Viewer *viewer, LibraryItems *items, char *folder) {
    FolderListing files = {};
    Error error;
    if (folder && roots_check(viewer->roots, folder, &error)) folder_list(folder, &files, &error);
    for (size_t i = 0; i < files.count; i++) {
        char *name = files.at[i].name;
        if (files.at[i].is_folder || !has_any_suffix(name, ".hdr .exr")) continue;
        json_t *params = json_pack("{s:o}", "path", json_sprintf("%s/%s", folder, name));
        *strrchr(name, '.') = '\0';
        add(items, LIBRARY_HDRI, name, "HDRIs", params);
    }
    folder_listing_free(&files);
    free(folder);
}

void library_list(Viewer *viewer) {
    Library *library = &viewer->library;
    if (library->is_listed) return;
    LibraryItems items = {};
    Error error;
    add_materials(viewer, &items);
    for (u32 i = STUDIO_NONE + 1; studio_choices[i].name; i++)
        add(&items, LIBRARY_STUDIO, studio_choices[i].label, "Studios",
            json_pack("{s:s}", "studio", studio_choices[i].name));
    add_hdris(viewer, &items, user_path(USER_CONFIG, "hdri", &error));
    for (size_t i = 0; recent_path(viewer, RECENT_HDRIS, i); i++)
        add_hdris(viewer, &items, path_folder(recent_path(viewer, RECENT_HDRIS, i), &error));
    for (size_t i = 0; i < items.count; i++)
        for (LibraryItem *old = library->items.at; old && old < library->items.at + library->items.count; old++) {
            if (!old->thumbnail.pixels || !json_equal(old->params, items.at[i].params)) continue;
            items.at[i].thumbnail = old->thumbnail;
            items.at[i].was_rendered = true;
            old->thumbnail = (GuiTexture){};
        }
    ARRAY_FREE_EACH(&library->items, free_item);
    library->items = items;
    library->is_listed = true;
}

static void note_studio(Viewer *viewer, json_t *) { viewer->pivot_distance = 0; }

void library_apply(Viewer *viewer, const LibraryItem *item, const GuiPoint *place) {
    switch (item->kind) {
    case LIBRARY_MATERIAL:
        give_material(viewer, item->name, "apply_material_preset", json_copy(item->params), place);
        break;
    case LIBRARY_STUDIO:
        start_task(viewer, "Setting up the studio", "set_studio",
                   json_with(json_copy(item->params), "camera", json_false()), note_studio);
        break;
    case LIBRARY_HDRI: load_environment(viewer, json_text_or(item->params, "path", ""));
    }
}
