/* The hybrid shift (Lin et al. 2022): a sample's value in another pixel. The new path replays the sample's random
 * numbers through mirrors, glass and sharp lobes, then joins its reconnection vertex. A shift fails unless the new
 * path would itself have chosen that vertex, which makes it a bijection.
 *
 * Shifts that reconnect at the first hit have a kernel here. The others go through the integrator, with HOOK_REPLAY. */
#ifndef KERNEL_RESTIR_SHIFT_H
#define KERNEL_RESTIR_SHIFT_H

#include "kernel/path/queue.h"
#include "kernel/restir/indirect_reservoir.h"
#include "kernel/restir/reconnection.h"

CONST u32 SHIFT_FROM_HISTORY = 0u; /* the last frame's sample, into this pixel */
CONST u32 SHIFT_TO_HISTORY = 1u;   /* this pixel's fresh sample, into the last frame's pixel */
CONST u32 SHIFT_FROM_PARTNER = 2u; /* the sample of its partner in the first turn, and so on */

/* One shift for each pixel. */
STRUCT(Shift) {
    u32 kind;
    Reuse reuse;
    Uvec2Input reservoirs; /* that the samples come from */
    HitInput camera_hits;  /* of the frame that they go to */
    Uvec4Input materials;
};

/* The slots that a pixel's shift goes from and to; NONE if it has none. */
KERNEL_FN uvec2 shift_slots(Shift shift, u32 slot) {
    ivec2 pixel = pixel_of_slot(slot, FRAME.width);
    if (shift.kind >= SHIFT_FROM_PARTNER)
        return uvec2(partner_slot(shift.reuse, pixel, shift.kind - SHIFT_FROM_PARTNER), slot);
    u32 before = reused_slot(shift.reuse, pixel);
    return shift.kind == SHIFT_FROM_HISTORY ? uvec2(before, slot) : uvec2(slot, before);
}

/* These three are for a pixel that has a shift. */
KERNEL_FN IndirectReservoir shift_reservoir(Shift shift, u32 slot) {
    return indirect_load(shift.reservoirs, shift_slots(shift, slot).x);
}
KERNEL_FN uvec4 shift_material(Shift shift, u32 slot) { return shift.materials.at[shift_slots(shift, slot).y]; }

KERNEL_FN PathStart shift_start(Shift shift, u32 slot) {
    u32 to = shift_slots(shift, slot).y;
    IndirectReservoir reservoir = shift_reservoir(shift, slot);
    Ray ray = frame_ray(pixel_of_slot(slot, FRAME.width));
    if (shift.kind == SHIFT_TO_HISTORY) {
        vec2 place = vec2(pixel_of_slot(to, FRAME.previous_width)) + 0.5f + FRAME.previous_view.jitter;
        ray = view_ray(FRAME.previous_view, place / previous_size(), vec2(0.0f));
    }
    PathStart start;
    start.path = path_from_camera(ray, reservoir.points, slot);
    if (reservoir.part == PART_REPLAYED) start.path.flags |= PATH_REPLAYS_LIGHT;
    start.hit = shift.camera_hits.at[to];
    start.exists = start.hit.triangle != NONE && reservoir.weights.contribution > 0.0f;
    return start;
}

KERNEL_FN Ray ray_to_surface(Path path, Surface to) {
    return ray_between(path.ray.origin, to.position + to.geometric_normal * (2.0f * to.error));
}

/* `path` is on its way to the reconnection vertex, whose material does not matter. */
KERNEL_FN ShadowRay join_matte_suffix(Path path, IndirectReservoir reservoir) {
    Surface to = surface_at(reservoir.hit, path.ray, 0.0f, 0.0f);
    ShadowRay joined = no_shadow_ray();
    if (dot(to.geometric_normal, reservoir.direction) <= 0.0f || path.bounces >= FRAME.max_bounces || is_too_near(to))
        return joined;
    f32 geometry = ratio(-dot(path.ray.direction, to.geometric_normal), square(to.distance));
    joined.contribution =
        contribution_of(path.throughput * reservoir.radiance * geometry, path.specular_fraction, CHANNEL_SCATTERED);
    joined.ray = ray_to_surface(path, to);
    return joined;
}

