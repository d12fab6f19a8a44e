/* Temporal anti-aliasing and upscaling of HDR radiance (Karis 2014), after the denoiser.
 *
 * The first pass works at the render size: it remodulates the signals, and finds each pixel's range of plausible
 * colours and its motion. The second works at the output size. While anything moves, history is short and clipped to
 * that range. A lamp or a glint that is smaller than a pixel is missing from many frames, so the range also holds what
 * the pixel has lately flickered by. At rest it is a plain running mean, which converges to the box filter of a
 * reference still. */
#ifndef KERNEL_FILM_TAA_H
#define KERNEL_FILM_TAA_H

#include "kernel/denoise/signals.h"
#include "kernel/film/display.h"
#include "kernel/film/residual.h"

KERNEL_FN vec3 to_ycocg(vec3 c) {
    return vec3(0.25f * (c.x + c.z) + 0.5f * c.y, 0.5f * (c.x - c.z), 0.5f * c.y - 0.25f * (c.x + c.z));
}
KERNEL_FN vec3 from_ycocg(vec3 c) { return vec3(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z); }

STRUCT(TaaGather) {
    GBuffer gbuffer;
    Uvec2Input motions;
    Uvec4Input signals, raw_signals;
    Remodulation remodulation;
    f32 clamp_sigma;
    u32 keeps_residuals; /* they then take the place of the ranges' half widths */
    Uvec4Buffer colors;  /* as half floats with the taps of history that are valid, and the motion */
    /* The middle and the half width of each range, in YCoCg. The middle's w is the frames that history may count for,
     * or 0 if no pixel nearby has any. */
    Uvec4Buffer ranges;
};

/* A group remodulates its tile and a border once, for all its pixels' neighbourhoods. */
CONST u32 TAA_TILE_WIDTH = 16u;
CONST u32 TAA_TILE_HEIGHT = 8u;
CONST u32 TAA_BORDERED_WIDTH = TAA_TILE_WIDTH + 2u;
CONST u32 TAA_BORDERED_SIZE = TAA_BORDERED_WIDTH * (TAA_TILE_HEIGHT + 2u);
GROUP_SHARED vec4 taa_tile[TAA_BORDERED_SIZE];      /* YCoCg, and the depth */
GROUP_SHARED vec4 residual_tile[TAA_BORDERED_SIZE]; /* w: the square of its length */

KERNEL_FN i32 tile_neighbour(u32 center, u32 place) {
    return i32(center) + block_offset(place).y * i32(TAA_BORDERED_WIDTH) + block_offset(place).x;
}

KERNEL_FN vec4 pooled_residual(u32 center) {
    f32 sum = 0.0f;
    UNROLL for (u32 place = 0u; place < 9u; place++) sum += residual_tile[tile_neighbour(center, place)].w;
    return vec4(residual_tile[center].xyz, sqrt(max(sum * (1.0f / 9.0f), residual_tile[center].w)));
}

/* `center` is the pixel's place in the tile. */
KERNEL_FN void gather_pixel(TaaGather pass, ivec2 pixel, u32 center) {
    u32 slot = slot_at(pixel), nearest = slot, taps = 0u, own_surface = pass.gbuffer.surfaces.at[slot].x;
    bool is_one_surface = true;
    vec3 sum = vec3(0.0f), sum_of_squares = vec3(0.0f);
    f32 least_depth = FAR;
    UNROLL for (u32 place = 0u; place < 9u; place++) {
        vec4 neighbour = taa_tile[tile_neighbour(center, place)];
        sum += neighbour.xyz;
        sum_of_squares += neighbour.xyz * neighbour.xyz;
        if (place % 2u == 0u && FRAME.rest_frames == 0u) { /* an edge moves with what is in front */
            u32 other = clamped_slot(pixel + block_offset(place));
            if (neighbour.w < least_depth) nearest = other;
            least_depth = min(least_depth, neighbour.w);
            is_one_surface = is_one_surface && pass.gbuffer.surfaces.at[other].x == own_surface;
            taps |= unpack_motion(pass.motions.at[other]).taps;
        }
    }
    vec3 mean = sum * (1.0f / 9.0f), deviation = sqrt(max(sum_of_squares * (1.0f / 9.0f) - mean * mean, vec3(0.0f)));
    Motion front = unpack_motion(pass.motions.at[nearest]);
    /* At an edge, history holds both surfaces, as it should. */
    u32 valid_taps = !is_one_surface ? TAPS_ALL : front.taps > TAPS_ALL ? 0u : front.taps;
    pass.colors.at[slot] =
        join_words(pack_halves(vec4(max(from_ycocg(taa_tile[center].xyz), vec3(0.0f)), f32(valid_taps))),
                   uvec2(floatBitsToUint(front.offset.x), floatBitsToUint(front.offset.y)));
    vec4 spread = pass.keeps_residuals != 0u ? pooled_residual(center)
                                             : vec4(deviation * pass.clamp_sigma + 0.01f * mean.x, 0.0f);
    pass.ranges.at[slot] =
        join_words(pack_halves(vec4(mean, taps != 0u ? front.lifetime - 1.0f : 0.0f)), pack_halves(spread));
}

