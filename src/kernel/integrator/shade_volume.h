/* The stage that takes a path through a homogeneous medium. */
#ifndef KERNEL_INTEGRATOR_SHADE_VOLUME_H
#define KERNEL_INTEGRATOR_SHADE_VOLUME_H

#include "kernel/path/state.h"

STRUCT(FreeFlight) {
    vec3 weight;
    f32 distance; /* below the segment's length if the medium scatters */
};

KERNEL_FN bool path_may_scatter_in_volume(Path path) {
    return has_feature(FEATURE_RARE_LAYERS) && medium_scatters(top_medium(path.media));
}

/* Samples how far light gets along a segment. The distance follows the scattering of one colour channel, picked by
 * the throughput, and is weighted over all three by the balance heuristic; absorption only dims. */
KERNEL_FN FreeFlight shade_volume(Path path, f32 segment_length) {
    u32 medium = top_medium(path.media);
    FreeFlight flight;
    flight.distance = segment_length;
    flight.weight = vec3(1.0f);
    if (path_may_scatter_in_volume(path)) {
        vec2 u = path_pair(path, DIMENSION_MEDIUM);
        vec3 scattering = SCENE.media.at[medium].scattering.xyz;
        vec3 probabilities = path.throughput * ratio(1.0f, 3.0f * average(path.throughput));
        f32 density = u.x < probabilities.x                     ? scattering.x
                      : u.x < probabilities.x + probabilities.y ? scattering.y
                                                                : scattering.z;
        if (density > 0.0f) flight.distance = min(-log(1.0f - u.y) / density, segment_length);
        vec3 survival = exp(-min(scattering * min(flight.distance, 1e18f), vec3(100.0f)));
        vec3 event = flight.distance < segment_length ? scattering : vec3(1.0f);
        flight.weight = event * ratio(1.0f, dot(probabilities, event * survival));
    }
    flight.weight *= medium_transmittance(medium, flight.distance);
    return flight;
}

#endif
