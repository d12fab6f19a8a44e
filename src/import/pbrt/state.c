/* The graphics state: transforms, attribute blocks, objects and media. */
#include "import/pbrt/pbrt.h"

#include <string.h>

bool namespace_use(Namespace *space, const char *name, Place place, u32 *index, Error *error) {
    *index = name ? names_find(&space->indices, name) : NONE;
    if (*index != NONE) return true;
    *index = u32(space->definitions.count);
    return ARRAY_PUSH(&space->definitions, error, (Definition){.first_use = place}) &&
           (!name || names_set(&space->indices, name, *index, error));
}

bool namespace_define(Namespace *space, const char *name, Place place, u32 *index, Error *error) {
    if (!namespace_use(space, name, place, index, error)) return false;
    if (space->definitions.at[*index].defined) return FAIL(error, ERROR_FORMAT, "\"%s\" is already defined.", name);
    space->definitions.at[*index].defined = true;
    return true;
}

bool pbrt_push_state(Pbrt *pbrt, Error *error) {
    if (pbrt->stack.count == NESTING_LIMIT)
        return FAIL(error, ERROR_LIMIT, "Attribute blocks are nested past the limit of %d.", NESTING_LIMIT);
    if (!ARRAY_PUSH(&pbrt->stack, error, pbrt->state)) return false;
    pbrt->state.opens_object = false;
    return true;
}

void pbrt_drop_defaults(Pbrt *pbrt, size_t count) {
    while (pbrt->defaults.count > count) {
        Parameter *parameter = &pbrt->defaults.at[--pbrt->defaults.count].parameter;
        if (!parameter->used)
            pbrt_warn(pbrt, parameter->place, "The parameter \"%s\" of Attribute is ignored.", parameter->name);
        parameter_free(parameter);
    }
}

bool pbrt_pop_state(Pbrt *pbrt, Error *error) {
    if (!pbrt->stack.count || pbrt->state.opens_object)
        return FAIL(error, ERROR_FORMAT, "There is no open attribute block for this to end.");
    pbrt->state = pbrt->stack.at[--pbrt->stack.count];
    pbrt_drop_defaults(pbrt, pbrt->state.default_count);
    return true;
}

bool pbrt_attribute_begin(Pbrt *pbrt, Statement *, Error *error) { return pbrt_push_state(pbrt, error); }

bool pbrt_attribute_end(Pbrt *pbrt, Statement *, Error *error) { return pbrt_pop_state(pbrt, error); }

bool pbrt_reverse_orientation(Pbrt *pbrt, Statement *, Error *) {
    pbrt->state.reversed = !pbrt->state.reversed;
    return true;
}

static bool set_transform(Pbrt *pbrt, Transform transform, Error *error) {
    if (!pbrt->state.transform_frozen) pbrt->state.transform = transform;
    return transform_is_finite(transform) || FAIL(error, ERROR_FORMAT, "The transform is no longer finite.");
}

static bool append_transform(Pbrt *pbrt, Transform transform, Error *error) {
    return set_transform(pbrt, transform_multiply(pbrt->state.transform, transform), error);
}

bool pbrt_identity(Pbrt *pbrt, Statement *, Error *error) { return set_transform(pbrt, transform_identity(), error); }

bool pbrt_translate(Pbrt *pbrt, Statement *statement, Error *error) {
    return append_transform(pbrt, transform_compose(vec3_load(statement->numbers), vec4(0), vec3(1)), error);
}

bool pbrt_scale(Pbrt *pbrt, Statement *statement, Error *error) {
    return append_transform(pbrt, transform_compose(vec3(0), vec4(0), vec3_load(statement->numbers)), error);
}

bool pbrt_rotate(Pbrt *pbrt, Statement *statement, Error *error) {
    f32 half = statement->numbers[0] * (PI / 360);
    vec4 rotation = vec4(normalize_or(vec3_load(statement->numbers + 1), vec3(0)) * sin(half), cos(half));
    return append_transform(pbrt, transform_compose(vec3(0), rotation, vec3(1)), error);
}

bool pbrt_look_at(Pbrt *pbrt, Statement *statement, Error *error) {
    vec3 eye = vec3_load(statement->numbers), forward = normalize_or(vec3_load(statement->numbers + 3) - eye, vec3(0));
    vec3 right = normalize_or(cross(vec3_load(statement->numbers + 6), forward), vec3(0));
    Transform to_camera;
    if (!transform_invert(transform_from_columns(right, cross(forward, right), forward, eye), &to_camera))
        return FAIL(error, ERROR_FORMAT, "LookAt has no direction, or its up vector lies along it.");
    return append_transform(pbrt, to_camera, error);
}

static Transform read_matrix(Pbrt *pbrt, const Statement *statement) {
    const f32 *m = statement->numbers;
    if (abs(m[3]) + abs(m[7]) + abs(m[11]) + abs(m[15] - 1) > 1e-4f)
        pbrt_warn(pbrt, statement->place, "The projective part of a transform is ignored.");
    return transform_from_columns(vec3_load(m), vec3_load(m + 4), vec3_load(m + 8), vec3_load(m + 12));
}

bool pbrt_transform(Pbrt *pbrt, Statement *statement, Error *error) {
    return set_transform(pbrt, read_matrix(pbrt, statement), error);
}

bool pbrt_concat_transform(Pbrt *pbrt, Statement *statement, Error *error) {
    return append_transform(pbrt, read_matrix(pbrt, statement), error);
}

