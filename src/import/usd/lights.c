/* UsdLux. An intensity of 1 is a radiance of 1. */
#include "base/hash.h"
#include "import/environment.h"
#include "import/spectrum.h"
#include "import/usd/usd.h"

#include <stdio.h>

static constexpr f32 BRIGHTEST = 1e18f, DISTANT_INTENSITY = 50000, SUN_DEGREES = 0.53f, DEGREE = PI / 180;
static constexpr double NEUTRAL_KELVINS = 6500;

typedef struct {
    Usd *usd;
    const char *prim;
    const Context *context;
    vec3 radiance;
} Reading;

/* Before USD 21.02, inputs had no prefix. */
static UsdValue input(const Reading *reading, const char *name) {
    char prefixed[64];
    snprintf(prefixed, sizeof prefixed, "inputs:%s", name);
    UsdValue value = usd_ask(reading->usd, QUERY_VALUE, reading->prim, prefixed);
    return value.count ? value : usd_ask(reading->usd, QUERY_VALUE, reading->prim, name);
}

static f32 number(const Reading *reading, const char *name, f32 fallback) {
    return f32(value_number(input(reading, name), fallback));
}

static vec3 read_radiance(const Reading *reading, f32 default_intensity) {
    UsdValue color = input(reading, "color");
    vec3 radiance =
        color.count && color.width == 3 ? clamp(vec3_from_numbers(color.numbers), 0.0f, BRIGHTEST) : vec3(1);
    if (number(reading, "enableColorTemperature", 0) > 0) {
        double kelvins = number(reading, "colorTemperature", f32(NEUTRAL_KELVINS)), neutral = NEUTRAL_KELVINS;
        vec3 tint =
            max(spectrum_to_rgb(&kelvins, 1, SPECTRUM_LIGHT) / spectrum_to_rgb(&neutral, 1, SPECTRUM_LIGHT), vec3(0));
        radiance *= tint * ratio(1, luminance(tint));
    }
    f32 gain =
        number(reading, "intensity", default_intensity) * exp2(clamp(number(reading, "exposure", 0), -64.0f, 64.0f));
    return clamp(radiance * clamp(gain, 0.0f, BRIGHTEST), 0.0f, BRIGHTEST);
}

/* `area` is in the scene's units. */
static vec3 normalized(const Reading *reading, f32 area) {
    f32 gain = number(reading, "normalize", 0) > 0 ? ratio(square(reading->usd->shading.unit), area) : 1;
    return min(reading->radiance * min(gain, BRIGHTEST), vec3(BRIGHTEST));
}

static f32 axis_scale(const Reading *reading, int axis) {
    return length(transform_column(reading->context->frame.to_world, axis));
}

static SceneLight placed_light(const Reading *reading, LightType type, vec3 color) {
    Transform to_world = reading->context->frame.to_world;
    SceneLight light = light_of_color(type, reading->prim, min(color, vec3(BRIGHTEST)));
    vec3_store(light.position, transform_column(to_world, 3));
    vec3_store(light.direction, normalize_or(transform_column(to_world, 2), vec3(0, 0, 1)));
    vec3 normal = vec3_load(light.direction), across = transform_column(to_world, 0);
    light.roll = type == LIGHT_RECTANGLE || *value_text(input(reading, "shaping:ies:file"), "")
                     ? atan2(dot(across, light_width_axis(normal, PI / 2)), dot(across, light_width_axis(normal, 0)))
                     : 0;
    return light;
}

static SceneLight read_distant(const Reading *reading) {
    f32 half_angle = clamp(number(reading, "angle", SUN_DEGREES) * DEGREE / 2, 0.0f, PI / 2);
    bool is_irradiance = half_angle == 0 || number(reading, "normalize", 0) > 0;
    if (half_angle > DEGREE) usd_warn(reading->usd, reading->prim, "Its angle is ignored, so its shadows are sharp.");
    return placed_light(reading, LIGHT_DIRECTIONAL,
                        reading->radiance * (is_irradiance ? 1 : PI * square(sin(half_angle))));
}

static SceneLight read_rectangle(const Reading *reading) {
    f32 width = abs(number(reading, "width", 1)) * axis_scale(reading, 0),
        height = abs(number(reading, "height", 1)) * axis_scale(reading, 1);
    SceneLight light = placed_light(reading, LIGHT_RECTANGLE, normalized(reading, width * height));
    light.size[0] = width, light.size[1] = height;
    return light;
}