/* Kernel, over the picture's tiles. */
KERNEL_FN void taa_gather(TaaGather pass, u32 left, u32 top) {
    GROUP_FOR(i, TAA_BORDERED_SIZE) {
        u32 slot = clamped_slot(pixel_at(left, top) + pixel_of_slot(i, TAA_BORDERED_WIDTH) - 1);
        vec3 color = min(remodulate(pass.remodulation, pass.signals.at[slot], slot), vec3(HALF_LIMIT));
        taa_tile[i] = vec4(to_ycocg(color), geometry_at(pass.gbuffer, slot).depth);
        if (pass.keeps_residuals == 0u) continue;
        vec3 residual = min(remodulate(pass.remodulation, pass.raw_signals.at[slot], slot), vec3(HALF_LIMIT)) - color;
        residual_tile[i] = vec4(residual, dot(residual, residual));
    }
    group_barrier();
    GROUP_FOR(i, TAA_TILE_WIDTH * TAA_TILE_HEIGHT) {
        ivec2 within = pixel_of_slot(i, TAA_TILE_WIDTH), pixel = pixel_at(left, top) + within;
        if (is_inside(pixel, FRAME.width, FRAME.height))
            gather_pixel(pass, pixel, u32(within.y + 1) * TAA_BORDERED_WIDTH + u32(within.x + 1));
    }
}

CONST f32 SLOW_MOTION = 4.0f; /* pixels a frame; faster motion is stored ever more coarsely */

/* The standard deviation of a pixel's luma over its history, and its motion in pixels. */
KERNEL_FN u32 pack_flicker(f32 flicker, vec2 motion) {
    vec2 codes = motion / (abs(motion) + SLOW_MOTION) * BYTE_NORMAL_SCALE + BYTE_NORMAL_SCALE;
    return pack_coarse(0.0f, flicker) | packUnorm4x8(vec4(codes, vec2(0.0f)));
}

KERNEL_FN vec3 unpack_flicker(u32 bits) {
    vec2 codes = clamp(unpackUnorm4x8(bits).xy / BYTE_NORMAL_SCALE - 1.0f, -0.99f, 0.99f);
    return vec3(unpack_coarse(bits).y, codes.x * SLOW_MOTION / (1.0f - abs(codes.x)),
                codes.y * SLOW_MOTION / (1.0f - abs(codes.y)));
}

STRUCT(TaaResolve) {
    Uvec4Input colors, ranges;
    Uvec2Input history; /* radiance, and the weight of its history */
    /* The same image. At rest a pixel reads only its own history, so its residual can then take that place. The next
     * frame finds it in `resolved`. */
    Uvec2Buffer residuals;
    U32Input old_flickers; /* pack_flicker */
    Uvec2Buffer resolved;
    U32Buffer flickers;
    DisplayOutput shown;
    u32 antialiases, has_history, keeps_residuals, has_residuals;
    f32 window; /* the most frames that history may count for */
    f32 sharpness;
    f32 flicker_fade; /* what each moving frame takes off a pixel's flicker */
    u32 unused;
};

/* The weight with which the bilinear colour fills in between upscaled samples, at rest and in motion. */
CONST f32 RESTING_FILL = 0.02f;
CONST f32 MOVING_FILL = 0.3f;
CONST f32 SHARPENED_FRAMES = 16.0f; /* of history, from which sharpening is at its full strength */

CONST f32 FLICKER_SHARE = 0.25f; /* of its luma, from which a tap counts as a mix of surfaces */
CONST f32 FLICKER_SLIP = 0.4f;   /* pixels a frame */

KERNEL_FN u32 output_slot(TaaResolve pass, ivec2 pixel) {
    pixel = clamp_pixel(pixel, pass.shown.width, pass.shown.height);
    return u32(pixel.y) * pass.shown.width + u32(pixel.x);
}

