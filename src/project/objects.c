#include "project/objects.h"

#include "scene/animation.h"

#include <stdio.h>
#include <string.h>

u32 draft_save_camera(Draft *draft, const char *name, Camera camera, Error *error) {
    Table **cameras = &draft->document.cameras;
    SavedCamera saved = {.serial = table_next_key(*cameras, 0), .camera = camera};
    snprintf(saved.name, sizeof saved.name, "%s", name);
    TABLE_EACH(SavedCamera, held, *cameras)
    if (strcmp(held->name, name) == 0) saved.serial = held->serial;
    if (table_count(*cameras) >= SAVED_CAMERA_LIMIT && !table_find(*cameras, saved.serial)) {
        error_set(error, ERROR_LIMIT, "A project holds at most %d saved cameras.", SAVED_CAMERA_LIMIT);
        return NONE;
    }
    return table_put(cameras, PLAIN_ENTRY(SavedCamera), &saved, error) ? saved.serial : NONE;
}

static const char *camera_name(const Document *document, u32 i) { return document_camera_at(document, i).name; }
static const char *instance_name(const Document *document, u32 i) {
    const char *name = document->asset->scene->instances.at[i].name;
    return !document_has_instance(document, i) ? NULL : name ? name : "";
}

static const SceneObject *object_at(const Document *document, u32 i) { return table_at(document->objects, i); }
static const char *object_name(const Document *document, u32 i) { return object_at(document, i)->name; }
static u32 object_id(const Document *document, u32 i) { return object_at(document, i)->id; }

static const char *light_name(const Document *document, u32 position) {
    SceneLight light;
    return document_light_at(document, position, &light) == NONE ? NULL : light.name;
}

static u32 light_index(const Document *document, u32 position) {
    return document_light_at(document, position, &(SceneLight){});
}

static const char *variant_name(const Document *document, u32 i) { return document->asset->scene->variants.at[i].name; }

static const char *material_name(const Document *document, u32 i) {
    return document->asset->material_uses[i].is_gap ? NULL : document->asset->scene->materials.at[i].name;
}

static const char *animation_name(const Document *document, u32 i) {
    return scene_animation_name(document->asset->scene, i);
}

Catalog animation_catalog(const Document *document) {
    return (Catalog){"animation", scene_animation_count(document->asset->scene), .name_at = animation_name};
}

Catalog material_catalog(const Document *document) {
    return (Catalog){"material", u32(document->asset->scene->materials.count), .name_at = material_name};
}

Catalog camera_catalog(const Document *document) {
    return (Catalog){"camera", document_camera_count(document), .name_at = camera_name};
}

Catalog instance_catalog(const Document *document) {
    return (Catalog){"instance", u32(document->asset->scene->instances.count), .name_at = instance_name};
}

Catalog object_catalog(const Document *document) {
    return (Catalog){"object", table_count(document->objects), object_name, object_id};
}

Catalog light_catalog(const Document *document) {
    return (Catalog){"light", document_light_count(document), light_name, light_index};
}

Catalog scene_variant_catalog(const Document *document) {
    return (Catalog){"scene variant", u32(document->asset->scene->variants.count), .name_at = variant_name};
}

u32 catalog_match(const Document *document, Catalog catalog, const char *name, u32 hint) {
    for (u32 i = 0; i <= catalog.count; i++) {
        u32 position = i ? i - 1 : hint;
        const char *held = position < catalog.count ? catalog.name_at(document, position) : NULL;
        if (held && json_text_matches(held, name)) return position;
    }
    return NONE;
}

bool catalog_check_name(const Document *document, Catalog catalog, const char *name, Error *error) {
    enum { LISTED_LIMIT = 20 };
    char indices[LISTED_LIMIT * 12 + 1] = "";
    u32 count = 0;
    for (u32 i = 0; i < catalog.count; i++) {
        const char *held = catalog.name_at(document, i);
        if (!held || !json_text_matches(held, name) || ++count > LISTED_LIMIT) continue;
        snprintf(indices + strlen(indices), sizeof indices - strlen(indices), "%s%u", count > 1 ? ", " : "",
                 catalog.index_at ? catalog.index_at(document, i) : i);
    }
    return count <= 1 ||
           FAIL(error, ERROR_ARGUMENT, "The name \"%s\" is ambiguous: %u %ss have it. Give the index of one: %s%s.",
                name, count, catalog.noun, indices, count > LISTED_LIMIT ? " and more" : "");
}

bool catalog_find(const Document *document, Catalog catalog, const json_t *id, u32 *position, Error *error) {
    char number[16], *end = NULL, names[400] = "";
    snprintf(number, sizeof number, "%.0f", json_number_value(id));
    const char *text = json_is_string(id) ? json_string_value(id) : number;
    unsigned long index = strtoul(text, &end, 10);
    *position = json_is_string(id) ? catalog_match(document, catalog, text, NONE) : NONE;
    if (*position != NONE) return catalog_check_name(document, catalog, text, error);
    if (*text && !*end && index < catalog.count && catalog.name_at(document, u32(index))) *position = u32(index);
    if (*position != NONE) return true;
    for (u32 i = 0; i < catalog.count && i < 12; i++) {
        const char *name = catalog.name_at(document, i);
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s %u \"%s\"", i ? "," : ":", i, name ? name : "");
    }
    return FAIL(error, ERROR_ARGUMENT, "There is no %s \"%s\". There are %u%s%s", catalog.noun, text, catalog.count,
                names, catalog.count > 12 ? " and more." : ".");
}