/* A sphere that has no size, a cone or a profile becomes a point of the same intensity. */
static SceneLight read_sphere(const Reading *reading) {
    f32 radius = abs(number(reading, "radius", 0.5f)) * axis_scale(reading, 0),
        cone = number(reading, "shaping:cone:angle", 180) * DEGREE;
    bool is_spot = cone < PI - DEGREE, is_normalized = number(reading, "normalize", 0) > 0;
    bool has_profile = *value_text(input(reading, "shaping:ies:file"), "");
    if (!is_spot && !has_profile && radius > 0 && usd_number(reading->usd, reading->prim, "treatAsPoint", 0) == 0) {
        SceneLight light = placed_light(reading, LIGHT_SPHERE, normalized(reading, 4 * PI * square(radius)));
        light.radius = radius;
        return light;
    }
    f32 disk = is_normalized ? square(reading->usd->shading.unit) / 4 : PI * square(radius);
    SceneLight light =
        placed_light(reading, is_spot ? LIGHT_SPOT : LIGHT_POINT, reading->radiance * min(disk, BRIGHTEST));
    light.outer_angle = is_spot ? max(cone, 0.0f) : 0;
    light.inner_angle = light.outer_angle * (1 - saturate(number(reading, "shaping:cone:softness", 0)));
    light.smooth_falloff = is_spot;
    return light;
}

/* A rectangle's texture, or the IES profile of a sphere that has become a point. */
static bool add_image(const Reading *reading, SceneLight *light, Error *error) {
    const char *name = light_takes_profile(light->type) ? "shaping:ies:file"
                       : light_is_flat(light->type)     ? "texture:file"
                                                        : NULL;
    const char *file = name ? value_text(input(reading, name), "") : "";
    light->has_image = *file;
    return !*file || usd_add_image(reading->usd, file, &light->image, error);
}

/* A later walk finds the lights of an earlier one. */
static bool add_light(const Reading *reading, SceneLight light, Error *error) {
    Usd *usd = reading->usd;
    const f32 values[] = {light.color[0], light.color[1], light.color[2], light.intensity,
                          light.radius,   light.size[0],  light.size[1],  light.outer_angle};
    uint64_t hash =
        frame_hash(hash_bytes(hash_text(0, reading->prim), values, sizeof values), &reading->context->frame);
    u32 index = usd_find(usd, 'l', hash);
    if (index != NONE) return ARRAY_PUSH(&usd->walk.lights, error, index);
    index = u32(usd->scene->lights.count);
    light.hidden = !usd->is_first_walk;
    return add_image(reading, &light, error) && scene_add_light(usd->scene, light, error) &&
           usd_attach(usd, ATTACHED_LIGHT, index, &reading->context->frame, error) &&
           usd_remember(usd, 'l', hash, index, error) && ARRAY_PUSH(&usd->walk.lights, error, index);
}

/* A disk faces -Z, and a cylinder lies along X. Both become meshes that emit. */
static bool add_emitter(const Reading *reading, bool is_disk, Error *error) {
    f32 radius = abs(number(reading, "radius", 0.5f)), span = is_disk ? radius : abs(number(reading, "length", 1));
    f32 area = (is_disk ? PI : 2 * PI) * span * axis_scale(reading, 0) * radius * axis_scale(reading, 1);
    Context context = *reading->context;
    context.frame =
        frame_moved(context.frame, transform_compose(vec3(0), vec4(0, 0, 0, 1), vec3(span, radius, radius)));
    SceneMaterial plain = material_default();
    plain.name = (char *)path_name(reading->prim);
    plain.specular = 0;
    vec3_store(plain.base_color, vec3(0));
    vec3_store(plain.emissive, normalized(reading, area));
    u32 material;
    return usd_plain_material(reading->usd, plain, &material, error) &&
           usd_add_emitter(reading->usd, reading->prim, is_disk ? "disk" : "tube", material, &context, error);
}

static bool add_dome(const Reading *reading, const char *type, Error *error) {
    Usd *usd = reading->usd;
    Frame frame = reading->context->frame;
    const char *pole = usd_text(usd, reading->prim, "poleAxis", "scene"),
               *file = value_text(input(reading, "texture:file"), "");
    const char *format = value_text(input(reading, "texture:format"), "automatic");
    if (strcmp(type, "DomeLight_1") == 0 && (*pole == 'Z' || (*pole == 's' && usd->z_up)))
        frame = frame_moved(frame, transform_from_columns(vec3(1, 0, 0), vec3(0, 0, -1), vec3(0, 1, 0), vec3(0)));
    if (strcmp(format, "automatic") != 0 && strcmp(format, "latlong") != 0)
        usd_warn(usd, reading->prim, "Its texture is read as latlong, not as %.40s.", format);
    Dome dome = {NONE, transform_identity(), reading->radiance};
    transform_invert(frame.to_world, &dome.to_light);
    TextureNode image = {.kind = NODE_IMAGE,
                         .value = vec3(1),
                         .fallback = vec3(1),
                         .binding = {.scale = {1, 1}, .wrap = {WRAP_REPEAT, WRAP_CLAMP}}};
    return (!*file || (usd_add_image(usd, file, &image.binding.image, error) &&
                       texture_add(&usd->shading.textures, image, &dome.texture, error))) &&
           ARRAY_PUSH(&usd->domes, error, dome);
}

