#include "render/upload/lights.h"

#include "kernel/sampling/warp.h"

#include <string.h>

enum { EMITTER_LIMIT = 1 << 26, SPARE_EMITTERS = 1 << 12 };

static f32 thumbnail_value(const Image *thumbnail, vec2 uv) {
    vec2 place = clamp(fract(uv), 0.0f, ALMOST_ONE) * vec2((f32)thumbnail->width, (f32)thumbnail->height);
    size_t index =
        min((u32)place.y, thumbnail->height - 1) * thumbnail->width + min((u32)place.x, thumbnail->width - 1);
    return clamp(average(((const vec4 *)thumbnail->pixels)[index].xyz), 0.0f, 1e10f);
}

static f32 thumbnail_mean(const Image *thumbnail) {
    size_t count = (size_t)thumbnail->width * thumbnail->height;
    f32 sum = 0;
    for (size_t i = 0; i < count; i++) sum += clamp(average(((const vec4 *)thumbnail->pixels)[i].xyz), 0.0f, 1e10f);
    return sum / (f32)count;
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
static Emitter with_image(Emitter emitter, Lights *lights, const Texture *image) {
    if (!image) return emitter;
    lights->some_have_images = true;
    emitter.flags |= EMITTER_HAS_IMAGE;
    u32 sampler = (emitter.flags & EMITTER_KIND_MASK) == EMITTER_POINT ? SAMPLER_CLAMPS_V : SAMPLER_CLAMPS;
    emitter.b.w = f32(image->number * (BINDING_SAMPLER_MASK + 1) + sampler);
    emitter.radiance.w = min(emitter.radiance.w * thumbnail_mean(&image->thumbnail), 1e30f);
    return emitter;
}

/* There must be room. It takes the place of the emitter that had its number before, and keeps that one's trail. */
static void put_emitter(Lights *lights, Emitter emitter) {
    Emitter *place = &lights->emitters.at[lights->emitters.count++];
    emitter.bit_trail = place->bit_trail;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a difference in the bits alone only costs an upload
    lights->some_differ |= memcmp(place, &emitter, sizeof emitter) != 0;
    *place = emitter;
}

static bool add_emitter(Lights *lights, Emitter emitter, Error *error) {
    if (!ARRAY_RESERVE(&lights->emitters, lights->emitters.count + 1, error)) return false;
    put_emitter(lights, emitter);
    return true;
}

static bool add_triangles(Lights *lights, const Geometry *geometry, LightSources sources, u32 instance_index, u32 part,
                          Error *error) {
    const Instance *instance = &geometry->instances[instance_index];
    TracedPart range = geometry->traced_parts[part];
    u32 index = geometry->parts[part].material, light = geometry->sources[instance_index].light, flat = 0;
    const Material *material = &sources.materials->core[index];
    const Texture *texture = light == NONE ? textures_find(sources.textures, sources.scene,
                                                           &sources.scene->materials.at[index], SLOT_EMISSIVE)
                                           : NULL;
    vec3 radiance = light == NONE ? material->emission.xyz : light_color(sources, &sources.scene->lights.at[light]);
    bool is_sampled =
        light != NONE || sources.lighting->emissive_triangle_lights || has_flag(material->flags, MATERIAL_IS_INVISIBLE);
    f32 brightness = is_sampled ? average(radiance) : 0;
    u32 flags = EMITTER_TRIANGLE | (has_flag(material->flags, MATERIAL_EMITS_BEHIND) ? EMITTER_TWO_SIDED : 0) |
                (texture || has_flag(material->flags, MATERIAL_MASKED | MATERIAL_BLENDED) ? EMITTER_TEXTURED : 0) |
                (has_flag(material->flags, MATERIAL_IS_INVISIBLE) ? EMITTER_INVISIBLE : 0) |
                (sources.materials->layers[index].clearcoat > 0 ? EMITTER_COATED | EMITTER_TEXTURED : 0);
    if (light != NONE) flags |= option_flags(&sources.scene->lights.at[light]);
    f32 least_brightness =
        texture ? 0.2f * thumbnail_mean(&texture->thumbnail) + 0.002f : 0; /* a few points can miss what glows */
    if (lights->emitters.count + range.triangle_count > EMITTER_LIMIT)
        return FAIL(error, ERROR_LIMIT, "The scene has more than %d emissive triangles.", EMITTER_LIMIT);
    if (!ARRAY_RESERVE(&lights->emitters, lights->emitters.count + range.triangle_count, error)) return false;

    const Texture *image =
        light != NONE ? textures_find_of_light(sources.textures, sources.scene, &sources.scene->lights.at[light])
                      : NULL;
    for (u32 triangle = range.first_triangle; triangle < range.first_triangle + range.triangle_count; triangle++) {
        uvec4 corners = geometry->triangles[triangle];
        vec3 p[3];
        for (u32 i = 0; i < 3; i++)
            p[i] = transform_point(instance->to_world, unpack_vector(geometry->vertices[corners[i]].position_normal));
        f32 importance = 0.5f * length(cross(p[1] - p[0], p[2] - p[0]));
        flat += !(importance > 0);
        importance *=
            texture ? brightness * (least_brightness +
                                    texture_brightness(geometry, corners,
                                                       &sources.materials->bindings[index * SLOT_COUNT + SLOT_EMISSIVE],
                                                       &texture->thumbnail))
                    : brightness;
        Emitter emitter = {vec4(p[0], sign_of(instance->scale)),
                           vec4(p[1], 0.0f),
                           vec4(p[2], 0.0f),
                           vec4(radiance, importance > 1e-30f ? min(importance, 1e30f) : 0.0f),
                           flags,
                           0,
                           triangle,
                           index};
        put_emitter(lights, with_image(emitter, lights, image));
    }
    if (light == NONE) lights->triangle_count += range.triangle_count;
    if (flat && light == NONE && instance->scale != 0)
        warnings_add(sources.warnings, "Material \"%s\" has emissive triangles with no area, which give no light.",
                     sources.scene->materials.at[index].name);
    return true;
}

/* Numbers each BLAS's emissive triangles. Sets the count for each. */
static void number_parts(Geometry *geometry, const Materials *materials, u32 *counts) {
    for (u32 m = 0; m < geometry->traced.blas_count; m++) {
        TracedBlas blas = geometry->blases[m];
        for (u32 i = blas.first_part; i < blas.first_part + blas.part_count; i++) {
            if (!geometry_holds_part(geometry, m, i)) continue;
            const Material *material = &materials->core[geometry->parts[i].material];
            bool emits = max_component(material->emission.xyz) > 0 || has_flag(material->flags, MATERIAL_IS_LIGHT);
            geometry->parts[i].first_emitter = emits ? counts[m] : NONE;
            counts[m] += emits ? geometry->traced_parts[i].triangle_count : 0;
        }
    }
}

static bool add_instance(Lights *lights, Geometry *geometry, LightSources sources, u32 index, Error *error) {
    Instance *instance = &geometry->instances[index];
    u32 light_index = geometry->sources[index].light;
    instance->first_emitter = (u32)lights->emitters.count;
    lights->some_move |= index >= geometry->traced.first_moving && light_index == NONE;
    if (light_index != NONE && sources.scene->lights.at[light_index].type == LIGHT_SPHERE) {
        const SceneLight *light = &sources.scene->lights.at[light_index];
        instance->sphere_emitter = instance->first_emitter;
        return add_emitter(
            lights,
            (Emitter){.a = vec4(vec3_load(light->position), abs(light->radius)),
                      .flags = EMITTER_SPHERE | option_flags(light),
                      .radiance = vec4(light_color(sources, light),
                                       min(average(light_color(sources, light)) * PI * square(light->radius), 1e30f))},
            error);
    }
    u32 blas_index = geometry->traced_instances[index].blas;
    TracedBlas blas = geometry->blases[blas_index];
    for (u32 part = blas.first_part; part < blas.first_part + blas.part_count; part++)
        if (geometry_holds_part(geometry, blas_index, part) && geometry->parts[part].first_emitter != NONE &&
            !add_triangles(lights, geometry, sources, index, part, error))
            return false;
    return true;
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
    return emitter;
}

static bool add_directional(Lights *lights, const f32 direction[3], vec3 irradiance, u32 flags, Error *error) {
    return average(irradiance) <= 0 ||
           ARRAY_PUSH(&lights->emitters, error,
                      (Emitter){.b = vec4(normalize_or(vec3_load(direction), vec3(0, -1, 0)), 0.0f),
                                .radiance = vec4(irradiance, average(irradiance)),
                                .flags = EMITTER_DIRECTIONAL | flags});
}

static bool add_distant(Lights *lights, LightSources sources, Error *error) {
    const LightingSettings *lighting = sources.lighting;
    u32 of_sky = ENVIRONMENT_LIGHT_GROUP << EMITTER_GROUP_SHIFT;
    lights->emitters.count = lights->first_distant;
    if (lighting->sun_nee &&
        !add_directional(lights, lighting->direction,
                         to_working_space(sources.materials->working_space, vec3_load(lighting->color)) *
                             lighting->intensity,
                         of_sky, error))
        return false;
    for (size_t i = 0; i < sources.scene->lights.count; i++) {
        const SceneLight *light = &sources.scene->lights.at[i];
        if (light->type == LIGHT_DIRECTIONAL &&
            !add_directional(lights, light->direction, light_color(sources, light), option_flags(light), error))
            return false;
    }
    SceneData sky = {};
    environment_describe(sources.environment, lighting, &sky);
    f32 irradiance = lighting->sky_nee ? 0.5f * PI * average(sky.ambient_above.xyz + sky.ambient_below.xyz) : 0;
    return ARRAY_PUSH(&lights->emitters, error,
                      (Emitter){.radiance = vec4(vec3(1.0f), irradiance), .flags = EMITTER_ENVIRONMENT | of_sky});
}

/* A new buffer makes the host wait for the device. */
static size_t with_spare(size_t emitter_count) {
    return emitter_count + min((u32)emitter_count + 1, (u32)SPARE_EMITTERS);
}

static bool upload_emitters(Lights *lights, Device *device, size_t first, Error *error) {
    Buffer *storage = &lights->buffers[LIGHTS_EMITTERS];
    size_t size = lights->emitters.count * sizeof(Emitter);
    if (buffer_size(*storage) < size)
        return buffer_upload_within(device, storage, lights->emitters.at, size,
                                    with_spare(lights->emitters.count) * sizeof(Emitter), error);
    device_write(device, storage->buffer, first * sizeof(Emitter), lights->emitters.at + first,
                 size - first * sizeof(Emitter));
    return true;
}

bool lights_update_distant(Lights *lights, Device *device, LightSources sources, Error *error) {
    return add_distant(lights, sources, error) && upload_emitters(lights, device, lights->first_distant, error);
}

/* Uploads the instances whose numbers change. */
static bool add_instances(Lights *lights, Device *device, Geometry *geometry, LightSources sources, Error *error) {
    u32 *counts, first = NONE, end = 0;
    if (!ALLOCATE(counts, geometry->traced.blas_count, error)) return false;
    number_parts(geometry, sources.materials, counts);
    bool ok = true;
    for (u32 i = 0; ok && i < geometry->traced.instance_count; i++) {
        const TracedInstance *traced = &geometry->traced_instances[i];
        if (!counts[traced->blas] || (!traced->visible && i < geometry->traced.first_moving)) continue;
        Instance before = geometry->instances[i];
        ok = add_instance(lights, geometry, sources, i, error);
        if (before.first_emitter == geometry->instances[i].first_emitter &&
            before.sphere_emitter == geometry->instances[i].sphere_emitter)
            continue;
        first = min(first, i);
        end = i + 1;
    }
    free(counts);
    if (end)
        device_write(device, geometry->buffers[GEOMETRY_INSTANCES].buffer, first * sizeof(Instance),
                     geometry->instances + first, (end - first) * sizeof(Instance));
    device_write(device, geometry->buffers[GEOMETRY_PARTS].buffer, 0, geometry->parts,
                 geometry->traced.part_count * sizeof(Part));
    return ok;
}

bool lights_update(Lights *lights, Device *device, Geometry *geometry, LightSources sources, TreeUpdate tree,
                   Error *error) {
    lights->emitters.count = lights->triangle_count = 0;
    lights->some_move = lights->some_have_images = lights->some_are_hidden = false;
    lights->some_differ = tree == TREE_BUILD || (tree == TREE_REFIT_OR_BUILD && lights->tree.graft_count);
    bool ok = add_instances(lights, device, geometry, sources, error);
    for (size_t i = 0; ok && i < sources.scene->lights.count; i++) {
        const SceneLight *light = &sources.scene->lights.at[i];
        lights->some_are_hidden |= light->hidden_from_camera;
        if (light->type == LIGHT_POINT || light->type == LIGHT_SPOT)
            ok = add_emitter(lights,
                             with_image(point_emitter(sources, light), lights,
                                        textures_find_of_light(sources.textures, sources.scene, light)),
                             error);
    }
    lights->some_differ |= lights->first_distant != lights->emitters.count;
    lights->first_distant = (u32)lights->emitters.count;
    if (ok && !lights->some_differ) return lights_update_distant(lights, device, sources, error);
    return ok && light_tree_update(&lights->tree, lights->emitters.at, lights->first_distant, tree, error) &&
           add_distant(lights, sources, error) && upload_emitters(lights, device, 0, error) &&
           buffer_upload_within(device, &lights->buffers[LIGHTS_NODES], lights->tree.nodes.at,
                                lights->tree.nodes.count * sizeof(LightNode),
                                2 * with_spare(lights->emitters.count) * sizeof(LightNode), error);
}

void lights_free(Lights *lights, Device *device) {
    buffers_free(device, lights->buffers, LIGHTS_BUFFER_COUNT);
    ARRAY_FREE(&lights->emitters);
    ARRAY_FREE(&lights->tree.nodes);
}

void lights_describe(const Lights *lights, SceneData *data) {
    data->emitters.at = buffer_address(lights->buffers[LIGHTS_EMITTERS]);
    data->light_nodes.at = buffer_address(lights->buffers[LIGHTS_NODES]);
    data->first_distant_emitter = lights->first_distant;
    data->environment_emitter = (u32)lights->emitters.count - 1;
    /* Point lights come last among the near ones, and directional lights follow them. */
    data->has_delta_lights = data->environment_emitter > lights->first_distant ||
                             (lights->first_distant && (lights->emitters.at[lights->first_distant - 1].flags &
                                                        EMITTER_KIND_MASK) == EMITTER_POINT);
    light_tree_describe_clusters(&lights->tree, data);
    if (lights->some_have_images) data->features |= FEATURE_LIGHT_IMAGES;
    if (lights->tree.nodes.count) data->features |= FEATURE_LIGHT_TREE;
}
