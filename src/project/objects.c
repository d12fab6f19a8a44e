#include "project/objects.h"

#include "scene/animation.h"

#include <stdio.h>
#include <string.h>

static const Choice light_type_choices[] = {
    [LIGHT_POINT] = {"point", "Point", {}},
    [LIGHT_SPOT] = {"spot", "Spot", {}},
    [LIGHT_DIRECTIONAL] = {"directional", "Directional", {}},
    [LIGHT_RECTANGLE] = {"rectangle", "Rectangle", {}},
    [LIGHT_SPHERE] = {"sphere", "Sphere", {}},
    {},
};

#define LIGHT(...) MEMBER(SceneLight, __VA_ARGS__)
const Field light_fields[] = {
    LIGHT(type, "type", CHOICE(LightType, light_type_choices, LIGHT_POINT), "The shape of the light."),
    LIGHT(color, "color", COLOR(3, 1e9, 1, 1, 1), "Linear red, green and blue."),
    LIGHT(intensity, "intensity", NUMBER(1, 0, UNBOUNDED),
          "Point and spot: candela. Directional: irradiance. Rectangle and sphere: radiance."),
    LIGHT(position, "position", VECTOR(3, -UNBOUNDED, UNBOUNDED), "In scene units."),
    LIGHT(direction, "direction", VECTOR(3, -UNBOUNDED, UNBOUNDED, 0, -1, 0), "The way that the light travels."),
    LIGHT(range, "range", NUMBER(0, 0, UNBOUNDED), "Point and spot: where the light has faded out; 0 is never."),
    LIGHT(inner_angle, "innerAngle", NUMBER(0, 0, 3.1416), "Spot: radians from the axis at which it starts to fade."),
    LIGHT(outer_angle, "outerAngle", NUMBER(0.785f, 0, 3.1416), "Spot: radians from the axis at which it ends."),
    LIGHT(smooth_falloff, "smoothFalloff", BOOLEAN(false), "Spot: fades as in pbrt, not as in glTF."),
    LIGHT(radius, "radius", NUMBER(0.1f, 0, UNBOUNDED), "Sphere: in scene units."),
    LIGHT(size, "size", VECTOR(2, 0, UNBOUNDED, 1, 1), "Rectangle: width and height."),
    LIGHT(roll, "roll", NUMBER(0, -6.2832, 6.2832), "Rectangle: radians about its direction."),
    {},
};

#define INSTANCE(...) MEMBER(InstanceEdit, __VA_ARGS__)
const Field instance_fields[] = {
    INSTANCE(translation, "translation", VECTOR(3, -UNBOUNDED, UNBOUNDED), "From where the scene has it."),
    INSTANCE(rotation, "rotation", VECTOR(3, -1e6, 1e6), "Radians about X, then Y, then Z, through its own origin."),
    INSTANCE(scale, "scale", VECTOR(3, -1e6, 1e6, 1, 1, 1), "Along X, Y and Z, before the rotation."),
    INSTANCE(visible, "visible", BOOLEAN(true), "False takes it out of the scene."),
    {},
};

LightEdit document_light_edit(const Document *document, u32 index) {
    const LightEdit *held = table_find(document->lights, index);
    LightEdit edit = held ? *held : (LightEdit){.index = index, .light = document->asset->scene->lights.at[index]};
    edit.light.name = NULL;
    return edit;
}

LightEdit document_new_light(const Document *document, u32 lowest, const char *name) {
    LightEdit edit = {.index =
                          table_next_key(document->lights, max(lowest, u32(document->asset->scene->lights.count)))};
    snprintf(edit.name, sizeof edit.name, *name ? "%s" : "%sLight %u", name, edit.index);
    fields_set_initial(light_fields, &edit.light);
    return edit;
}

bool draft_set_light(Draft *draft, LightEdit edit, const json_t *object, Error *error) {
    SceneLight *light = &edit.light;
    fields_read(light_fields, object, light);
    if (json_object_get(object, "direction") && light->type != LIGHT_POINT && light->type != LIGHT_SPHERE &&
        length(vec3_load(light->direction)) < 1e-12f)
        return FAIL(error, ERROR_ARGUMENT, "The direction of a light must not be zero.");
    if (!json_object_get(object, "innerAngle")) light->inner_angle = min(light->inner_angle, light->outer_angle);
    if (!json_object_get(object, "outerAngle")) light->outer_angle = max(light->inner_angle, light->outer_angle);
    if (light->inner_angle > light->outer_angle)
        return FAIL(error, ERROR_ARGUMENT, "innerAngle (%g) must not exceed outerAngle (%g).",
                    (double)light->inner_angle, (double)light->outer_angle);
    if (table_count(draft->document.lights) >= ADDED_LIGHT_LIMIT || edit.index > INT32_MAX)
        return FAIL(error, ERROR_LIMIT, "A project holds at most %d added or changed lights.", ADDED_LIGHT_LIMIT);
    return table_put(&draft->document.lights, PLAIN_ENTRY(LightEdit), &edit, error);
}

bool draft_set_instance(Draft *draft, u32 index, const json_t *object, Error *error) {
    InstanceEdit edit = document_instance_edit(&draft->document, index);
    fields_read(instance_fields, object, &edit);
    return table_put(&draft->document.instances, PLAIN_ENTRY(InstanceEdit), &edit, error);
}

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
    return document->asset->scene->instances.at[i].name;
}

static const char *light_name(const Document *document, u32 position) {
    SceneLight light;
    return document_light_at(document, position, &light) == NONE ? NULL : light.name;
}

static u32 light_index(const Document *document, u32 position) {
    return document_light_at(document, position, &(SceneLight){});
}

static const char *variant_name(const Document *document, u32 i) { return document->asset->scene->variants.at[i].name; }

static const char *material_name(const Document *document, u32 i) {
    return document->asset->scene->materials.at[i].name;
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
    if (*text && !*end && index < catalog.count) *position = u32(index);
    if (*position != NONE) return true;
    for (u32 i = 0; i < catalog.count && i < 12; i++) {
        const char *name = catalog.name_at(document, i);
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s %u \"%s\"", i ? "," : ":", i, name ? name : "");
    }
    return FAIL(error, ERROR_ARGUMENT, "There is no %s \"%s\". There are %u%s%s", catalog.noun, text, catalog.count,
                names, catalog.count > 12 ? " and more." : ".");
}
