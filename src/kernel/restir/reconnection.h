/* What a path does for ReSTIR as it is traced: it leaves its first light sample to DI, and for GI and PT it finds its
 * reconnection vertex, records it, and sorts its light into the parts that are resampled. */
#ifndef KERNEL_RESTIR_RECONNECTION_H
#define KERNEL_RESTIR_RECONNECTION_H

#include "kernel/cache/lookup.h"
#include "kernel/path/direct_light.h"
#include "kernel/path/emission.h"

/* PT reconnects after a direction of less than this pdf, to a lobe of at least this alpha, and over at least this
 * fraction of the distance from the camera. */
CONST f32 CONNECTABLE_PDF = 8.0f;
CONST f32 CONNECTABLE_ALPHA = 0.04f;
CONST f32 CONNECTABLE_DISTANCE = 0.01f;
CONST u32 PREFIX_DEPTH_LIMIT = 16u; /* up to which a prefix is spared Russian roulette */
CONST f32 LEAST_SUFFIX_SURVIVAL = 0.25f;

KERNEL_FN bool is_lit_by_reservoir(Path path) {
    return frame_has(FRAME_RESTIR_DI) && path.depth == 0u && top_medium(path.media) == 0u;
}

KERNEL_FN bool may_be_replayed(Path path) {
    return frame_has(FRAME_RESTIR_PT) && !path_has(path, PATH_IS_SUFFIX | PATH_NOT_RESAMPLED);
}

/* PT's distance condition: a short segment differs too much from the next pixel's to be shared. */
KERNEL_FN bool is_too_near(Surface surface) {
    return frame_has(FRAME_RESTIR_PT) &&
           surface.distance < CONNECTABLE_DISTANCE * length(surface.position - FRAME.view.position.xyz);
}

KERNEL_FN bool is_reconnection_vertex(PathVertex vertex) {
    if (!path_has(vertex.path, PATH_CONNECTABLE) || vertex_is_unlit(vertex) || vertex.is_interface) return false;
    if (bsdf_is_phase(vertex.bsdf) || vertex.path.bounces >= FRAME.max_bounces || is_too_near(vertex.surface))
        return false;
    if (max_component(vertex.bsdf.diffuse_albedo) > 0.0f) return true;
    return !bsdf_is_all_delta(vertex.bsdf) && vertex.bsdf.microfacet.lobe.alpha.y >= CONNECTABLE_ALPHA;
}

/* Amends the path that leaves a vertex. GI always reconnects at the second hit. */
KERNEL_FN Path restir_scatter(PathVertex vertex, BsdfSample scattered, bool reconnects, Path next) {
    bool is_rough = scattered.pdf > 0.0f;
    next.flags &= ~(PATH_CONNECTABLE | (passes_straight(vertex, scattered) ? 0u : PATH_LEFT_RECONNECTION));
    if (reconnects) next.flags |= is_rough ? PATH_IS_SUFFIX | PATH_LEFT_RECONNECTION : PATH_NOT_RESAMPLED;
    if (frame_has(FRAME_RESTIR_INDIRECT) && is_rough && top_medium(next.media) == 0u && !bsdf_is_phase(vertex.bsdf) &&
        !path_has(next, PATH_IS_SUFFIX | PATH_NOT_RESAMPLED) &&
        (frame_has(FRAME_RESTIR_PT) ? scattered.pdf < CONNECTABLE_PDF : vertex.path.depth == 0u))
        next.flags |= PATH_CONNECTABLE;
    return next;
}

KERNEL_FN f32 restir_survival(Path path, Path next, f32 survival) {
    if (!frame_has(FRAME_RESTIR_INDIRECT)) return survival;
    /* Up to the reconnection vertex, a path's value must follow from its random numbers alone. */
    if (!path_has(next, PATH_IS_SUFFIX | PATH_NOT_RESAMPLED) && next.depth <= PREFIX_DEPTH_LIMIT) return 1.0f;
    /* Other pixels reuse a suffix, so only each bounce's own albedo says what it is worth. */
    if (path_has(path, PATH_IS_SUFFIX) && next.pdf > 0.0f)
        survival = min(ratio(max_component(next.throughput), max_component(path.throughput)), 1.0f);
    return path_has(next, PATH_IS_SUFFIX) ? max(survival, LEAST_SUFFIX_SURVIVAL) : survival;
}

/* For light that the path finds at its vertex number `depth`, the first hit being 0. */
KERNEL_FN Contribution restir_sort_light(Path path, Contribution found, u32 depth) {
    if (found.channel != CHANNEL_SCATTERED) return found;
    if (path_has(path, PATH_IS_SUFFIX))
        found.channel = CHANNEL_SUFFIX;
    else if (may_be_replayed(path) && depth >= 2u)
        found.channel = CHANNEL_REPLAYED;
    return found;
}

