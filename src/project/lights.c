/* Editing lights. */
#include "project/arrange.h"
#include "project/color.h"
#include "project/materials.h"
#include "project/studio.h"

#include <stdio.h>

static const Choice light_type_choices[] = {
    [LIGHT_POINT] = {"point", "Point", {}},
    [LIGHT_SPOT] = {"spot", "Spot", {}},
    [LIGHT_DIRECTIONAL] = {"directional", "Directional", {}},
    [LIGHT_RECTANGLE] = {"rectangle", "Rectangle", {}},
    [LIGHT_SPHERE] = {"sphere", "Sphere", {}},
    [LIGHT_DISC] = {"disc", "Disc", {"disk"}},
    {},
};

#define LIGHT(...) MEMBER(SceneLight, __VA_ARGS__)
const Field light_fields[] = {
    LIGHT(type, "type", CHOICE(LightType, light_type_choices, LIGHT_POINT), "The shape of the light."),
    LIGHT(color, "color", COLOR(3, 1e9, 1, 1, 1), "Linear red, green and blue."),
    LIGHT(intensity, "intensity", NUMBER(1, 0, UNBOUNDED),
          "Point and spot: candela. Directional: irradiance. The others: radiance."),
    LIGHT(position, "position", VECTOR(3, -UNBOUNDED, UNBOUNDED), "In scene units."),
    LIGHT(direction, "direction", VECTOR(3, -UNBOUNDED, UNBOUNDED, 0, -1, 0), "The way that the light travels."),
    LIGHT(range, "range", NUMBER(0, 0, UNBOUNDED), "Point and spot: where the light has faded out; 0 is never."),
    LIGHT(inner_angle, "innerAngle", NUMBER(0, 0, 3.1416), "Spot: radians from the axis at which it starts to fade."),
    LIGHT(outer_angle, "outerAngle", NUMBER(0.785f, 0, 3.1416), "Spot: radians from the axis at which it ends."),
    LIGHT(smooth_falloff, "smoothFalloff", BOOLEAN(false), "Spot: fades as in pbrt, not as in glTF."),
    LIGHT(radius, "radius", NUMBER(0.1f, 0, UNBOUNDED), "Sphere and disc: in scene units."),
    LIGHT(size, "size", VECTOR(2, 0, UNBOUNDED, 1, 1), "Rectangle: width and height."),
    LIGHT(roll, "roll", NUMBER(0, -6.2832, 6.2832), "Radians about its direction."),
    {},
};

const Field light_texture_fields[] = {
    LIGHT(color_space, "colorSpace", SYMBOL(NAME_LIMIT),
          "The OpenColorIO colour space of its texture; empty leaves it to the file."),
    {},
};

#define OPTION(...) MEMBER(LightOptions, __VA_ARGS__)
const Field light_option_fields[] = {
    OPTION(enabled, "enabled", BOOLEAN(true), "Switches it on."),
    OPTION(visible_to_camera, "visibleToCamera", BOOLEAN(false), "The camera sees its shape. Reflections always do."),
    OPTION(targeted, "targeted", BOOLEAN(false), "It keeps facing its target."),
    OPTION(target, "target", VECTOR(3, -UNBOUNDED, UNBOUNDED), "The point that it faces, in place of a direction."),
    OPTION(temperature, "temperature", NUMBER_OR_ZERO(0, 1000, 40000), "Kelvins; 6500 is white and 0 is none."),
    {},
};

const Field light_params[] = {
    INCLUDE_FIELDS(light_fields),
    INCLUDE_FIELDS(light_option_fields),
    PARAM("group", "Its light group, for compositing: letters, digits and _.", .type = FIELD_TEXT,
          .high = LIGHT_GROUP_NAME_LIMIT),
    PARAM_TEXT(
        "profile",
        "Point and spot: an IES file, or empty. Its candelas multiply the intensity, which it sets to 1 by default."),
    PARAM_TEXT("texture", "Rectangle and disc: an image that multiplies the colour; empty for none."),
    INCLUDE_FIELDS(light_texture_fields),
    PARAM_ID("parent", "The object that it moves with; empty for none."),
    {},
};

