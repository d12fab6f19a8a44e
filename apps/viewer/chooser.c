/* The dialog that chooses a file: type its path, or browse to it. */
#include "viewer/viewer.h"

#include <stdio.h>
#include <string.h>

static void note_image(Viewer *viewer, json_t *result) {
    show_notice(viewer, "Saved %s.", json_text_or(result, "path", ""));
    offer_file(viewer, json_text_or(result, "path", ""));
}

static void save_image(Viewer *viewer, const char *path) {
    start_task(
        viewer, "Saving the picture", "save_image",
        json_pack("{s:o, s:i}", "path", json_string_nocheck(path), "settleFrames", capture_settle_frames(viewer)),
        note_image);
}

static void note_export(Viewer *viewer, json_t *result) {
    const json_t *warnings = json_object_get(result, "warnings");
    *viewer->losses = '\0';
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        size_t used = strlen(viewer->losses);
        snprintf(viewer->losses + used, sizeof viewer->losses - used, "%s\n",
                 json_string_value(json_array_get(warnings, i)));
    }
    note_image(viewer, result);
}

static void export_to(Viewer *viewer, const char *path) {
    start_task(viewer, "Exporting", "export_scene", json_pack("{s:o}", "path", json_string_nocheck(path)), note_export);
}

static void save_project_as(Viewer *viewer, const char *path) { save_project_to(viewer, path, false); }

static void load_texture(Viewer *viewer, const char *path) {
    start_task(viewer, "Loading the texture", "set_material_texture",
               json_pack("{s:i, s:i, s:o}", "index", viewer->chooser.material, "slot", viewer->chooser.slot, "path",
                         json_string_nocheck(path)),
               NULL);
}

void load_light_image(Viewer *viewer, const char *path) {
    bool is_profile = path_has_suffix(path, ".ies");
    json_t *params = json_pack("{s:i, s:o}", "light", selection_active(&viewer->selection).index,
                               is_profile ? "profile" : "texture", json_text(path));
    if (selection_active(&viewer->selection).kind == SELECT_LIGHT)
        start_task(viewer, "Loading the light's image", "set_light", params, NULL);
    else
        json_decref(params);
}

static void load_backplate(Viewer *viewer, const char *path) {
    start_task(viewer, "Loading the backplate", "set_background", json_pack("{s:o}", "path", json_string_nocheck(path)),
               NULL);
}

static void load_material(Viewer *viewer, const char *path) {
    give_material(viewer, path_name(path), "apply_material_preset",
                  json_pack("{s:o}", "path", json_string_nocheck(path)), NULL);
}

typedef struct {
    const char *title, *suffixes;
    void (*accept)(Viewer *viewer, const char *path);
    const char *ending; /* of a file to write, added to a name with none of the suffixes; NULL for one to read */
} Purpose;

static const Purpose purposes[] = {
    [DIALOG_OPEN] = {"Open a scene or project", ".json " MODEL_SUFFIXES, .accept = request_open},
    [DIALOG_ENVIRONMENT] = {"Open an environment", IMAGE_SUFFIXES, .accept = load_environment},
    [DIALOG_ADD_MODEL] = {"Add a model", MODEL_SUFFIXES, .accept = add_model},
    [DIALOG_LIGHT_PROFILE] = {"Open an IES profile", ".ies", .accept = load_light_image},
    [DIALOG_LIGHT_TEXTURE] = {"Open a light's texture", IMAGE_SUFFIXES, .accept = load_light_image},
    [DIALOG_BACKPLATE] = {"Open a backplate", IMAGE_SUFFIXES, .accept = load_backplate},
    [DIALOG_PHOTOGRAPH] = {"Open a reference photograph", IMAGE_SUFFIXES, .accept = load_photograph},
    [DIALOG_MATERIAL] = {"Open a material", ".mtlx .json", .accept = load_material},
    [DIALOG_SAVE_RENDER] = {"Save the render", ".png .jpg .jpeg .webp .exr .hdr .pfm", start_render, ".png"},
    [DIALOG_TEXTURE] = {"Open a texture", IMAGE_SUFFIXES, .accept = load_texture},
    [DIALOG_SAVE_PROJECT] = {"Save the project", ".json", save_project_as, ".lookdevpt.json"},
    [DIALOG_SAVE_IMAGE] = {"Save the picture", ".png .jpg .jpeg .exr .hdr .pfm", save_image, ".png"},
    [DIALOG_EXPORT] = {"Export the scene or its materials", ".glb .mtlx", export_to, ".glb"},
    [DIALOG_SAVE_PATH] = {"Save the camera path", ".json", save_recording, ".camera.json"},
};