/* Joins the path to the sample's reconnection vertex. The shadow ray carries the shifted value, and no glass lets it
 * through. */
KERNEL_FN ShadowRay reconnect(PathVertex from, IndirectReservoir reservoir) {
    ShadowRay joined = no_shadow_ray();
    if (vertex_is_unlit(from) || from.is_interface || from.path.bounces >= FRAME.max_bounces ||
        is_reconnection_vertex(from))
        return joined;
    vec3 wi = normalize_or(hit_position(reservoir.hit) - from.surface.position, -from.surface.geometric_normal);
    BsdfSample scattered = bsdf_sample_along(from.bsdf, wi, bsdf_evaluate(from.bsdf, wi), 1.0f);
    Path path = restir_scatter(from, scattered, false, path_scatter(from, scattered));
    if (!path_has(path, PATH_CONNECTABLE)) return joined;

    if (reservoir.light_pdf == MATTE_SUFFIX) return join_matte_suffix(path, reservoir);

    PathVertex to = vertex_at(path, reservoir.hit);
    if (!is_reconnection_vertex(to) || reconnects_as_matte(to)) return joined;
    BsdfValue value = bsdf_evaluate(to.bsdf, reservoir.direction);
    f32 weight = ratio(-dot(wi, to.surface.geometric_normal), square(to.surface.distance));
    if (reservoir.light_pdf > 0.0f)
        weight *= reservoir.part == PART_LIGHT_SAMPLE ? power_heuristic(reservoir.light_pdf, value.pdf)
                                                      : power_heuristic(value.pdf, reservoir.light_pdf);
    joined.contribution =
        contribution_of(path.throughput * (value.diffuse + value.specular) * reservoir.radiance * weight,
                        path.specular_fraction, CHANNEL_SCATTERED);
    joined.ray = ray_to_surface(path, to.surface);
    return joined;
}

/* Whether a replayed path has come to the vertex from which it reconnects. */
KERNEL_FN bool replay_reconnects(Shift shift, Path path) {
    return !path_has(path, PATH_REPLAYS_LIGHT) && path.depth + 1u == shift_reservoir(shift, path.slot).depth;
}

/* Of all that a replayed path finds, only the replayed part of a sample is its value. */
KERNEL_FN Contribution replay_keep_light(Path path, Contribution found) {
    bool kept = path_has(path, PATH_REPLAYS_LIGHT) && found.channel == CHANNEL_REPLAYED;
    return contribution_of(kept ? found.radiance : vec3(0.0f), found.specular_fraction, CHANNEL_SCATTERED);
}

STRUCT(ShiftSamples) {
    Wave wave;
    Shift shift;
    Uvec4Buffer values;
    ShadowQueue shadows; /* whose rays add their values if nothing blocks them */
    IndexQueue replayed;
    u32 tests_visibility; /* else the values are stored at once */
};

/* Kernel, over the wave's pixels. */
KERNEL_FN void shift_samples(ShiftSamples pass, u32 x, u32 row) {
    u32 slot = slot_at(pixel_at(x, pass.wave.first_row + row));
    uvec2 slots = shift_slots(pass.shift, slot);
    ShadowRay joined = no_shadow_ray();
    if (slots.x != NONE && slots.y != NONE) {
        PathStart start = shift_start(pass.shift, slot);
        IndirectReservoir reservoir = shift_reservoir(pass.shift, slot);
        if (start.exists && (reservoir.part == PART_REPLAYED || reservoir.depth > 1u))
            queue_append(pass.replayed, slot - first_slot(pass.wave));
        else if (start.exists)
            joined = reconnect(first_vertex(start.path, start.hit, shift_material(pass.shift, slot)), reservoir);
    }
    bool is_queued = pass.tests_visibility != 0u && carries_light(joined.contribution.radiance);
    pass.values.at[slot] = pack_lobe_radiance(
        is_queued ? no_radiance()
                  : split_radiance(joined.contribution.radiance, joined.contribution.specular_fraction));
    if (is_queued) queue_shadow_ray(pass.shadows, joined, slot);
    count(frame_has(FRAME_RESTIR_PT) ? COUNTER_PT_VISIBILITY_RAYS : COUNTER_GI_VISIBILITY_RAYS, is_queued ? 1u : 0u);
}

#endif
