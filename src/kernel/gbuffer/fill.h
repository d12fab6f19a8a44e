/* The passes that fill the G-buffer from the camera's hits. */
#ifndef KERNEL_GBUFFER_FILL_H
#define KERNEL_GBUFFER_FILL_H

#include "kernel/backdrop/background.h"
#include "kernel/gbuffer/gbuffer.h"
#include "kernel/gbuffer/replacement.h"
#include "kernel/path/emission.h"
#include "kernel/path/queue.h"

CONST f32 LEAST_ALBEDO = 0.01f;            /* that light is divided by */
CONST f32 LEAST_MIRROR_THROUGHPUT = 0.05f; /* likewise, of the mirrors in front */
/* What glass in front reflects joins the specular light, and has nothing of the surface's texture. */
CONST f32 ALBEDO_BEHIND_GLASS = 0.25f;

STRUCT(FillGBuffer) {
    Wave wave;
    HitInput camera_hits;
    u32 joins_albedos; /* the diffuse signal is to hold all light */
    u32 channel_count;

    Uvec2Buffer geometry, motions, albedos;
    Uvec4Buffer surfaces;
    Uvec4Buffer materials; /* pack_material_inputs, of the first hit itself */
    U32Buffer hit_distances;
    RadianceSums sums;  /* start with the emission that is seen, which has no noise and so bypasses the denoiser */
    IndexQueue mirrors; /* the pixels that are left to replace_surfaces */
};

KERNEL_FN PixelSurface describe_surface(PathVertex vertex, VirtualSurface seen) {
    PixelSurface shown;
    shown.bits = seen.is_pinned ? 2u : 0u; /* the sky in a curved mirror is a surface of its own */
    shown.plane_normal = shown.smooth_normal = unpack_direction(seen.plane_normal);
    shown.albedo = vec3(0.0f);
    shown.specular_albedo = 0.0f;
    if (vertex.surface.hit.triangle == NONE) return shown;
    Part part = SCENE.parts.at[vertex.surface.corners.w];
    shown.bits = (hash_pair(hash_pair(vertex.surface.hit.instance, part.owner), part.material) & SURFACE_ID_MASK) | 1u;
    if (has_flag(vertex.material_flags, MATERIAL_MASKED | MATERIAL_BLENDED)) shown.bits |= SURFACE_IS_CUT_OUT;
    if (takes_light_from_behind(vertex.bsdf)) shown.bits |= SURFACE_LIT_FROM_BEHIND;
    if (is_curved(vertex.surface)) shown.bits |= SURFACE_IS_CURVED;
    if (vertex.path.depth == 0u && !vertex_is_unlit(vertex) && !vertex.is_interface &&
        !bsdf_is_all_delta(vertex.bsdf) && top_medium(vertex.path.media) == 0u)
        shown.bits |= SURFACE_TAKES_LIGHT;
    shown.smooth_normal = apparent_vector(seen, vertex.surface.normal);
    shown.albedo = min(vertex.bsdf.diffuse_albedo, vec3(1.0f));
    shown.specular_albedo = min(average(vertex.bsdf.specular_albedo), 1.0f);
    return shown;
}

/* That of the lobe whose reflections are sharpest among those that matter. */
KERNEL_FN f32 dominant_roughness(Bsdf bsdf) {
    Lobe coat = bsdf.coat.lobe, base = bsdf.microfacet.lobe;
    if (has_feature(FEATURE_LAYERS) && coat.probability > 0.5f * base.probability) return sqrt(coat.alpha.x);
    return base.probability > 0.0f ? sqrt(0.5f * (base.alpha.x + base.alpha.y)) : 1.0f;
}

/* `ray` is the camera's, and `vertex` is on the surface that the pixel shows, or nowhere. */
KERNEL_FN void write_gbuffer(FillGBuffer pass, u32 slot, Ray ray, PathVertex vertex, VirtualSurface seen) {
    bool misses = vertex.surface.hit.triangle == NONE, sky = misses && !seen.is_pinned;
    vec3 offset = sky ? ray.direction : ray.origin - FRAME.view.position.xyz + ray.direction * seen.distance;
    vec3 previous_offset =
        sky ? offset : offset + seen.motion + (FRAME.view.position.xyz - FRAME.previous_view.position.xyz);
    vec3 now = view_project(FRAME.view, offset), before = view_project(FRAME.previous_view, previous_offset);
    PixelGeometry geometry;
    geometry.depth = sky ? FAR : now.z;
    geometry.normal = misses ? unpack_direction(seen.plane_normal) : apparent_vector(seen, vertex.bsdf.frame.basis.z);
    geometry.roughness = dominant_roughness(vertex.bsdf);

    Motion motion;
    motion.offset = before.z > 0.0f ? before.xy - now.xy : vec2(2.0f);
    motion.depth_change = sky ? 0.0f : ratio(before.z - now.z, now.z);
    motion.lifetime = LONGEST_HISTORY;
    motion.taps = 0u;

    vec3 through = max(vertex.path.throughput, vec3(LEAST_MIRROR_THROUGHPUT));
    /* Where the walk gave up at a boundary that paths pass, the light is that of an unknown surface beyond it. */
    bool is_unknown = vertex.is_interface || (vertex.path.depth > 0u && bsdf_is_all_delta(vertex.bsdf));
    vec3 diffuse = is_unknown ? vec3(1.0f) : max(vertex.bsdf.diffuse_albedo, vec3(LEAST_ALBEDO)) * through;
    vec3 specular = vertex.path.depth > 0u ? vec3(ALBEDO_BEHIND_GLASS)
                                           : max(vertex.bsdf.specular_albedo, vec3(LEAST_ALBEDO)) * through;
    pass.geometry.at[slot] = pack_geometry(geometry);
    pass.surfaces.at[slot] = pack_pixel_surface(describe_surface(vertex, seen));
    pass.motions.at[slot] = pack_motion(motion);
    pass.albedos.at[slot] =
        uvec2(pack_radiance(pass.joins_albedos != 0u ? diffuse + specular : diffuse), pack_radiance(specular));
}