const char *chooser_title(Dialog purpose) { return purposes[purpose].title; }

static const char *ending_of(const Viewer *viewer) {
    return viewer->dialog == DIALOG_SAVE_RENDER ? render_suffix(viewer) : purposes[viewer->dialog].ending;
}

bool has_any_suffix(const char *path, const char *suffixes) {
    for (size_t length; *suffixes; suffixes += length + (suffixes[length] != '\0')) {
        char suffix[16];
        length = strcspn(suffixes, " ");
        snprintf(suffix, sizeof suffix, "%.*s", (int)length, suffixes);
        if (path_has_suffix(path, suffix)) return true;
    }
    return false;
}

/* Lists the folders, and then the files that suit the purpose. */
static bool enter_folder(Viewer *viewer, const char *path) {
    FileChooser *chooser = &viewer->chooser;
    FolderListing all = {}, shown = {};
    Error error;
    char *folder = path_resolve(path, &error);
    bool ok = folder && roots_check(viewer->roots, folder, &error) && folder_list(folder, &all, &error) &&
              ALLOCATE(shown.at, all.count, &error);
    for (size_t i = 0; ok && i < 2 * all.count; i++) {
        FolderEntry *entry = &all.at[i % all.count];
        if (entry->is_folder != (i < all.count) ||
            !(entry->is_folder || has_any_suffix(entry->name, purposes[viewer->dialog].suffixes)))
            continue;
        shown.at[shown.count++] = *entry;
        entry->name = NULL;
    }
    if (ok) {
        snprintf(chooser->folder, sizeof chooser->folder, "%s", folder);
        folder_listing_free(&chooser->listing);
        chooser->listing = shown;
        chooser->problem[0] = '\0';
        chooser->confirms_overwrite = false;
    }
    folder_listing_free(&all);
    free(folder);
    return ok;
}

void choose_file(Viewer *viewer, Dialog purpose) {
    FileChooser *chooser = &viewer->chooser;
    const Document *document = &viewer->status.document;
    const char *path = *document_path(document) ? document_path(document) : document->asset->path,
               *name = *path ? path_name(path) : "preview";
    viewer->dialog = purpose;
    const char *ending = ending_of(viewer);
    chooser->wants_focus = true;
    snprintf(chooser->typed, sizeof chooser->typed, "%.*s%s", ending ? (int)strcspn(name, ".") : 0, name,
             ending ? ending : "");
    char start[PATH_SIZE];
    bool resumes = *chooser->folder && purpose != DIALOG_SAVE_PROJECT && purpose != DIALOG_SAVE_RENDER;
    snprintf(start, sizeof start, "%.*s", resumes ? PATH_SIZE : (int)(path_name(path) - path),
             resumes ? chooser->folder : path);
    if (*start && enter_folder(viewer, start)) return;
    enter_folder(viewer, viewer->roots && viewer->roots->count ? viewer->roots->at[0] : ".");
}

/* Goes into a folder, or takes a file. Says whether the dialog is over. */
static bool submit(Viewer *viewer) {
    FileChooser *chooser = &viewer->chooser;
    const Purpose *purpose = &purposes[viewer->dialog];
    const char *typed = chooser->typed, *home = getenv("HOME");
    bool from_home = home && typed[0] == '~' && (typed[1] == '/' || !typed[1]);
    char path[2 * PATH_SIZE + 32];
    int length = snprintf(path, sizeof path - 32, "%s%s%s",
                          from_home       ? home
                          : *typed == '/' ? ""
                                          : chooser->folder,
                          from_home || *typed == '/' ? "" : "/", typed + from_home);
    chooser->wants_focus = true;
    if (enter_folder(viewer, path)) {
        chooser->typed[0] = '\0';
        return false;
    }
    if (purpose->ending && !has_any_suffix(path, purpose->suffixes) && length < 2 * PATH_SIZE)
        snprintf(path + length, 32, "%s", ending_of(viewer));
    Error refusal;
    if (!roots_check(viewer->roots, path, &refusal)) {
        snprintf(chooser->problem, sizeof chooser->problem, "%s", refusal.message);
        return false;
    }
    bool exists = file_exists(path), asks = purpose->ending && exists && !chooser->confirms_overwrite;
    if (asks || (!purpose->ending && !exists)) {
        snprintf(chooser->problem, sizeof chooser->problem, asks ? "%.900s exists. Replace it?" : "There is no %.900s.",
                 path);
        chooser->confirms_overwrite = asks;
        return false;
    }
    purpose->accept(viewer, path);
    return true;
}

