#include "render/upload/emitters.h"

#include "base/hash.h"
#include "kernel/sampling/warp.h"

static f32 thumbnail_value(const Image *thumbnail, vec2 uv) {
    vec2 place = clamp(fract(uv), 0.0f, ALMOST_ONE) * vec2((f32)thumbnail->width, (f32)thumbnail->height);
    size_t index =
        min((u32)place.y, thumbnail->height - 1) * thumbnail->width + min((u32)place.x, thumbnail->width - 1);
    return thumbnail_brightness(thumbnail, index);
}

/* Roughly how bright a triangle's part of its texture is. */
static f32 texture_brightness(const Geometry *geometry, uvec4 corners, const Binding *binding, const Image *thumbnail) {
    static const vec2 points[] = {{0.333f, 0.333f}, {0.1f, 0.1f},  {0.8f, 0.1f},  {0.1f, 0.8f},
                                  {0.45f, 0.1f},    {0.1f, 0.45f}, {0.45f, 0.45f}};
    if (has_flag(binding->flags, BINDING_SECOND_UV)) return 0.5f;
    vec2 a = geometry->vertices[corners.x].uv, b = geometry->vertices[corners.y].uv - a,
         c = geometry->vertices[corners.z].uv - a;
    f32 sum = 0;
    size_t count = COUNT_OF(points);
    for (size_t i = 0; i < count; i++) {
        vec2 uv = a + b * points[i].x + c * points[i].y;
        sum += thumbnail_value(thumbnail,
                               vec2(dot(binding->matrix.xy, uv), dot(binding->matrix.zw, uv)) + binding->offset);
    }
    return sum / (f32)count;
}

static vec3 light_color(LightSources sources, const SceneLight *light) {
    return clamp(to_working_space(sources.materials->working_space, vec3_load(light->color)) * light->intensity, 0.0f,
                 1e20f);
}

/* The EMITTER_* bits for its group, and for whether the camera sees it. */
static u32 option_flags(const SceneLight *light) {
    return (light->hidden_from_camera ? EMITTER_HIDDEN_FROM_CAMERA : 0) |
           (light->group ? FIRST_NAMED_LIGHT_GROUP + light->group - 1 : 0) << EMITTER_GROUP_SHIFT;
}

/* Its importance is scaled by the image's mean. */
static Emitter with_image(Emitter emitter, const Texture *image) {
    if (!image) return emitter;
    emitter.flags |= EMITTER_HAS_IMAGE;
    u32 sampler = (emitter.flags & EMITTER_KIND_MASK) == EMITTER_POINT ? SAMPLER_CLAMPS_V : SAMPLER_CLAMPS;
    emitter.b.w = f32(image->number * (BINDING_SAMPLER_MASK + 1) + sampler);
    emitter.radiance.w = min(emitter.radiance.w * image->mean_brightness, 1e30f);
    return emitter;
}

static Emitter sphere_emitter(LightSources sources, const SceneLight *light) {
    vec3 radiance = light_color(sources, light);
    return (Emitter){.a = vec4(vec3_load(light->position), abs(light->radius)),
                     .radiance = vec4(radiance, min(average(radiance) * PI * square(light->radius), 1e30f)),
                     .flags = EMITTER_SPHERE | option_flags(light)};
}

static Emitter point_emitter(LightSources sources, const SceneLight *light) {
    Emitter emitter = {.a = vec4(vec3_load(light->position), light->range),
                       .c = {-3, -2, 0, 0},
                       .radiance = vec4(light_color(sources, light), average(light_color(sources, light))),
                       .flags = EMITTER_POINT | option_flags(light)};
    emitter.b = vec4(normalize_or(vec3_load(light->direction), vec3(0, -1, 0)), 0.0f);
    emitter.c.zw = octahedral_encode(light_width_axis(emitter.b.xyz, light->roll));
    if (light->type == LIGHT_SPOT) {
        emitter.c.xy = cos(vec2(light->outer_angle, light->inner_angle));
        emitter.flags |= light->smooth_falloff ? EMITTER_SMOOTH_FALLOFF : 0;
    }
    return with_image(emitter, textures_find_of_light(sources.textures, sources.scene, light));
}

static EmitterRecipe part_recipe(const Geometry *geometry, LightSources sources, EmitterOrigin origin) {
    const Scene *scene = sources.scene;
    const Instance *instance = &geometry->instances[origin.instance];
    const SceneLight *light = origin.light == NONE ? NULL : &scene->lights.at[origin.light];
    u32 index = geometry->parts[origin.part].material;
    const Material *material = &sources.materials->core[index];
    const Texture *texture =
        light ? NULL : textures_find(sources.textures, scene, &scene->materials.at[index], SLOT_EMISSIVE);
    vec3 radiance = light ? light_color(sources, light) : material->emission.xyz;
    bool is_sampled =
        light || sources.lighting->emissive_triangle_lights || has_flag(material->flags, MATERIAL_IS_INVISIBLE);
    u32 flags = EMITTER_TRIANGLE | (has_flag(material->flags, MATERIAL_EMITS_BEHIND) ? EMITTER_TWO_SIDED : 0) |
                (texture || has_flag(material->flags, MATERIAL_MASKED | MATERIAL_BLENDED) ? EMITTER_TEXTURED : 0) |
                (has_flag(material->flags, MATERIAL_IS_INVISIBLE) ? EMITTER_INVISIBLE : 0) |
                (sources.materials->layers[index].clearcoat > 0 ? EMITTER_COATED | EMITTER_TEXTURED : 0);
    TracedPart range = geometry->traced_parts[origin.part];
    Emitter pattern = {.a = {0, 0, 0, sign_of(instance->scale)},
                       .radiance = vec4(radiance, is_sampled ? average(radiance) : 0),
                       .flags = flags | (light ? option_flags(light) : 0),
                       .triangle = range.first_triangle,
                       .material = index};
    EmitterRecipe recipe = {with_image(pattern, light ? textures_find_of_light(sources.textures, scene, light) : NULL),
                            instance->to_world, .count = range.triangle_count};
    if (!texture) return recipe;
    recipe.binding = sources.materials->bindings[index * SLOT_COUNT + SLOT_EMISSIVE];
    recipe.thumbnail = &texture->thumbnail;
    recipe.least_brightness = 0.2f * texture->mean_brightness + 0.002f;
    return recipe;
}

