/* Subsurface scattering by random walk (Chiang, Kutz and Burley 2016). A path that has entered a surface scatters in a
 * homogeneous medium until it meets that surface again, and leaves there as from a white diffuse one.
 *
 * A bright medium keeps a few paths for thousands of steps, which would hold up a whole wave. So after a set number of
 * steps, diffusion theory finishes the walk with one chord. */
#ifndef KERNEL_PATH_SUBSURFACE_WALK_H
#define KERNEL_PATH_SUBSURFACE_WALK_H

#include "kernel/path/vertex.h"

CONST u32 STILL_WALK_STEPS = 128u;
CONST u32 FRAME_WALK_STEPS = 4u;
CONST u32 WALK_CROSSING_LIMIT = 16u; /* other surfaces that a walk passes */
CONST f32 WALK_ROULETTE_THROUGHPUT = 0.1f;
CONST f32 LONGEST_CHORD = 1e18f;
CONST f32 STRONGEST_ASYMMETRY = 0.95f;

STRUCT(WalkMedium) {
    vec3 extinction, albedo; /* for each scene unit, and of one scattering */
    f32 asymmetry;
    vec3 similarity; /* van de Hulst's s, the root of (1 - albedo) / (1 - albedo asymmetry) */
};

/* The medium whose half-space reflects the subsurface colour under diffuse light: van de Hulst's formula, inverted
 * (Kulla and Conty 2017). */
KERNEL_FN WalkMedium walk_medium(Surface entry) {
    vec3 c = subsurface_color(entry.point);
    WalkMedium medium;
    medium.asymmetry = clamp(SCENE.material_layers.at[entry.point.material].subsurface_anisotropy, -STRONGEST_ASYMMETRY,
                             STRONGEST_ASYMMETRY);
    /* The formula makes a dark medium that scatters backward too bright. This is fitted to simulated walks. */
    f32 backward = max(-medium.asymmetry, 0.0f);
    c *= 1.0f - (1.0f - c) * (1.0f - c) * (0.1f * backward * (1.0f + backward));
    medium.similarity = clamp(4.09712f + 4.20863f * c - sqrt(9.59217f + (41.6808f + 17.7126f * c) * c), 0.0f, 1.0f);
    vec3 squared = medium.similarity * medium.similarity;
    medium.albedo = (1.0f - squared) / (1.0f - squared * medium.asymmetry);
    medium.extinction =
        1.0f / max(subsurface_radius(entry.point), vec3(max(LEAST_RADIUS_IN_ERRORS * entry.error, 1e-12f)));
    return medium;
}

/* The surfaces that bound a walk: those of its material, and those of its object that scatter too. */
STRUCT(WalkBoundary) {
    u32 material, instance, owner;
    bool entered_front;
};

KERNEL_FN bool bounds_walk(WalkBoundary boundary, Surface surface) {
    return surface.point.material == boundary.material ||
           (has_flag(material_flags(surface), MATERIAL_HAS_SUBSURFACE) && surface.hit.instance == boundary.instance &&
            SCENE.parts.at[surface.corners.w].owner == boundary.owner);
}

/* All three channels share one walk. Its steps follow one channel's density, and its weight is the balance heuristic's
 * over the three (Wilkie et al. 2014). */
STRUCT(WalkWeight) {
    vec3 value, densities;
};

KERNEL_FN WalkWeight walk_weight_times(WalkWeight weight, vec3 value, vec3 densities) {
    densities *= weight.densities;
    f32 scale = ratio(1.0f, densities.x + densities.y + densities.z);
    weight.value *= value * scale;
    weight.densities = densities * scale;
    return weight;
}

/* (1 - exp(-2 x)) / 2 x. */
KERNEL_FN vec3 mean_decay(vec3 x) {
    x = max(x, vec3(1e-3f));
    return (1.0f - exp(-2.0f * min(x, vec3(40.0f)))) / (2.0f * x);
}

/* The weight of light that diffuses out by the end of a chord that is `chosen` away, when the other is `other` away. It
 * is the Poisson kernel of a half-space with absorption, times the escape from its very edge. Absorption also makes the
 * other end matter less than it does to Brownian motion. */
KERNEL_FN vec3 diffused_weight(WalkMedium medium, f32 chosen, f32 other) {
    vec3 s = medium.similarity, transport = medium.extinction * (1.0f - medium.albedo * medium.asymmetry);
    vec3 decay = transport * s * sqrt(3.0f - 2.0f * s * s), depth = min(decay * chosen, vec3(80.0f));
    return (1.0f + depth) * exp(-depth) / (1.0f + s) * mean_decay(decay * other) / mean_decay(decay * (chosen + other));
}

/* Where a ray of the walk ends. */
STRUCT(WalkExit) {
    vec3 position, outward;
    f32 distance; /* FAR if it meets no boundary */
    f32 error;
};