static bool is_imported(const Document *document, u32 index) { return index < document->asset->scene->lights.count; }

LightEdit document_initial_light(const Document *document, u32 index) {
    LightEdit edit = {.index = index, .parent = NONE};
    fields_set_initial(light_fields, &edit.light);
    fields_set_initial(light_option_fields, &edit.options);
    if (!is_imported(document, index)) return edit;
    edit.light = document->asset->scene->lights.at[index];
    edit.light.name = NULL;
    edit.options.visible_to_camera = true;
    edit.options.enabled = document->studio == STUDIO_NONE;
    edit.parent = document_object(document, MAIN_ID) ? MAIN_ID : NONE;
    return edit;
}

LightEdit document_light_edit(const Document *document, u32 index) {
    const LightEdit *held = table_find(document->lights, index);
    return held ? *held : document_initial_light(document, index);
}

Transform document_light_frame(const Document *document, u32 index) {
    return document_object_pose(document, document_light_edit(document, index).parent).to_world;
}

static bool read_aim(LightEdit *edit, const json_t *object, Error *error) {
    SceneLight *light = &edit->light;
    LightOptions *options = &edit->options;
    bool has_direction = json_object_get(object, "direction");
    if (!json_object_get(object, "targeted"))
        options->targeted = json_object_get(object, "target") || (options->targeted && !has_direction);
    if (options->targeted)
        vec3_store(light->direction,
                   normalize_or(vec3_load(options->target) - vec3_load(light->position), vec3(0, -1, 0)));
    return !has_direction || light->type == LIGHT_POINT || light->type == LIGHT_SPHERE ||
           length(vec3_load(light->direction)) >= 1e-12f ||
           FAIL(error, ERROR_ARGUMENT, "The direction of a light must not be zero.");
}

static bool read_cone(SceneLight *light, const json_t *object, Error *error) {
    if (!json_object_get(object, "innerAngle")) light->inner_angle = min(light->inner_angle, light->outer_angle);
    if (!json_object_get(object, "outerAngle")) light->outer_angle = max(light->inner_angle, light->outer_angle);
    return light->inner_angle <= light->outer_angle ||
           FAIL(error, ERROR_ARGUMENT, "innerAngle (%g) must not exceed outerAngle (%g).", (double)light->inner_angle,
                (double)light->outer_angle);
}