KERNEL_FN vec4 resolved_at(TaaResolve pass, ivec2 pixel) {
    return unpack_halves(pass.history.at[output_slot(pass, pixel)]);
}

CONST f32 SLOPE_GAIN = 1.3f; /* makes up for the blur of resampling again and again */

/* The mean of the part of a pixel that moves on, if its light is a ramp between its neighbours' (van Leer 1977).
 * `shift` is from the pixel's centre to that part's. The ramp never falls below zero, so unlike a bicubic filter this
 * has nothing to cut off, and a small lamp neither gains nor loses light however often it is resampled. */
KERNEL_FN vec3 part_of_pixel(TaaResolve pass, ivec2 corner, ivec2 offset, vec3 color, vec2 shift) {
    vec3 across =
             (resolved_at(pass, corner + (offset + ivec2(1, 0))) - resolved_at(pass, corner + (offset - ivec2(1, 0))))
                 .xyz,
         down =
             (resolved_at(pass, corner + (offset + ivec2(0, 1))) - resolved_at(pass, corner + (offset - ivec2(0, 1))))
                 .xyz;
    vec3 steepness = min(2.0f * color / (abs(across) + abs(down) + 1e-9f), vec3(0.5f * SLOPE_GAIN));
    return color + (across * shift.x + down * shift.y) * steepness;
}

STRUCT(TaaHistory) {
    vec4 color; /* w: its weight */
    f32 flicker;
};

/* Each of the four taps round the place counts if it showed the same surface, or flickers between that and another. */
KERNEL_FN TaaHistory validated_history(TaaResolve pass, vec2 place, vec2 motion, u32 valid_taps) {
    vec4 weights = bilinear_weights(fract(place));
    TaaHistory history;
    history.color = vec4(0.0f);
    history.flicker = 0.0f;
    f32 total = 0.0f;
    UNROLL for (u32 tap = 0u; tap < 4u; tap++) {
        u32 slot = output_slot(pass, ivec2(floor(place)) + tap_offset(tap));
        vec4 color = unpack_halves(pass.history.at[slot]);
        vec3 past = unpack_flicker(pass.old_flickers.at[slot]);
        /* What flickered at the edge of something that has moved on is a ghost. */
        bool moves_alike = length(past.yz - motion) < FLICKER_SLIP + 0.25f * max(length(past.yz), length(motion));
        f32 flicker = moves_alike ? max(past.x - pass.flicker_fade, 0.0f) : 0.0f;
        bool counts = has_flag(valid_taps, 1u << tap) || flicker >= FLICKER_SHARE * to_ycocg(color.xyz).x;
        f32 weight = counts ? weights[tap] : 0.0f; /* with no branch, the taps share their neighbours' loads */
        vec2 shift = 0.5f * (fract(place) - vec2(tap_offset(tap)));
        history.color +=
            vec4(part_of_pixel(pass, ivec2(floor(place)), tap_offset(tap), color.xyz, shift), color.w) * weight;
        history.flicker += flicker * weight;
        total += weight;
    }
    history.color *= ratio(1.0f, total);
    return history;
}

KERNEL_FN vec3 color_at(Uvec4Input colors, ivec2 pixel) { return unpack_halves(colors.at[clamped_slot(pixel)].xy).xyz; }

/* This frame's colour for an output pixel at `place` among the rendered ones, and its weight. A sample counts fully
 * only where it fell; elsewhere a little of the bilinear colour fills in until one does. */
KERNEL_FN vec4 upscaled_sample(TaaResolve pass, vec2 place, ivec2 nearest, vec3 nearest_color, vec2 scale) {
    vec2 apart = (place - vec2(nearest)) / scale, t = fract(place);
    ivec2 corner = ivec2(floor(place));
    vec3 bilinear =
        mix(mix(color_at(pass.colors, corner), color_at(pass.colors, corner + ivec2(1, 0)), t.x),
            mix(color_at(pass.colors, corner + ivec2(0, 1)), color_at(pass.colors, corner + ivec2(1, 1)), t.x), t.y);
    f32 fill = scale.x * scale.y * (FRAME.rest_frames > 0u ? RESTING_FILL : MOVING_FILL);
    f32 weight = pass.antialiases != 0u ? square(max(1.0f - 1.2f * dot(apart, apart), 0.0f)) : 0.0f;
    return vec4(mix(bilinear, nearest_color, weight / (weight + fill)), weight + fill);
}

