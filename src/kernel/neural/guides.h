/* What the networks and their filters are told of each rendered pixel. Nothing here is learnt, and training reads just
 * these buffers, so it needs no copy of the renderer's logic.
 *
 * Features hold light only as ratios to the level of the light nearby, and lengths only in pixels. So they are the same
 * at any exposure, scene scale and picture size. */
#ifndef KERNEL_NEURAL_GUIDES_H
#define KERNEL_NEURAL_GUIDES_H

#include "kernel/denoise/edges.h"
#include "kernel/neural/tensor.h"

/* The guides are one picture of quads of half floats for each of these. */
CONST u32 GUIDE_PLANE = 0u;   /* a float32 depth in pixel widths, in the place of two; its slopes along x and y */
CONST u32 GUIDE_NORMAL = 1u;  /* in view space */
CONST u32 GUIDE_NOISE = 2u;   /* the standard deviation of each signal's running mean */
CONST u32 GUIDE_LEVEL = 3u;   /* each signal's luminance nearby */
CONST u32 GUIDE_WEIGHTS = 4u; /* Footprint.weights */
CONST u32 GUIDE_CORNER = 5u;  /* Footprint.corner less the pixel, as two i32s */
/* Of the nearest surface nearby: its motion in pixels, how far that is from the pixel's own, and the frames that
 * history may count for, which are 0 if no pixel nearby has any. */
CONST u32 GUIDE_MOTION = 6u;
CONST u32 GUIDE_HINTS = 7u;   /* features that the blend takes as they are */
CONST u32 GUIDE_SAMPLES = 8u; /* and on, for each signal: the light that this frame alone found */
CONST u32 GUIDE_COUNT = GUIDE_SAMPLES + SIGNAL_COUNT;

KERNEL_FN u32 guide_index(u32 guide, u32 slot) { return guide * FRAME.width * FRAME.height + slot; }
KERNEL_FN vec4 read_guide(Uvec2Input guides, u32 guide, u32 slot) {
    return unpack_halves(guides.at[guide_index(guide, slot)]);
}

CONST f32 LEAST_LEVEL = 1e-5f;
CONST f32 LEAST_RATIO = 1.0f / 64.0f;
CONST f32 LEAST_NOISE = 0.005f; /* of the level */
CONST f32 LARGEST_MASS = 16.0f; /* frames */
CONST f32 STEEPEST_SLOPE = 32.0f;
CONST u32 LEVEL_BLOCK = 8u; /* pixels along a side */

/* Light as a feature. */
KERNEL_FN vec3 log_ratio(vec3 light, vec3 level) { return log2(light / level + LEAST_RATIO) * (1.0f / 3.0f); }

KERNEL_FN u32 block_count(u32 pixels) { return (pixels + LEVEL_BLOCK - 1u) / LEVEL_BLOCK; }

STRUCT(SumLevels) {
    GBuffer gbuffer;
    Uvec4Input signals;
    Vec4Buffer sums; /* of the square roots of the signals' luminance, which a lamp does not swamp; and of the pixels */
};

/* Kernel, over the picture's blocks. */
KERNEL_FN void sum_levels(SumLevels pass, u32 x, u32 y) {
    vec4 sum = vec4(0.0f);
    for (u32 i = 0u; i < LEVEL_BLOCK * LEVEL_BLOCK; i++) {
        u32 slot = clamped_slot(pixel_at(x * LEVEL_BLOCK, y * LEVEL_BLOCK) + pixel_of_slot(i, LEVEL_BLOCK));
        if (!is_sky(geometry_at(pass.gbuffer, slot))) sum += vec4(sqrt(signal_luminances(pass.signals.at[slot])), 1.0f);
    }
    pass.sums.at[y * block_count(FRAME.width) + x] = sum;
}

KERNEL_FN vec3 level_at(Vec4Input sums, ivec2 pixel) {
    vec2 place = (vec2(pixel) + 0.5f) / f32(LEVEL_BLOCK) - 0.5f;
    vec4 weights = bilinear_weights(fract(place)), sum = vec4(0.0f);
    u32 columns = block_count(FRAME.width);
    UNROLL for (u32 tap = 0u; tap < 4u; tap++) {
        ivec2 block = clamp_pixel(ivec2(floor(place)) + tap_offset(tap), columns, block_count(FRAME.height));
        sum += sums.at[u32(block.y) * columns + u32(block.x)] * weights[tap];
    }
    vec3 root = sum.xyz * ratio(1.0f, sum.w);
    return root * root + LEAST_LEVEL;
}

STRUCT(GuideNetworks) {
    GBuffer gbuffer;
    Uvec2Input motions, albedos;
    Uvec4Input samples;          /* this frame's signals */
    Uvec4Input signals, history; /* as fix_history leaves them */
    Vec4Input level_sums;
    Tensor features;
    Uvec2Buffer guides;
    /* At history_index: each signal's running mean, and its mass, which is the frames in that mean, or 0 for the sky.
     */
    Uvec2Buffer lights;
    u32 has_history;
};