/* The planes of a frame's reconnection vertices. */
CONST u32 RECORD_HIT = 0u;
CONST u32 RECORD_PREFIX =
    1u; /* the throughput up to it, the specular fraction, and the light pdf of the next emission */
CONST u32 RECORD_WEIGHTS = 2u; /* its pdf by area, its depth, and the BSDF towards the light and the next vertex */
CONST u32 RECORD_SAMPLES = 3u; /* the direction and pdf of the light sample, and of the BSDF sample */
CONST u32 RECORD_PLANE_COUNT = 4u;

KERNEL_FN void forget_reconnection(Uvec4Buffer records, u32 slot) {
    records.at[channel_index(RECORD_HIT, slot)].x = NONE;
}

KERNEL_FN vec3 prefix_throughput(Uvec4Buffer records, u32 slot) {
    return unpack_color(records.at[channel_index(RECORD_PREFIX, slot)].xy);
}

/* Guiding changes the pdf of a path's first direction, which the path itself does not carry. */
KERNEL_FN void record_first_pdf(Uvec4Buffer records, u32 slot, f32 pdf) {
    records.at[channel_index(RECORD_WEIGHTS, slot)].x = floatBitsToUint(pdf);
}

/* `bsdfs` are towards the light and the next vertex, and `samples` is the plane of that name. */
KERNEL_FN void write_reconnection(Uvec4Buffer records, PathVertex vertex, uvec2 bsdfs, uvec4 samples) {
    Path path = vertex.path;
    f32 pdf = path.depth == 1u ? uintBitsToFloat(records.at[channel_index(RECORD_WEIGHTS, path.slot)].x) : path.pdf;
    f32 area_pdf =
        pdf * ratio(-dot(path.ray.direction, vertex.surface.geometric_normal), square(vertex.surface.distance));
    records.at[channel_index(RECORD_HIT, path.slot)] = pack_hit(vertex.surface.hit);
    records.at[channel_index(RECORD_PREFIX, path.slot)] =
        join_words(pack_color(path.throughput), uvec2(pack_fractions(path.specular_fraction), 0u));
    records.at[channel_index(RECORD_WEIGHTS, path.slot)] =
        join_words(uvec2(floatBitsToUint(area_pdf), path.depth), bsdfs);
    records.at[channel_index(RECORD_SAMPLES, path.slot)] = samples;
}

KERNEL_FN void record_reconnection(Uvec4Buffer records, PathVertex vertex, DirectLight direct, BsdfSample scattered) {
    write_reconnection(records, vertex,
                       uvec2(pack_radiance(direct.bsdf), pack_radiance(scattered.diffuse + scattered.specular)),
                       uvec4(pack_direction(direct.shadow.ray.direction), floatBitsToUint(direct.pdf),
                             pack_direction(scattered.wi), floatBitsToUint(scattered.pdf)));
}

/* Beside a radiance cache, which does the same, a matte vertex is taken to send one radiance to every pixel (Ouyang et
 * al. 2021). All its light is then one suffix, whose direction is its normal and whose light pdf is this mark. */
CONST f32 MATTE_SUFFIX = -1.0f;

KERNEL_FN bool reconnects_as_matte(PathVertex vertex) {
    return has_feature(HOOK_CACHE) && is_reconnection_vertex(vertex) && is_matte(vertex);
}

/* Gives the path that gathers that suffix. */
KERNEL_FN Path record_matte_reconnection(Uvec4Buffer records, PathVertex vertex) {
    write_reconnection(records, vertex, uvec2(0u, pack_radiance(vec3(1.0f))),
                       uvec4(0u, floatBitsToUint(MATTE_SUFFIX), pack_direction(vertex.surface.geometric_normal),
                             floatBitsToUint(1.0f)));
    Path path = vertex.path;
    path.throughput = vec3(1.0f);
    path.flags = (path.flags & ~PATH_CONNECTABLE) | PATH_IS_SUFFIX;
    return path;
}

KERNEL_FN Contribution restir_weigh_emission(Uvec4Buffer records, Path path, Emission emission, f32 light_pdf,
                                             Contribution found) {
    if (path_has(path, PATH_LEFT_RECONNECTION)) { /* its MIS weight depends on the pixel that reuses it */
        records.at[channel_index(RECORD_PREFIX, path.slot)].w = floatBitsToUint(light_pdf);
        return contribution_of(path.throughput * emission.radiance, vec3(0.0f), CHANNEL_NEXT_EMISSION);
    }
    return found;
}

#endif
