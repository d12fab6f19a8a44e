#include "project/project.h"

#include "base/folders.h"
#include "project/color.h"
#include "project/entries.h"
#include "project/materials.h"
#include "project/objects.h"
#include "project/reader.h"
#include "project/studio.h"
#include "scene/animation.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const Document *document;
    const Scene *scene;
    PathStyle style;
    Error *error; /* holds the cause of a NULL result */
} Writer;

static json_t *write_material_values(const Writer *writer, json_t *names, const SceneMaterial *material, u32 index) {
    const SceneMaterial *source = &writer->scene->materials.at[index];
    return json_merged(json_with(names, "sourceMaterialId", json_text(source->source_id)),
                       material_write(writer->document, material, source, writer->style, writer->error));
}

static json_t *write_material(const Writer *writer, const void *entry) {
    const MaterialEdit *edit = entry;
    return write_material_values(writer, entry_names(writer->document, &material_list, edit->index), &edit->material,
                                 edit->index);
}

static json_t *write_variant(const Writer *writer, const void *entry) {
    const MaterialVariant *variant = entry;
    json_t *names = json_merged(json_pack("{s:s}", "name", variant->name),
                                entry_names(writer->document, &variant_list, variant->material_index));
    return write_material_values(writer, names, &variant->material, variant->material_index);
}

static json_t *write_light(const Writer *writer, const void *entry) {
    const LightEdit *edit = entry;
    json_t *object = edit->index < writer->scene->lights.count
                         ? entry_names(writer->document, &light_list, edit->index)
                         : json_pack("{s:o, s:I, s:b}", "name", json_text(edit->name), "index", (json_int_t)edit->index,
                                     "added", true);
    if (edit->removed) object = json_with(object, "removed", json_true());
    if (edit->of_studio) object = json_with(object, "studio", json_true());
    object = json_merged(object, light_write(writer->document, edit, false));
    return with_light_image(object, writer->document, edit, false, writer->style, writer->error);
}

static json_t *write_instance(const Writer *writer, const void *entry) {
    const InstanceEdit *edit = entry;
    return json_merged(entry_names(writer->document, &instance_list, edit->index),
                       edit->removed
                           ? json_pack("{s:b}", "removed", true)
                           : node_write(&edit->node, document_instance_owner(writer->document, edit->index)->id));
}

static json_t *write_assignment(const Writer *writer, const void *entry) {
    const Assignment *assignment = entry;
    json_t *materials = json_array();
    TABLE_EACH(SlotMaterial, choice, assignment->slots) {
        json_t *reference = entry_names(writer->document, &material_list, choice->material);
        materials = json_plus(
            materials, choice->slot == NONE ? reference : json_with(reference, "slot", json_integer(choice->slot)));
    }
    return json_with(entry_names(writer->document, &instance_list, assignment->instance), "materials", materials);
}

static json_t *write_source(const Writer *writer, const void *entry) {
    return source_write(writer->document, entry, writer->style, writer->error);
}

static json_t *write_object(const Writer *writer, const void *entry) { return object_write(writer->document, entry); }

static json_t *write_camera(const Writer *, const void *entry) {
    const SavedCamera *saved = entry;
    return json_merged(json_pack("{s:s}", "name", saved->name), fields_write(camera_fields, &saved->camera, NULL));
}

static json_t *with_preserved(json_t *object, const json_t *preserved) {
    return preserved ? json_merged(object, json_deep_copy(preserved)) : object;
}

static json_t *unmatched_of(const Writer *writer, const char *key) {
    return json_object_get(json_object_get(writer->document->preserved, "unmatched"), key);
}

static json_t *write_unmatched(const Writer *writer, const json_t *kept) {
    json_t *entry = json_deep_copy(kept);
    for (const Choice *slot = slot_choices; slot->name; slot++) {
        const char *path = json_text_or(json_object_get(kept, "textures"), slot->name, "");
        if (*path)
            entry = json_merged(
                entry, json_pack("{s:{s:o}}", "textures", slot->name, path_write(path, writer->style, writer->error)));
    }
    return entry;
}

static json_t *with_list(json_t *project, const Writer *writer, const char *list, const EntityList *entities,
                         const Table *table, json_t *(*write_entry)(const Writer *, const void *)) {
    const json_t *preserved = writer->document->preserved, *unmatched = unmatched_of(writer, list);
    json_t *entries = json_array();
    for (u32 i = 0; entries && i < table_count(table); i++) {
        const u32 *entry = table_at(table, i);
        char key[16];
        snprintf(key, sizeof key, "%u", *entry);
        entries = json_plus(entries, with_preserved(write_entry(writer, entry),
                                                    json_object_get(json_object_get(preserved, list), key)));
    }
    if (entities && !writer->style.substitutes &&
        !entries_identify(writer->document, entities, entries, writer->error)) {
        json_decref(entries);
        entries = NULL;
    }
    for (size_t i = 0; i < json_array_size(unmatched); i++)
        entries = json_plus(entries, write_unmatched(writer, json_array_get(unmatched, i)));
    return json_with(project, list, entries);
}