KERNEL_FN void start_sums(FillGBuffer pass, u32 slot) {
    for (u32 channel = 0u; channel < pass.channel_count; channel++)
        pass.sums.lobes.at[channel_index(channel, slot)] = uvec4(0u, 0u, 0u, 0u);
    pass.sums.emission.at[slot] = uvec2(0u, 0u);
    pass.hit_distances.at[slot] = 0u;
}

/* A vertex on the G-buffer's way. */
STRUCT(SeenVertex) {
    PathVertex vertex;
    uvec4 material;
};

/* The material is rounded as the G-buffer rounds it, so that paths see the same. What the vertex emits joins the sums.
 */
KERNEL_FN SeenVertex see_vertex(FillGBuffer pass, Path path, Hit hit) {
    SeenVertex result;
    if (hit.triangle == NONE) {
        result.material = uvec4(0u, 0u, 0u, 0u);
        result.vertex = medium_vertex(path_attenuate(path, FAR), FAR);
        vec3 radiance = has_feature(HOOK_BACKDROP) && path_has(path, PATH_SEES_BACKDROP)
                            ? background_radiance(path.ray)
                            : emission_of_background(path).radiance;
        deposit(pass.sums, path.slot,
                contribution_of(result.vertex.path.throughput * radiance, vec3(0.0f), CHANNEL_EMISSION));
        return result;
    }
    Surface surface = path_surface(path, hit);
    path = path_attenuate(path, surface.distance);
    deposit(
        pass.sums, path.slot,
        contribution_of(path.throughput * emission_of_surface(path, surface).radiance, vec3(0.0f), CHANNEL_EMISSION));
    result.material = pack_material_inputs(material_inputs(surface));
    result.vertex = surface_vertex(path, surface, unpack_material_inputs(result.material));
    return result;
}

KERNEL_FN Path gbuffer_path(ivec2 pixel) {
    Path path = path_from_camera(frame_ray(pixel), sampler_start(0u, 0u), slot_at(pixel));
    if (has_feature(HOOK_BACKDROP)) path.flags |= PATH_SEES_BACKDROP;
    return path;
}

/* Kernel, over the wave's pixels. */
KERNEL_FN void fill_gbuffer(FillGBuffer pass, u32 x, u32 row) {
    ivec2 pixel = pixel_at(x, pass.wave.first_row + row);
    Path path = gbuffer_path(pixel);
    start_sums(pass, path.slot);
    SeenVertex first = see_vertex(pass, path, pass.camera_hits.at[path.slot]);
    pass.materials.at[path.slot] = first.material;
    if (SCENE.has_mirrors != 0u && is_replaced(first.vertex)) {
        queue_append(pass.mirrors, path.slot);
        return;
    }
    write_gbuffer(pass, path.slot, path.ray, first.vertex,
                  virtual_surface_at(virtual_surface_start(path.ray), first.vertex.surface));
}

/* Kernel, over batches of the queue of mirrors. A batch that has ended still goes on to trace nothing, since a GPU's
 * idle lanes then help with their neighbours' rays. */
KERNEL_FN void replace_surfaces(FillGBuffer pass, u32 first, u32 path_count) {
    Path paths[RAY_BATCH];
    VirtualSurface ways[RAY_BATCH];
    Ray rays[RAY_BATCH];
    Hit hits[RAY_BATCH];
    FOR_BATCH(i, path_count) {
        paths[i] = gbuffer_path(pixel_of_slot(pass.mirrors.indices.at[first + i], FRAME.width));
        ways[i] = virtual_surface_start(paths[i].ray);
        hits[i] = pass.camera_hits.at[paths[i].slot];
        start_sums(pass, paths[i].slot);
    }
    u32 ray_total = 0u;
    for (u32 depth = 0u; depth <= REPLACEMENT_DEPTH_LIMIT; depth++) {
        u32 survivors = 0u;
        FOR_BATCH(i, path_count) {
            PathVertex vertex = see_vertex(pass, paths[i], hits[i]).vertex;
            VirtualSurface seen = virtual_surface_at(ways[i], vertex.surface);
            if (is_replaced(vertex)) {
                BsdfSample scattered = replacement_sample(vertex);
                ways[survivors % RAY_BATCH] = virtual_surface_beyond(seen, vertex, scattered);
                paths[survivors++ % RAY_BATCH] = path_scatter(vertex, scattered);
            } else {
                u32 slot = paths[i].slot;
                write_gbuffer(pass, slot, frame_ray(pixel_of_slot(slot, FRAME.width)), vertex, seen);
            }
        }
        path_count = survivors;
        ray_total += path_count;
        FOR_BATCH(i, path_count) rays[i] = paths[i].ray;
        trace_closest_batch(rays, path_count, false, hits);
    }
    count(COUNTER_SECONDARY_RAYS, ray_total);
}

#endif