EmitterRecipe emitter_recipe(const Geometry *geometry, LightSources sources, EmitterOrigin origin) {
    if (origin.part != NONE) return part_recipe(geometry, sources, origin);
    const SceneLight *light = &sources.scene->lights.at[origin.light];
    return (EmitterRecipe){(light->type == LIGHT_SPHERE ? sphere_emitter : point_emitter)(sources, light), .count = 1};
}

static bool is_of_triangles(const EmitterRecipe *recipe) {
    return (recipe->pattern.flags & EMITTER_KIND_MASK) == EMITTER_TRIANGLE;
}

/* The size is a multiple of 8. A sum is quicker than a chain, since no word waits for the one before it. */
static uint64_t hash_words(uint64_t hash, const void *data, size_t size) {
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i += sizeof sum) {
        uint64_t word;
        memcpy(&word, (const char *)data + i, sizeof word);
        sum += hash_number(i, word);
    }
    return hash_number(hash, sum);
}

uint64_t emitter_recipe_place(const EmitterRecipe *recipe) {
    return is_of_triangles(recipe) ? hash_words(recipe->pattern.triangle, &recipe->to_world, sizeof(Transform))
                                   : hash_words(0, &recipe->pattern.a, sizeof(vec4));
}

/* Of a thumbnail, only the mean counts. It sets importances alone, so no bias can come of that. */
uint64_t emitter_recipe_hash(const EmitterRecipe *recipe, uint64_t place) {
    uint64_t hash = hash_words(place, &recipe->pattern, sizeof(Emitter));
    if (!recipe->thumbnail) return hash;
    return hash_words(hash_number(hash, floatBitsToUint(recipe->least_brightness)), &recipe->binding, sizeof(Binding));
}

bool emitters_make(Emitter *emitters, const EmitterRecipe *recipe, const Geometry *geometry) {
    if (!is_of_triangles(recipe)) {
        *emitters = recipe->pattern;
        return true;
    }
    Emitter pattern = recipe->pattern;
    bool have_areas = true;
    for (u32 i = 0; i < recipe->count; i++) {
        uvec4 corners = geometry->triangles[pattern.triangle + i];
        vec3 p[3];
        for (u32 c = 0; c < 3; c++)
            p[c] = transform_point(recipe->to_world, unpack_vector(geometry->vertices[corners[c]].position_normal));
        f32 area = 0.5f * length(cross(p[1] - p[0], p[2] - p[0])), brightness = pattern.radiance.w;
        if (recipe->thumbnail)
            brightness *=
                recipe->least_brightness + texture_brightness(geometry, corners, &recipe->binding, recipe->thumbnail);
        have_areas &= area > 0;
        f32 importance = area * brightness > 1e-30f ? min(area * brightness, 1e30f) : 0.0f;
        emitters[i] = (Emitter){.a = vec4(p[0], pattern.a.w),
                                .b = vec4(p[1], pattern.b.w),
                                .c = vec4(p[2], 0.0f),
                                .radiance = vec4(pattern.radiance.xyz, importance),
                                .flags = pattern.flags,
                                .triangle = pattern.triangle + i,
                                .material = pattern.material};
    }
    return have_areas;
}

static bool add_directional(Emitters *emitters, const f32 direction[3], vec3 irradiance, u32 flags, Error *error) {
    return average(irradiance) <= 0 ||
           ARRAY_PUSH(emitters, error,
                      (Emitter){.b = vec4(normalize_or(vec3_load(direction), vec3(0, -1, 0)), 0.0f),
                                .radiance = vec4(irradiance, average(irradiance)),
                                .flags = EMITTER_DIRECTIONAL | flags});
}

bool emitters_add_distant(Emitters *emitters, LightSources sources, Error *error) {
    const LightingSettings *lighting = sources.lighting;
    u32 of_sky = ENVIRONMENT_LIGHT_GROUP << EMITTER_GROUP_SHIFT;
    if (lighting->sun_nee &&
        !add_directional(emitters, lighting->direction,
                         to_working_space(sources.materials->working_space, vec3_load(lighting->color)) *
                             lighting->intensity,
                         of_sky, error))
        return false;
    for (size_t i = 0; i < sources.scene->lights.count; i++) {
        const SceneLight *light = &sources.scene->lights.at[i];
        if (light->type == LIGHT_DIRECTIONAL &&
            !add_directional(emitters, light->direction, light_color(sources, light), option_flags(light), error))
            return false;
    }
    SceneData sky = {};
    environment_describe(sources.environment, lighting, &sky);
    f32 irradiance = lighting->sky_nee ? 0.5f * PI * average(sky.ambient_above.xyz + sky.ambient_below.xyz) : 0;
    return ARRAY_PUSH(emitters, error,
                      (Emitter){.radiance = vec4(vec3(1.0f), irradiance), .flags = EMITTER_ENVIRONMENT | of_sky});
}