typedef struct {
    const FolderListing *listing;
    const char *typed;
    const FolderEntry *clicked;
} Rows;

static void draw_entry(void *context, size_t index) {
    Rows *rows = context;
    const FolderEntry *entry = &rows->listing->at[index];
    if (gui_row(index, entry->name, entry->is_folder ? "folder" : "", strcmp(entry->name, rows->typed) == 0))
        rows->clicked = entry;
}

/* A browser's user cannot go up from one root to reach another. */
static void choose_root(Viewer *viewer) {
    gui_same_line(0);
    if (!gui_begin_popup("roots", gui_button("Roots", 0))) return;
    gui_space((GuiPoint){30 * gui_unit(), 0});
    for (size_t i = 0; i < viewer->roots->count; i++)
        if (gui_row(i, viewer->roots->at[i], "", false)) enter_folder(viewer, viewer->roots->at[i]);
    gui_end_popup();
}

/* A click on a folder opens it; a second click on a file takes it. */
static bool draw_listing(Viewer *viewer) {
    FileChooser *chooser = &viewer->chooser;
    Rows rows = {&chooser->listing, chooser->typed, NULL};
    bool goes_up = gui_button("Up", 0);
    if (viewer->roots) choose_root(viewer);
    gui_same_line(0);
    gui_caption(GUI_DIM, chooser->folder);
    gui_begin_area("files", clamp(viewer->input.size.y - 14 * gui_unit(), 3 * gui_unit(), 20 * gui_unit()), true);
    gui_rows(chooser->listing.count, draw_entry, &rows);
    gui_end_area();
    if (goes_up || (rows.clicked && rows.clicked->is_folder)) {
        char path[2 * PATH_SIZE];
        snprintf(path, sizeof path, "%s/%s", chooser->folder, goes_up ? ".." : rows.clicked->name);
        if (!enter_folder(viewer, path))
            snprintf(chooser->problem, sizeof chooser->problem, "Cannot open %.900s.", path);
        return false;
    }
    if (!rows.clicked) return false;
    if (strcmp(rows.clicked->name, chooser->typed) == 0) return true;
    snprintf(chooser->typed, sizeof chooser->typed, "%s", rows.clicked->name);
    chooser->confirms_overwrite = false;
    return false;
}

bool draw_chooser(Viewer *viewer) {
    FileChooser *chooser = &viewer->chooser;
    const Purpose *purpose = &purposes[viewer->dialog];
    bool submits = draw_listing(viewer);
    uint64_t before = hash_bytes(0, chooser->typed, strlen(chooser->typed));
    if (chooser->wants_focus) gui_focus_next();
    chooser->wants_focus = false;
    gui_next_width(-1);
    submits |= gui_input("##name", "A name, or a whole path", chooser->typed, sizeof chooser->typed, true);
    if (before != hash_bytes(0, chooser->typed, strlen(chooser->typed))) {
        chooser->confirms_overwrite = false;
        chooser->problem[0] = '\0';
    }
    gui_text(*chooser->problem ? GUI_WARNING : GUI_DIM, *chooser->problem ? chooser->problem : purpose->suffixes);
    submits |= gui_button(chooser->confirms_overwrite ? "Replace" : purpose->ending ? "Save" : "Open", 7 * gui_unit());
    gui_same_line(0);
    if (gui_button("Cancel", 7 * gui_unit()) || gui_key_was_pressed("Escape")) {
        viewer->intent = INTENT_NONE;
        return true;
    }
    return submits && submit(viewer);
}