/* The path as it arrives from outside at the point where it comes out, or with no throughput if it is absorbed. `hit`
 * is where it entered. One loop holds the only call to the tracer, since a GPU inlines each. */
KERNEL_FN Path subsurface_walk(Path path, Hit hit) {
    Ray ray = path.ray;
    Surface entry = surface_resolve_mix(surface_at(hit, ray, path.cone_width, 0.0f)); /* the ray still heads inward */
    WalkMedium medium = walk_medium(entry);
    WalkBoundary boundary;
    boundary.material = entry.point.material;
    boundary.instance = hit.instance;
    boundary.owner = SCENE.parts.at[entry.corners.w].owner;
    boundary.entered_front = entry.front;

    u32 bits = path_bits(path, DIMENSION_MEDIUM),
        step_limit = frame_has(FRAME_FREES_GLASS) ? FRAME_WALK_STEPS : STILL_WALK_STEPS;
    WalkWeight weight;
    weight.value = path.throughput;
    weight.densities = path.throughput * medium.albedo + 1e-3f * average(path.throughput);
    weight.densities *= ratio(1.0f, 3.0f * average(weight.densities));
    vec2 choices = path_pair(path, DIMENSION_MEDIUM);
    f32 density = choices.x < weight.densities.x                        ? medium.extinction.x
                  : choices.x < weight.densities.x + weight.densities.y ? medium.extinction.y
                                                                        : medium.extinction.z;

    WalkExit found, first_end;
    found.position = found.outward = vec3(0.0f);
    found.distance = FAR;
    found.error = 0.0f;
    first_end = found;
    vec3 start = ray.origin;
    f32 reach = -log(1.0f - choices.y) / density, passed = 0.0f;
    u32 step = 0u, crossings = 0u, nesting = 0u;
    bool goes_on = true;
    while (goes_on) {
        ray.distance = reach - passed;
        Hit met = trace_closest(ray);
        found.distance = FAR;
        if (met.triangle != NONE) {
            Surface surface = surface_resolve_mix(surface_at(met, ray, 0.0f, 0.0f));
            bool bounds = bounds_walk(boundary, surface), leaves = surface.front != boundary.entered_front;
            passed += surface.distance;
            if (!bounds || !leaves || nesting > 0u) { /* parts that overlap make one body */
                if (bounds) nesting = leaves ? nesting - 1u : nesting + 1u;
                ray.origin = offset_ray_origin(surface, ray.direction, true);
                goes_on = ++crossings < WALK_CROSSING_LIMIT;
                if (!goes_on) step = step_limit + 1u;
                continue;
            }
            found.position = surface.position;
            found.outward = -surface.geometric_normal;
            found.distance = passed;
            found.error = surface.error;
        }
        bits = hash(bits + 0x9e3779b9u);
        if (step < step_limit) {
            vec3 transmittance = exp(-min(medium.extinction * min(found.distance, reach), vec3(80.0f)));
            vec3 densities = found.distance < FAR ? transmittance : transmittance * medium.extinction;
            weight = walk_weight_times(weight, found.distance < FAR ? densities : densities * medium.albedo, densities);
            f32 survival =
                min(max_component(weight.value) / (WALK_ROULETTE_THROUGHPUT * max_component(path.throughput)), 1.0f);
            goes_on = found.distance == FAR && unit_float(hash(bits + 1u)) < survival;
            if (goes_on) weight.value /= survival;
            start += ray.direction * reach;
            vec3 turn = sample_henyey_greenstein(unpackUnorm2x16(hash(bits + 2u)),
                                                 step + 1u < step_limit ? medium.asymmetry : 0.0f);
            ray.direction = normalize(to_world(basis_about(ray.direction), turn));
            reach = step + 1u < step_limit ? -log(1.0f - unit_float(bits)) / density : FAR;
        } else if (step == step_limit) {
            first_end = found;
            ray.direction = -ray.direction;
        } else {
            goes_on = false;
        }
        ray.origin = start;
        passed = 0.0f;
        step++;
    }
    if (step > step_limit) {
        /* Brownian motion leaves a ball or a half-space at one end of a random chord, the nearer one the likelier
         * (Malmheden 1934). */
        f32 first = min(first_end.distance, LONGEST_CHORD), second = min(found.distance, LONGEST_CHORD);
        bool takes_first = unit_float(bits) * (first + second) < second;
        if (takes_first) found = first_end;
        weight.value *= diffused_weight(medium, takes_first ? first : second, takes_first ? second : first);
    }
    path.throughput = found.distance < FAR ? weight.value : vec3(0.0f);
    if (found.distance < FAR)
        path.ray = ray_from(found.position + found.outward * (2.0f * found.error), -found.outward, FAR);
    return path;
}

#endif