static json_t *with_pose(json_t *project, const Writer *writer) {
    const Document *document = writer->document;
    const char *variant = document->scene_variant == NONE ? json_string_value(unmatched_of(writer, "sceneVariant"))
                                                          : writer->scene->variants.at[document->scene_variant].name;
    const char *name = document->animation == NONE ? json_string_value(unmatched_of(writer, "animation"))
                                                   : scene_animation_name(writer->scene, document->animation);
    if (variant) project = json_with(project, "sceneVariant", json_text(variant));
    json_t *animation = json_object();
    if (name) animation = json_with(animation, "name", json_text(name));
    if (document->animation < ALL_ANIMATIONS)
        animation = json_with(animation, "index", json_integer(document->animation));
    return json_with(project, "animation", json_with(animation, "time", json_float(document->time)));
}

/* The main scene's object is there unless the list says otherwise, and is left out while it is as it was opened. */
static json_t *with_objects(json_t *project, const Writer *writer) {
    const Document *document = writer->document;
    bool is_as_opened = document->objects == asset_main(document->asset)->objects;
    project = with_list(project, writer, "sources", NULL, document->sources, write_source);
    project = with_list(project, writer, "objects", NULL, is_as_opened ? NULL : document->objects, write_object);
    if (document_object(document, MAIN_ID)) return project;
    return json_with(project, "objects",
                     json_plus(json_incref(json_object_get(project, "objects")),
                               json_pack("{s:i, s:b}", "id", MAIN_ID, "removed", true)));
}

json_t *project_write(const Document *document, PathStyle style, Error *error) {
    Writer writer = {document, document->asset->scene, style, error};
    const SceneImage *environment = document->environment ? &document->environment->file : NULL;
    json_checked(NULL, error); /* the cause of a failure, unless a later step sets another */
    json_t *project = json_pack("{s:i, s:o, s:o}", "schemaVersion", PROJECT_VERSION, "scenePath",
                                path_write(document->asset->path, style, error), "environmentPath",
                                path_write(environment ? environment->path : "", style, error));
    if (environment && !*environment->path)
        project = json_with(project, "environmentColor", json_floats(environment->image.pixels, 3));
    if (document->backplate)
        project = json_with(project, "backgroundPath", path_write(document->backplate->file.path, style, error));
    project = json_with(project, "studioPreset", json_string(studio_choices[document->studio].name));
    project = with_pose(json_merged(project, fields_write(settings_fields, &document->settings, NULL)), &writer);
    project = with_color_files(project, document, style, error);
    if (follows_scene_bounce_limit(document)) json_object_del(json_object_get(project, "pathTracing"), "bounceLimit");
    if (!isnan(document_metering(document)))
        project = json_with(project, "meteredExposure", json_float(document_metering(document)));
    project = with_objects(project, &writer);
    project = with_list(project, &writer, "materials", &material_list, document->materials, write_material);
    project = with_list(project, &writer, "materialVariants", &variant_list, document->variants, write_variant);
    project = with_list(project, &writer, "lights", &light_list, document->lights, write_light);
    project = with_list(project, &writer, "instances", &instance_list, document->instances, write_instance);
    project = with_list(project, &writer, "assignments", &instance_list, document->assignments, write_assignment);
    project = with_list(project, &writer, "cameras", NULL, document->cameras, write_camera);
    return with_preserved(project, json_object_get(document->preserved, "keys"));
}

static bool check_unchanged(const Document *document, const char *path, Error *error) {
    if (!file_exists(path)) return true;
    json_t *found = json_read_file(path, NULL, error);
    uint64_t content = found ? json_hash(found, error) : 0;
    json_decref(found);
    if (!content && error->id != ERROR_FORMAT) return false;
    return (content && content == document->file_content) ||
           FAIL(error, ERROR_CONFLICT,
                "%s has changed since it was opened or saved here, so nothing was saved. Take that version with "
                "load_project, replace it with \"overwrite\": true, or keep both with save_project_as.",
                path);
}

static bool check_size(const json_t *project, const char *path, Error *error) {
    return json_dumpb(project, NULL, 0, JSON_COMPACT) <= JSON_FILE_LIMIT ||
           FAIL(error, ERROR_LIMIT, "Cannot write %s: it would have over %d MiB, and could not be opened again.", path,
                JSON_FILE_LIMIT >> 20);
}

uint64_t project_save(const Document *document, const char *path, const Roots *roots, bool overwrite, Error *error) {
    bool is_own = strcmp(path, document_path(document)) == 0;
    bool may_replace = is_own || path_has_suffix(path, ".lookdevpt.json")
                           ? roots_check(roots, path, error)
                           : json_may_replace(path, roots, "scenePath", "project", error);
    char *folder = may_replace ? path_folder(path, error) : NULL;
    json_t *project = folder ? project_write(document, (PathStyle){.folder = folder}, error) : NULL;
    uint64_t content = project && check_size(project, path, error) ? json_hash(project, error) : 0;
    int lock = content ? folder_lock(folder) : -1; /* so that two saves at one moment cannot both pass the check */
    bool ok = content && (overwrite || !is_own || check_unchanged(document, path, error)) &&
              json_write_file(path, roots, project, error);
    folder_unlock(lock);
    json_decref(project);
    free(folder);
    return ok ? content : 0;
}
