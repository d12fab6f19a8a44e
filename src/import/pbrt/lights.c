#include "import/environment.h"
#include "import/pbrt/pbrt.h"

#include <string.h>

static vec3 get_emission(Pbrt *pbrt, Statement *statement, const char *name) {
    vec3 color = get_spectrum(pbrt, statement, name, SPECTRUM_LIGHT, vec3(1));
    return clamp(color * min(get_number(statement, "scale", 1) * pbrt->shutter_time * pbrt->sensitivity, 1e18f), 0.0f,
                 1e18f);
}

/* A parameter such as "power" scales the light, which then gives that much if `unit` is what it gave at a value of 1.
 */
static f32 get_gain(Statement *statement, const char *name, f32 unit) {
    f32 wanted = get_number(statement, name, -1);
    return wanted > 0 ? min(ratio(wanted, unit), 1e18f) : 1;
}

static bool add_punctual(Pbrt *pbrt, Statement *statement, LightType type, Error *error) {
    char *name = text_format(error, "%s %zu", statement->names[0], pbrt->scene->lights.count);
    SceneLight light = light_of_color(type, name, get_emission(pbrt, statement, type == LIGHT_DIRECTIONAL ? "L" : "I"));
    vec3 from = get_vector(statement, "from", vec3(0)), to = get_vector(statement, "to", vec3(0, 0, 1));
    vec3_store(light.position, clamp(transform_point(pbrt->state.transform, from), -FAR, FAR));
    vec3_store(light.direction, normalize_or(transform_vector(pbrt->state.transform, to - from), vec3(0, 0, 1)));
    f32 solid_angle = 4 * PI;
    if (type == LIGHT_SPOT) {
        light.smooth_falloff = true;
        light.outer_angle = clamp(get_number(statement, "coneangle", 30), 0.0f, 180.0f) * (PI / 180);
        light.inner_angle =
            clamp(light.outer_angle - get_number(statement, "conedeltaangle", 5) * (PI / 180), 0.0f, light.outer_angle);
        solid_angle = PI * (2 - cos(light.inner_angle) - cos(light.outer_angle));
    }
    light.intensity *=
        type == LIGHT_DIRECTIONAL ? get_gain(statement, "illuminance", 1) : get_gain(statement, "power", solid_angle);
    bool ok = name && scene_add_light(pbrt->scene, light, error);
    free(name);
    return ok;
}

/* One that is missing or damaged stays empty, with a warning, as a texture does. */
static bool read_sky(Pbrt *pbrt, const Statement *statement, const char *reference, Image *sky, Error *error) {
    SceneImage stored = {.path = pbrt_locate(pbrt, reference, error)};
    bool ok = stored.path && importer_note_file(pbrt->importer, stored.path, error) &&
              image_read_noting(stored.path, pbrt->importer->options.roots, &stored.image, &stored.notes, error) &&
              image_to_float(&stored.image, true, sky, error);
    scene_image_warn(&stored, true, &pbrt->scene->warnings);
    scene_image_free(&stored);
    if (ok && sky->width != sky->height)
        return FAIL(error, ERROR_FORMAT, "%s is not square, so it is not the equal-area map that pbrt-v4 needs.",
                    reference);
    if (ok || error->id == ERROR_OUT_OF_MEMORY || error->id == ERROR_LIMIT) return ok;
    pbrt_warn(pbrt, statement->place, "An infinite light is left out. %s", error->message);
    return true;
}

static bool add_infinite(Pbrt *pbrt, Statement *statement, Error *error) {
    const char *reference = get_string(statement, "filename", "");
    vec3 scale = get_emission(pbrt, statement, "L");
    Transform to_light;
    if (!transform_invert(pbrt->state.transform, &to_light))
        return FAIL(error, ERROR_FORMAT, "The light's transform is singular.");
    Image sky = {}, *environment = &pbrt->scene->environment;
    bool ok = !*reference || read_sky(pbrt, statement, reference, &sky, error);
    if (ok && (!*reference || sky.pixels)) {
        scale *= get_gain(statement, "illuminance", sky.pixels ? environment_illuminance(&sky) : PI);
        ok = environment_add(environment, (Sky){sky.pixels ? &sky : NULL, sky.height, equal_area_read}, to_light, scale,
                             error) &&
             importer_spend(pbrt->importer, BUDGET_BAKED_TEXELS, 16 * (size_t)environment->width * environment->height,
                            error);
        if (ok && sky.height > environment->height)
            pbrt_warn(pbrt, statement->place, "%s is reduced to %ux%u.", reference, environment->width,
                      environment->height);
    }
    image_free(&sky);
    return ok;
}

bool pbrt_light_source(Pbrt *pbrt, Statement *statement, Error *error) {
    const char *type = statement->names[0];
    if (strcmp(type, "infinite") == 0) return add_infinite(pbrt, statement, error);
    if (strcmp(type, "distant") == 0) return add_punctual(pbrt, statement, LIGHT_DIRECTIONAL, error);
    if (strcmp(type, "point") == 0) return add_punctual(pbrt, statement, LIGHT_POINT, error);
    if (strcmp(type, "spot") == 0) return add_punctual(pbrt, statement, LIGHT_SPOT, error);
    if (strcmp(type, "goniometric") != 0 && strcmp(type, "projection") != 0)
        return FAIL(error, ERROR_FORMAT, "\"%s\" is not a light of pbrt-v4.", type);
    LightType stand_in = type[0] == 'g' ? LIGHT_POINT : LIGHT_SPOT;
    pbrt_warn(pbrt, statement->place, "The light \"%s\" is replaced by a %s light.", type,
              type[0] == 'g' ? "point" : "spot");
    return add_punctual(pbrt, statement, stand_in, error);
}

bool pbrt_area_light_source(Pbrt *pbrt, Statement *statement, Error *error) {
    if (strcmp(statement->names[0], "diffuse") != 0 && strcmp(statement->names[0], "area") != 0)
        return FAIL(error, ERROR_FORMAT, "\"%s\" is not an area light of pbrt-v4.", statement->names[0]);
    Surface *surface = &pbrt->state.surface;
    surface->emits = true;
    surface->radiance = get_emission(pbrt, statement, "L");
    surface->two_sided = get_bool(statement, "twosided", false);
    surface->emission_image = get_image_texture(pbrt, statement, "filename", false);
    pbrt->state.power = max(get_number(statement, "power", 0), 0.0f);
    return true;
}