/* The name becomes part of an EXR layer's. */
static bool read_group(LightEdit *edit, const json_t *object, Error *error) {
    const char *group = json_text_or(object, "group", NULL);
    if (!group) return true;
    snprintf(edit->group, sizeof edit->group, "%s", group);
    return !group[strspn(group, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")] ||
           FAIL(error, ERROR_ARGUMENT, "group must be letters, digits and _, not \"%s\".", group);
}

/* The key of the image that a light of this type can have, or NULL. */
static const char *image_key(LightType type) {
    return light_takes_profile(type) ? "profile" : light_is_flat(type) ? "texture" : NULL;
}

/* A light that changes to a type with another kind of image loses its own. */
static bool read_image(Draft *draft, SceneLight *light, LightType old_type, const json_t *object, Error *error) {
    const char *key = image_key(light->type), *path = key ? json_text_or(object, key, NULL) : NULL;
    bool is_profile = light_takes_profile(light->type);
    if ((*json_text_or(object, "profile", "") && !is_profile) ||
        (*json_text_or(object, "texture", "") && !light_is_flat(light->type)))
        return FAIL(error, ERROR_ARGUMENT,
                    "Only a point or spot light takes a profile, and only a rectangle or disc a texture.");
    if (path || key != image_key(old_type)) light->has_image = false, light->image = light->color_space = 0;
    if (!path || !*path) return true;
    if (is_profile != path_has_suffix(path, ".ies"))
        return FAIL(error, ERROR_ARGUMENT,
                    is_profile ? "The profile %s is no .ies file." : "The texture %s is a profile.", path);
    light->image = draft_add_texture(draft, path, error);
    light->has_image = light->image != NONE;
    return light->has_image || FAIL_WITHIN(error, "%s", key);
}

static bool read_color_space(Draft *draft, LightEdit *edit, const json_t *object, Error *error) {
    SceneLight *light = &edit->light;
    u32 before = light->color_space;
    fields_read(light_texture_fields, object, light);
    if (light->color_space && !(light->has_image && light_is_flat(light->type)))
        return FAIL(error, ERROR_ARGUMENT, "Only a light with a texture takes a colorSpace.");
    return light->color_space == before || draft_check_light_space(draft, edit, error);
}

json_t *with_light_image(json_t *object, const Document *document, const LightEdit *edit, bool whole, PathStyle style,
                         Error *error) {
    const SceneLight *light = &edit->light, initial = document_initial_light(document, edit->index).light;
    bool is_initial = light->has_image == initial.has_image && light->image == initial.image;
    object = json_merged(object, fields_write(light_texture_fields, light, &initial));
    if (!image_key(light->type) || (is_initial && !(whole && light->has_image))) return object;
    return json_with(object, image_key(light->type),
                     path_write(light->has_image ? document_image(document, light->image)->path : "", style, error));
}

bool draft_set_light(Draft *draft, LightEdit edit, const json_t *object, Error *error) {
    Document *document = &draft->document;
    const json_t *parent = json_object_get(object, "parent");
    LightType old_type = edit.light.type;
    fields_read(light_fields, object, &edit.light);
    fields_read(light_option_fields, object, &edit.options);
    if (!read_image(draft, &edit.light, old_type, object, error) || !read_color_space(draft, &edit, object, error) ||
        !read_aim(&edit, object, error) || !read_cone(&edit.light, object, error) ||
        !read_group(&edit, object, error) || (parent && !document_find_parent(document, parent, &edit.parent, error)))
        return false;
    if (table_count(document->lights) >= ADDED_LIGHT_LIMIT || edit.index > INT32_MAX)
        return FAIL(error, ERROR_LIMIT, "A project holds at most %d added or changed lights.", ADDED_LIGHT_LIMIT);
    return table_put(&document->lights, PLAIN_ENTRY(LightEdit), &edit, error);
}

u32 document_next_light(const Document *document, u32 lowest) {
    return table_next_key(document->lights, max(lowest, u32(document->asset->scene->lights.count)));
}

bool draft_add_light(Draft *draft, LightEdit edit, const char *name, Error *error) {
    edit.index = document_next_light(&draft->document, 0);
    edit.light.name = NULL;
    snprintf(edit.name, sizeof edit.name, "Light %u", edit.index);
    if (name && *name) name_copy(edit.name, name, strlen(name));
    return draft_set_light(draft, edit, NULL, error);
}

bool draft_remove_light(Draft *draft, u32 index, Error *error) {
    Document *document = &draft->document;
    if (!is_imported(document, index)) return draft_remove_entry(draft, &document->lights, "lights", index, error);
    LightEdit edit = document_light_edit(document, index);
    edit.removed = true;
    edit.parent = NONE;
    return draft_set_light(draft, edit, NULL, error);
}

json_t *light_write(const Document *document, const LightEdit *edit, bool whole) {
    LightEdit initial = document_initial_light(document, edit->index);
    whole |= !is_imported(document, edit->index);
    json_t *object = json_merged(fields_write(light_fields, &edit->light, whole ? NULL : &initial.light),
                                 fields_write(light_option_fields, &edit->options, whole ? NULL : &initial.options));
    if (json_object_get(object, "target")) object = json_with(object, "targeted", json_boolean(edit->options.targeted));
    if (*edit->group) object = json_with(object, "group", json_string(edit->group));
    if (edit->parent == initial.parent && (!whole || edit->parent == NONE)) return object;
    return json_with(object, "parent", edit->parent == NONE ? json_string("") : json_integer(edit->parent));
}