static void report_ignored(const Reading *reading, const char *type) {
    bool takes_cone = strcmp(type, "SphereLight") == 0,
         takes_texture = strncmp(type, "DomeLight", 9) == 0 || strcmp(type, "RectLight") == 0;
    const struct {
        const char *name;
        bool matters;
    } inputs[] = {
        {"shaping:cone:angle", !takes_cone && number(reading, "shaping:cone:angle", 180) < 90},
        {"shaping:focus", number(reading, "shaping:focus", 0) > 0},
        {"shaping:ies:file", !takes_cone && *value_text(input(reading, "shaping:ies:file"), "")},
        {"shaping:ies:angleScale", number(reading, "shaping:ies:angleScale", 0) != 0},
        {"shaping:ies:normalize", number(reading, "shaping:ies:normalize", 0) != 0},
        {"texture:file", !takes_texture && *value_text(input(reading, "texture:file"), "")},
        {"diffuse", number(reading, "diffuse", 1) != 1},
        {"specular", number(reading, "specular", 1) != 1},
        {"shadow:enable", number(reading, "shadow:enable", 1) == 0},
        {"collection:lightLink", usd_number(reading->usd, reading->prim, "collection:lightLink:includeRoot", 1) == 0},
        {"light:filters", usd_ask(reading->usd, QUERY_TARGETS, reading->prim, "light:filters").count > 0}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i].matters) usd_warn(reading->usd, reading->prim, "Its %s is ignored.", inputs[i].name);
    UsdValue names = usd_ask(reading->usd, QUERY_ATTRIBUTES, reading->prim, NULL);
    for (size_t i = 0; i < names.count; i++)
        if (strncmp(names.texts[i], "inputs:", 7) == 0 &&
            usd_ask(reading->usd, QUERY_TIMES, reading->prim, names.texts[i]).count > 1)
            usd_warn(reading->usd, reading->prim, "Its %s stays as it starts.", names.texts[i]);
}

bool usd_add_light(Usd *usd, const char *prim, const char *type, const Context *context, Error *error) {
    static const char *const types[] = {"DistantLight",  "RectLight", "SphereLight", "DiskLight",
                                        "CylinderLight", "DomeLight", "DomeLight_1"};
    enum { DISTANT, RECTANGLE, SPHERE, DISK, CYLINDER };
    u32 kind = value_find((UsdValue){.texts = types, .count = COUNT_OF(types)}, type);
    if (kind == NONE) usd_warn(usd, prim, "This %.60s is left out.", type);
    if (kind == NONE) return true;
    Reading reading = {.usd = usd, .prim = prim, .context = context};
    reading.radiance = read_radiance(&reading, kind == DISTANT ? DISTANT_INTENSITY : 1);
    report_ignored(&reading, type);
    usd->scene->has_own_lighting |= usd->is_first_walk && max_component(reading.radiance) > 0;
    switch (kind) {
    case DISTANT: return add_light(&reading, read_distant(&reading), error);
    case RECTANGLE: return add_light(&reading, read_rectangle(&reading), error);
    case SPHERE: return add_light(&reading, read_sphere(&reading), error);
    case DISK:
    case CYLINDER: return add_emitter(&reading, kind == DISK, error);
    default: return !usd->is_first_walk || add_dome(&reading, type, error);
    }
}

/* OpenEXR's layout: the middle of the image lies toward USD's +Z, and a quarter from the left toward +X. */
static vec3 read_dome(const void *sampler, vec3 direction) {
    vec2 uv = vec2(0.5f - atan2(direction.x, -direction.z) / (2 * PI), acos(clamp(direction.y, -1.0f, 1.0f)) / PI);
    return max(sampler_read(sampler, uv), vec3(0));
}

bool usd_build_environment(Usd *usd, Error *error) {
    Image *environment = &usd->scene->environment;
    for (const Dome *dome = usd->domes.at; dome < usd->domes.at + usd->domes.count; dome++) {
        TextureSampler *sampler =
            dome->texture == NONE ? NULL : sampler_create(usd->scene, &usd->shading.textures, dome->texture, error);
        if (dome->texture != NONE && !sampler) return false;
        const SceneImage *image =
            sampler ? &usd->scene->images.at[usd->shading.textures.nodes.at[dome->texture].binding.image] : NULL;
        bool ok = environment_add(environment, (Sky){sampler, image ? image->image.height : 0, read_dome},
                                  dome->to_light, dome->radiance, error) &&
                  importer_spend(usd->importer, BUDGET_BAKED_TEXELS, 16 * image_pixel_count(environment), error);
        if (ok && image && image->image.height > environment->height)
            importer_warn(usd->importer, "%s: It is reduced to %ux%u pixels.", image->path, environment->width,
                          environment->height);
        sampler_free(sampler);
        if (!ok) return false;
    }
    return true;
}