bool pbrt_name_system(Pbrt *pbrt, const char *name, Transform transform, Error *error) {
    return names_set(&pbrt->system_names, name, u32(pbrt->systems.count), error) &&
           ARRAY_PUSH(&pbrt->systems, error, transform);
}

bool pbrt_coordinate_system(Pbrt *pbrt, Statement *statement, Error *error) {
    return pbrt_name_system(pbrt, statement->names[0], pbrt->state.transform, error);
}

bool pbrt_use_coordinate_system(Pbrt *pbrt, Statement *statement, Error *error) {
    u32 system = names_find(&pbrt->system_names, statement->names[0]);
    if (system != NONE) return set_transform(pbrt, pbrt->systems.at[system], error);
    pbrt_warn(pbrt, statement->place, "There is no coordinate system \"%s\".", statement->names[0]);
    return true;
}

bool pbrt_active_transform(Pbrt *pbrt, Statement *statement, Error *) {
    pbrt->state.transform_frozen = strcmp(statement->names[0], "EndTime") == 0;
    if (*statement->names[0])
        pbrt_warn(pbrt, statement->place, "Motion blur is ignored: things stay where they are at the start time.");
    return true;
}

bool pbrt_world_begin(Pbrt *pbrt, Statement *, Error *error) {
    pbrt->in_world = true;
    pbrt->state.transform_frozen = false;
    pbrt->state.transform = transform_identity();
    return pbrt_name_system(pbrt, "world", transform_identity(), error);
}

static bool list_object(Pbrt *pbrt, const char *name, u32 object, Error *error) {
    if (object < pbrt->objects.count) return true;
    const char *kept = pbrt_keep(pbrt, name, error);
    return kept && ARRAY_PUSH(&pbrt->objects, error, (Object){.name = kept});
}

bool pbrt_object_begin(Pbrt *pbrt, Statement *statement, Error *error) {
    if (pbrt->open_object != NONE) return FAIL(error, ERROR_FORMAT, "An object cannot be defined within another.");
    if (!namespace_define(&pbrt->object_names, statement->names[0], statement->place, &pbrt->open_object, error) ||
        !list_object(pbrt, statement->names[0], pbrt->open_object, error) || !pbrt_push_state(pbrt, error))
        return false;
    pbrt->objects.at[pbrt->open_object].first_shape = u32(pbrt->shapes.count);
    pbrt->state.opens_object = true;
    return true;
}

bool pbrt_object_end(Pbrt *pbrt, Statement *, Error *error) {
    if (!pbrt->state.opens_object) return FAIL(error, ERROR_FORMAT, "The last block to begin was not an object.");
    Object *object = &pbrt->objects.at[pbrt->open_object];
    object->shape_count = u32(pbrt->shapes.count) - object->first_shape;
    pbrt->open_object = NONE;
    pbrt->state.opens_object = false;
    return pbrt_pop_state(pbrt, error);
}

bool pbrt_object_instance(Pbrt *pbrt, Statement *statement, Error *error) {
    ObjectUse use = {.transform = pbrt->state.transform};
    if (pbrt->open_object != NONE) return FAIL(error, ERROR_FORMAT, "An object cannot hold an instance.");
    return namespace_use(&pbrt->object_names, statement->names[0], statement->place, &use.object, error) &&
           list_object(pbrt, statement->names[0], use.object, error) && ARRAY_PUSH(&pbrt->object_uses, error, use);
}

static bool use_medium(Pbrt *pbrt, const char *name, Place place, u32 *medium, Error *error) {
    *medium = NONE;
    return !*name || (namespace_use(&pbrt->media, name, place, medium, error) &&
                      (*medium < pbrt->scene->media.count || ARRAY_PUSH(&pbrt->scene->media, error, (SceneMedium){})));
}

bool pbrt_medium_interface(Pbrt *pbrt, Statement *statement, Error *error) {
    const char *inside = statement->names[0], *outside = statement->names[1] ? statement->names[1] : inside;
    return use_medium(pbrt, inside, statement->place, &pbrt->state.surface.inside, error) &&
           use_medium(pbrt, outside, statement->place, &pbrt->state.surface.outside, error);
}

bool pbrt_make_named_medium(Pbrt *pbrt, Statement *statement, Error *error) {
    const char *name = statement->names[0], *type = get_string(statement, "type", "");
    u32 index;
    if (!*name || !*type) return FAIL(error, ERROR_FORMAT, "A medium needs a name and a \"string type\".");
    if (!use_medium(pbrt, name, statement->place, &index, error) ||
        !namespace_define(&pbrt->media, name, statement->place, &index, error))
        return false;
    if (strcmp(type, "homogeneous") != 0) {
        pbrt_warn(pbrt, statement->place, "A medium of type \"%s\" is left out; only homogeneous ones are read.", type);
        return pbrt_ignore(pbrt, statement, error);
    }
    SceneMedium *medium = &pbrt->scene->media.at[index];
    f32 scale = get_number(statement, "scale", 1);
    vec3 absorption = get_spectrum(pbrt, statement, "sigma_a", SPECTRUM_ALBEDO, vec3(1));
    vec3 scattering = get_spectrum(pbrt, statement, "sigma_s", SPECTRUM_ALBEDO, vec3(1));
    vec3_store(medium->absorption, clamp(absorption * scale, 0.0f, 1e18f));
    vec3_store(medium->scattering, clamp(scattering * scale, 0.0f, 1e18f));
    medium->asymmetry = clamp(get_number(statement, "g", 0), -0.999f, 0.999f);
    return true;
}