/* The depth in pixel widths, which in perspective grow with it, and its slopes. */
KERNEL_FN vec3 pixel_plane(GBuffer gbuffer, ivec2 pixel, PixelGeometry geometry) {
    if (is_sky(geometry)) return vec3(0.0f);
    vec3 normal = pixel_surface_at(gbuffer, slot_at(pixel)).plane_normal;
    f32 facing = dot(normal, view_axis(FRAME.view, film_point(pixel, FRAME.view.jitter + 0.5f)).direction);
    vec2 tilt = vec2(dot(normal, FRAME.view.right.xyz), dot(normal, FRAME.view.up.xyz)) * FRAME.view.span /
                (render_size() * FRAME.view.pixel_size);
    vec2 slopes = clamp(tilt * (-facing / (facing * facing + 1e-6f)), -STEEPEST_SLOPE, STEEPEST_SLOPE);
    f32 depth = FRAME.view.orthographic != 0u ? geometry.depth : log(max(geometry.depth, 1e-20f));
    return finite_or_zero(vec4(depth / FRAME.view.pixel_size, slopes.x, slopes.y, 0.0f)).xyz;
}

/* What the 3 x 3 pixels round one show. */
STRUCT(Surroundings) {
    Motion front; /* of the nearest, with the taps of them all */
    f32 edge;     /* from 0 on one plane to 1 at a silhouette */
};

CONST f32 EDGE_STEP = 8.0f;     /* pixel widths off the plane that count as half an edge */
CONST f32 SURFACES_MEET = 0.5f; /* as an edge */

KERNEL_FN Surroundings survey(GuideNetworks pass, ivec2 pixel, f32 depth, vec2 slopes) {
    u32 nearest = slot_at(pixel), own = pass.gbuffer.surfaces.at[nearest].x, taps = 0u;
    f32 least_depth = depth, per_width = ratio(1.0f, view_pixel_width(FRAME.view, depth));
    Surroundings found;
    found.edge = 0.0f;
    UNROLL for (u32 place = 0u; place < 9u; place++) {
        u32 other = clamped_slot(pixel + block_offset(place));
        f32 other_depth = geometry_at(pass.gbuffer, other).depth;
        f32 height = min(abs((other_depth - depth) * per_width - dot(slopes, vec2(block_offset(place)))), 1e6f);
        found.edge = max(found.edge, squash(height / EDGE_STEP));
        if (pass.gbuffer.surfaces.at[other].x != own) found.edge = max(found.edge, SURFACES_MEET);
        if (other_depth < least_depth) nearest = other;
        least_depth = min(least_depth, other_depth);
        taps |= unpack_motion(pass.motions.at[other]).taps;
    }
    found.front = unpack_motion(pass.motions.at[nearest]);
    found.front.taps = taps;
    return found;
}

/* A hit ratio as a feature: the logarithm of the distance in pixels. */
KERNEL_FN f32 hit_reach(f32 hit_ratio, f32 depth) {
    return 0.1f * log2(1.0f + min(hit_ratio * ratio(depth, view_pixel_width(FRAME.view, depth)), 1e4f));
}

/* One number for each signal. */
STRUCT(SignalState) {
    vec3 brightness, level, noise;
    vec3 frames;
    vec3 lag;   /* how far the last few frames lie above the mean, from -1 to 1 */
    vec3 share; /* of the pixel's light */
};

KERNEL_FN SignalState signal_state(GuideNetworks pass, ivec2 pixel) {
    u32 slot = slot_at(pixel);
    SignalState state;
    state.brightness = signal_luminances(pass.signals.at[slot]);
    state.level = level_at(pass.level_sums, pixel);
    state.noise = unpack_deviations(pass.signals.at[slot].w) + LEAST_NOISE * state.level;
    FOR_SIGNALS(signal) {
        SignalHistory history = history_at(pass.history, slot, signal);
        f32 lag = history.fast_mean - state.brightness[signal];
        state.frames[signal] = max(history.frames, 1.0f);
        state.lag[signal] = lag / (abs(lag) + history.deviation + state.noise[signal]);
        state.share[signal] =
            state.level[signal] * luminance(signal_albedo(unpack_albedos(pass.albedos.at[slot]), signal));
    }
    state.share *= ratio(1.0f, 3.0f * average(state.share));
    return state;
}

KERNEL_FN void set_guide(GuideNetworks pass, u32 guide, u32 slot, vec4 values) {
    pass.guides.at[guide_index(guide, slot)] = pack_finite(values);
}