KERNEL_FN vec3 clip_to_range(vec3 color, vec3 middle, vec3 reach) {
    vec3 apart = to_ycocg(color) - middle;
    f32 excess = max_component(abs(apart) / (reach + 1e-9f));
    return excess > 1.0f ? max(from_ycocg(middle + apart / excess), vec3(0.0f)) : color;
}

KERNEL_FN vec3 give_back_residual(TaaResolve pass, u32 slot, vec3 color, vec4 fresh, f32 alpha) {
    vec4 held = pass.has_residuals != 0u ? unpack_halves(pass.resolved.at[slot]) : vec4(vec3(0.0f), fresh.w);
    held = gather_residual(held, fresh, alpha);
    vec3 drained = max(drained_residual(held, alpha), -color);
    pass.residuals.at[slot] = pack_halves(held - vec4(drained, 0.0f));
    return color + drained;
}

/* Less at hard edges. `middle` is the luma round the pixel. A sharpness from -3 to 3 leaves light positive. */
KERNEL_FN vec3 sharpen(vec3 color, f32 middle, f32 sharpness) {
    f32 brightness = to_ycocg(color).x, detail = ratio(brightness - middle, brightness + middle);
    return color * (1.0f + 2.0f * sharpness * detail * square(1.0f - abs(detail)));
}

/* Kernel, over the output. */
KERNEL_FN void taa_resolve(TaaResolve pass, u32 x, u32 y) {
    u32 slot = y * pass.shown.width + x;
    vec2 size = vec2(f32(pass.shown.width), f32(pass.shown.height)), scale = render_size() / size,
         own = vec2(f32(x), f32(y));
    bool upscales = FRAME.width != pass.shown.width || FRAME.height != pass.shown.height;
    vec2 place = upscales ? (own + 0.5f) * scale - 0.5f - FRAME.view.jitter : own;
    ivec2 nearest = clamp_pixel(ivec2(floor(place + 0.5f)), FRAME.width, FRAME.height);
    uvec4 gathered = pass.colors.at[slot_at(nearest)], range = pass.ranges.at[slot_at(nearest)];
    vec4 middle = unpack_halves(range.xy), current = vec4(unpack_halves(gathered.xy).xyz, 1.0f), history = vec4(0.0f);
    if (upscales) current = upscaled_sample(pass, place, nearest, current.xyz, scale);

    f32 flicker = 0.0f;
    vec2 motion = vec2(uintBitsToFloat(gathered.z), uintBitsToFloat(gathered.w)) * size;
    if (pass.antialiases != 0u && pass.has_history != 0u) {
        vec2 before = own + motion;
        if (FRAME.rest_frames > 0u) {
            history = unpack_halves(pass.residuals.at[slot]);
            flicker = unpack_flicker(pass.old_flickers.at[slot]).x;
        } else if (middle.w > 0.0f && min(before.x, before.y) > -0.5f && before.x < size.x - 0.5f &&
                   before.y < size.y - 0.5f) {
            TaaHistory found = validated_history(pass, before, motion, u32(unpack_halves(gathered.xy).w));
            flicker = found.flicker;
            vec3 reach = unpack_halves(range.zw).xyz + vec3(1.0f, 0.5f, 0.5f) * flicker;
            history = vec4(clip_to_range(found.color.xyz, middle.xyz, reach), min(found.color.w, middle.w));
        }
        history.w = min(history.w, pass.window * (upscales ? max(scale.x * scale.y, 0.3f) : 1.0f));
    }
    count_on_request(COUNTER_TAA_HISTORY_TESTED, pass.antialiases != 0u);
    count_on_request(COUNTER_TAA_HISTORY_ACCEPTED, history.w > 0.0f);
    f32 alpha = current.w / (history.w + current.w), change = to_ycocg(current.xyz - history.xyz).x;
    vec3 color = mix(history.xyz, current.xyz, alpha);
    if (pass.keeps_residuals != 0u) color = give_back_residual(pass, slot, color, unpack_halves(range.zw), alpha);
    flicker = sqrt((1.0f - alpha) * (flicker * flicker + alpha * change * change));
    pass.flickers.at[slot] = pack_flicker(flicker, motion);
    pass.resolved.at[slot] = pack_running_mean(color, history.w + current.w, slot);

    if (pass.sharpness > 0.0f)
        color = sharpen(color, middle.x, pass.sharpness * saturate(history.w / SHARPENED_FRAMES));
    display_pixel(pass.shown, x, y, color / FRAME.signal_scale, 1.0f);
}

#endif
