/* Path guiding at a vertex: which way the path goes, whether that is worth a ray, and what it records for training. */
#ifndef KERNEL_GUIDING_GUIDE_H
#define KERNEL_GUIDING_GUIDE_H

#include "kernel/guiding/field.h"
#include "kernel/path/vertex.h"

CONST f32 GUIDED_FRACTION = 0.65f; /* of the diffuse lobe's samples; the rest cover what the field has missed */
CONST f32 SAFE_WORTH = 0.5f; /* a path that is expected to bring this fraction of its pixel's light always goes on */
CONST f32 LEAST_GUIDED_SURVIVAL = 0.1f;
CONST u32 GUIDED_ROULETTE_DEPTH_LIMIT = 64u;
CONST f32 WIDE_ALPHA = 0.3f; /* a wider lobe trains the distribution as a diffuse one does */

STRUCT(Guiding) {
    GuidingField field;
    RecordedVertexBuffer records; /* RECORDED_VERTEX_LIMIT for each slot */
    u32 guides, trains;
};

/* What the field says about one vertex. */
STRUCT(Guide) {
    u32 cell;
    f32 probability; /* of a direction from the cell's distribution, which the diffuse lobe gives up */
    f32 pixel_estimate;
    f32 survival; /* the probability that the path goes on; 0 to leave that to its throughput */
};

KERNEL_FN Guide no_guide(Path path) {
    Guide guide;
    guide.cell = NONE;
    guide.probability = guide.survival = 0.0f;
    guide.pixel_estimate = path.pixel_estimate;
    return guide;
}

KERNEL_FN bool has_guiding_cell(PathVertex vertex) { return !vertex.is_interface && !bsdf_is_all_delta(vertex.bsdf); }

/* Only a vertex that takes its light from one side has its directions guided. */
KERNEL_FN u32 guiding_facing(PathVertex vertex) {
    return bsdf_is_phase(vertex.bsdf) || bsdf_has(vertex.bsdf, LOBE_TRANSMITS) ? FACING_ANY
                                                                               : facing_of(vertex.surface.normal);
}

KERNEL_FN u32 guiding_cell_of(GuidingField field, PathVertex vertex) {
    return has_guiding_cell(vertex) ? guiding_cell_at(field, vertex.surface.position, guiding_facing(vertex)) : NONE;
}

/* What a unit of the field's radiance here would add to the pixel. */
KERNEL_FN f32 vertex_weight(PathVertex vertex) {
    return average(vertex.path.throughput * (vertex.bsdf.diffuse_albedo + vertex.bsdf.specular_albedo));
}

/* Survival follows the fraction of its pixel's light that the path is expected to bring: adjoint-driven Russian
 * roulette (Vorba and Krivanek 2016). */
KERNEL_FN Guide guide_at(GuidingField field, PathVertex vertex) {
    Guide guide = no_guide(vertex.path);
    guide.cell = guiding_cell_of(field, vertex);
    if (guide.cell != NONE) {
        PREFETCH(field.cdfs.at[cdf_start(guide.cell, CDF_LIGHTS)]);
        PREFETCH(field.cdfs.at[cdf_start(guide.cell, CDF_MARGINAL)]);
    }
    /* A frame's paths soon end in its radiance cache, so only their first direction is worth guiding. */
    if (guide.cell == NONE || guiding_facing(vertex) == FACING_ANY ||
        (has_feature(HOOK_REALTIME) && vertex.path.depth > 0u))
        return guide;
    GuidingCell cell = field.cells.at[guide.cell];
    f32 weight = vertex_weight(vertex);
    guide.probability = GUIDED_FRACTION * cell.confidence * vertex.bsdf.diffuse.lobe.probability;
    if (has_feature(HOOK_REALTIME)) return guide;
    if (!path_has(vertex.path, PATH_SCATTERED))
        guide.pixel_estimate = weight * (cell.direct + cell.indirect);
    else if (guide.pixel_estimate > 1e-20f && vertex.path.bounces + 1u >= FRAME.min_bounces &&
             vertex.path.depth < GUIDED_ROULETTE_DEPTH_LIMIT)
        guide.survival =
            clamp(sqrt(weight * cell.indirect / (guide.pixel_estimate * SAFE_WORTH)), LEAST_GUIDED_SURVIVAL, 1.0f);
    return guide;
}