KERNEL_FN vec2 motion_in_pixels(Motion motion) {
    return FRAME.rest_frames > 0u ? vec2(0.0f) : motion.offset * render_size();
}

KERNEL_FN void guide_history(GuideNetworks pass, ivec2 pixel, Surroundings around, SignalState state) {
    u32 slot = slot_at(pixel);
    Motion motion = unpack_motion(pass.motions.at[slot]);
    Footprint past = pass.has_history != 0u ? pixel_footprint(pixel, motion) : footprint_of(vec2(0.0f), 0u);
    vec2 front = motion_in_pixels(around.front);
    bool has_past = pass.has_history != 0u && (around.front.taps != 0u || FRAME.rest_frames > 0u);
    set_guide(pass, GUIDE_WEIGHTS, slot, past.weights);
    pass.guides.at[guide_index(GUIDE_CORNER, slot)] = uvec2(u32(past.corner.x - pixel.x), u32(past.corner.y - pixel.y));
    set_guide(
        pass, GUIDE_MOTION, slot,
        vec4(front, vec2(length(front - motion_in_pixels(motion)), has_past ? around.front.lifetime - 1.0f : 0.0f)));
    set_guide(pass, GUIDE_HINTS, slot,
              vec4(past.match, inversesqrt(state.frames[SIGNAL_INDIRECT]), around.edge, state.share[SIGNAL_SPECULAR]));
}

/* The features' last quad is the filter's own past: see recall_light. */
CONST u32 RECALLED_QUAD = 7u;

/* Kernel, over the features, which repeat the picture's last row and column. */
KERNEL_FN void guide_networks(GuideNetworks pass, u32 x, u32 y) {
    ivec2 place = pixel_at(x, y), pixel = clamp_pixel(place, FRAME.width, FRAME.height);
    u32 slot = slot_at(pixel);
    PixelGeometry geometry = geometry_at(pass.gbuffer, slot);
    Signals signals = unpack_signals(pass.signals.at[slot]), samples = unpack_signals(pass.samples.at[slot]);
    SignalState state = signal_state(pass, pixel);
    vec3 plane = pixel_plane(pass.gbuffer, pixel, geometry);
    Surroundings around = survey(pass, pixel, geometry.depth, plane.yz);
    vec3 normal = vec3(dot(geometry.normal, FRAME.view.right.xyz), dot(geometry.normal, FRAME.view.up.xyz),
                       dot(geometry.normal, FRAME.view.forward.xyz));
    f32 albedo = luminance(unpack_albedos(pass.albedos.at[slot]).diffuse),
        speed = length(motion_in_pixels(unpack_motion(pass.motions.at[slot])));
    f32 diffuse_reach = hit_reach(history_at(pass.history, slot, SIGNAL_INDIRECT).mean.w, geometry.depth),
        specular_reach = hit_reach(history_at(pass.history, slot, SIGNAL_SPECULAR).mean.w, geometry.depth);

    set_feature(pass.features, place, 0u, vec4(log_ratio(state.brightness, state.level), geometry.roughness));
    set_feature(pass.features, place, 1u, vec4(log_ratio(state.noise, state.level), sqrt(saturate(albedo))));
    set_feature(pass.features, place, 2u, vec4(1.0f / sqrt(state.frames), FRAME.rest_frames > 0u ? 1.0f : 0.0f));
    set_feature(pass.features, place, 3u, vec4(state.lag, squash(0.25f * speed)));
    set_feature(pass.features, place, 4u, vec4(sqrt(state.share), diffuse_reach));
    set_feature(
        pass.features, place, 5u,
        vec4(normal.x, normal.y, squash(8.0f * normal_turn(pass.gbuffer, pixel, geometry.normal)), specular_reach));
    set_feature(pass.features, place, 6u,
                vec4(log_ratio(signal_luminances(pass.samples.at[slot]), state.level), around.edge));
    if (!is_inside(place, FRAME.width, FRAME.height)) return;

    FOR_SIGNALS(signal) {
        f32 mass = is_sky(geometry) ? 0.0f : min(state.frames[signal], LARGEST_MASS);
        pass.lights.at[history_index(slot, signal)] = pack_finite(vec4(signals.light[signal], mass));
        set_guide(pass, GUIDE_SAMPLES + signal, slot, vec4(samples.light[signal], 0.0f));
    }
    pass.guides.at[guide_index(GUIDE_PLANE, slot)] = uvec2(floatBitsToUint(plane.x), packHalf2x16(plane.yz));
    set_guide(pass, GUIDE_NORMAL, slot, vec4(normal, 0.0f));
    set_guide(pass, GUIDE_NOISE, slot, vec4(state.noise, 0.0f));
    set_guide(pass, GUIDE_LEVEL, slot, vec4(state.level, 0.0f));
    guide_history(pass, pixel, around, state);
}

#endif