/* What guiding adds to the BSDF's pdf of a direction. */
KERNEL_FN f32 guided_extra_pdf(GuidingField field, Guide guide, Bsdf bsdf, vec3 wi) {
    if (guide.probability <= 0.0f) return 0.0f;
    return guide.probability * (field_pdf(field, guide.cell, wi) - cosine_pdf(dot(wi, bsdf.frame.basis.z)));
}

/* bsdf_sample, with the cell's distribution in the mix. The sample's `pdf` stays the BSDF's own, which is all that MIS
 * against light samples needs. */
KERNEL_FN BsdfSample guided_sample(GuidingField field, Guide guide, Bsdf bsdf, f32 choice, vec2 u) {
    BsdfSample result;
    if (u.x < guide.probability) {
        result = bsdf_sample_failed(bsdf);
        result.wi = field_sample(field, guide.cell, vec2(min(u.x / guide.probability, ALMOST_ONE), u.y));
        result.flags = 0u;
    } else {
        bsdf.diffuse.lobe.probability -= guide.probability;
        result = bsdf_sample_direction(bsdf, choice, vec2(u.x - guide.probability, u.y));
        bsdf.diffuse.lobe.probability += guide.probability;
    }
    if (!needs_weight(result)) return result;
    return bsdf_weigh(bsdf, result.wi, guided_extra_pdf(field, guide, bsdf, result.wi));
}

KERNEL_FN bool is_recorded(Guiding guiding, Path path) {
    return guiding.trains != 0u && path.depth < RECORDED_VERTEX_LIMIT;
}
KERNEL_FN u32 record_index(Path path) { return path.slot * RECORDED_VERTEX_LIMIT + path.depth; }

/* The four steps of recording a vertex. `light` is all that the path has brought so far. */
KERNEL_FN void record_arrival(Guiding guiding, Path path, f32 light) {
    RecordedVertex record;
    record.x = record.y = record.z = record.weight = 0.0f;
    record.before = record.after = light;
    record.direction = NONE;
    record.details = 0u;
    guiding.records.at[record_index(path)] = record;
}

KERNEL_FN void record_vertex(Guiding guiding, PathVertex vertex, f32 light) {
    RecordedVertex record = guiding.records.at[record_index(vertex.path)];
    record.x = vertex.surface.position.x;
    record.y = vertex.surface.position.y;
    record.z = vertex.surface.position.z;
    record.weight = has_guiding_cell(vertex) ? vertex_weight(vertex) : 0.0f;
    record.after = light;
    record.details = guiding_facing(vertex);
    guiding.records.at[record_index(vertex.path)] = record;
}

KERNEL_FN void record_light_sample(Guiding guiding, Path path, u32 emitter) {
    guiding.records.at[record_index(path)].details |= cluster_of_emitter(emitter) << RECORDED_CLUSTER_SHIFT;
}

KERNEL_FN void record_direction(Guiding guiding, PathVertex vertex, BsdfSample scattered) {
    bool is_wide = vertex.bsdf.narrowest_alpha > WIDE_ALPHA && scattered.pdf > 0.0f;
    f32 fraction =
        is_wide ? 1.0f : saturate(ratio(average(scattered.diffuse), average(scattered.diffuse + scattered.specular)));
    guiding.records.at[record_index(vertex.path)].direction = pack_direction(scattered.wi);
    guiding.records.at[record_index(vertex.path)].details |= u32(i32(255.0f * fraction)) << RECORDED_FRACTION_SHIFT;
}

#endif
