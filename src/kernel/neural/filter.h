/* The filter that the first network steers. It moves the signals' running means towards this frame's samples where
 * those are the better, runs passes of an a-trous wavelet over them, and blends in its own last result.
 * training/light_filter.py is the same in PyTorch.
 *
 * A pass is an exchange: two pixels agree on one conductance, and what one gives the other takes. So it keeps the sum
 * of light times mass whatever the network says, and a result always lies between its inputs. A pixel with more mass is
 * moved less, so fresh noise does not spoil a converged neighbour. */
#ifndef KERNEL_NEURAL_FILTER_H
#define KERNEL_NEURAL_FILTER_H

#include "kernel/neural/guides.h"

CONST u32 NEURAL_PASSES = 4u;

/* 1, 2, 5 and 11 pixels: a little more than double, so that the passes' taps seldom meet. */
KERNEL_FN u32 pass_stride(u32 iteration) { return (3u << iteration) / 2u - min(iteration, 1u); }

/* The quads of the network's result. Their x, y and z are for the three signals. The w of the first three is the logit
 * of the history's weight, for one signal each. */
CONST u32 CONTROL_EMBEDDING = 0u;  /* pixels whose values differ exchange less */
CONST u32 CONTROL_GEOMETRY = 1u;   /* strictness about normals and planes */
CONST u32 CONTROL_BRIGHTNESS = 2u; /* strictness about differences that noise does not explain */
CONST u32 CONTROL_FRESHNESS = 3u;  /* the logit of the share of this frame's sample */
CONST u32 CONTROL_PASSES = 4u;     /* and on, for each pass: a resistance, and in w a factor on that strictness */

/* A point may lie off its neighbour's plane by these many pixel widths: always, for each pixel between them, and for
 * each width that their planes rise on the way. That counts as a turn of the normal by 1 radian. */
CONST f32 PLANE_SLACK = 2.0f;
CONST f32 PLANE_SLACK_PER_PIXEL = 1.0f;
CONST f32 PLANE_SLACK_PER_RISE = 0.5f;
CONST f32 NOISE_FALL_PER_PASS = 3.0f; /* of the variance */
/* About brightness. So an edge that stands far out of the noise stays, even in a picture unlike any in training.
 * Direct light has the hardest edges, and a moving shadow would fill with it. */
CONST f32 LEAST_STRICTNESS = 0.07f;
CONST f32 LEAST_DIRECT_STRICTNESS = 0.25f;

/* The last frame's result, and in w whether there is one. */
KERNEL_FN vec4 recalled_light(Uvec2Input guides, Uvec2Input history, ivec2 pixel, u32 signal) {
    uvec2 offset = guides.at[guide_index(GUIDE_CORNER, slot_at(pixel))];
    ivec2 corner = pixel + ivec2(i32(offset.x), i32(offset.y));
    vec4 weights = read_guide(guides, GUIDE_WEIGHTS, slot_at(pixel)), sum = vec4(0.0f);
    UNROLL for (u32 tap = 0u; tap < 4u; tap++) {
        if (weights[tap] <= 0.0f) continue;
        u32 index = history_index(previous_slot_at(corner + tap_offset(tap)), signal);
        sum += vec4(unpack_halves(history.at[index]).xyz, 1.0f) * weights[tap];
    }
    return sum * ratio(1.0f, sum.w);
}

STRUCT(RecallLight) {
    Tensor features;
    Uvec2Input guides, history;
};

/* Kernel, over the features. */
KERNEL_FN void recall_light(RecallLight pass, u32 x, u32 y) {
    ivec2 pixel = clamp_pixel(pixel_at(x, y), FRAME.width, FRAME.height);
    vec4 recalled = vec4(0.0f);
    FOR_SIGNALS(signal) {
        vec4 light = recalled_light(pass.guides, pass.history, pixel, signal);
        recalled[signal] = luminance(light.xyz);
        recalled.w = light.w;
    }
    vec3 level = max(read_guide(pass.guides, GUIDE_LEVEL, slot_at(pixel)).xyz, vec3(LEAST_LEVEL));
    set_feature(pass.features, pixel_at(x, y), RECALLED_QUAD,
                vec4(log_ratio(recalled.xyz, level) * recalled.w, recalled.w));
}

STRUCT(RefreshLight) {
    TensorInput controls;
    Uvec2Input guides, source;
    Uvec2Buffer result;
};

/* Where light is so sparse that a sample's variance is this many times the square of its level, the sample gets half of
 * its share. A network prefers the samples that found nothing there, which would lose most of the light. */
CONST f32 SPARSE_VARIANCE = 5.0f;

/* Kernel, over the picture. A running mean lags, and is blurred by resampling and jitter. Light with little noise, such
 * as the sun's, is sharper in the sample. */
KERNEL_FN void refresh_light(RefreshLight pass, u32 x, u32 y) {
    u32 slot = slot_at(pixel_at(x, y));
    vec4 logits = tensor_quad(pass.controls, pixel_at(x, y), CONTROL_FRESHNESS);
    vec3 noise = read_guide(pass.guides, GUIDE_NOISE, slot).xyz /
                 max(read_guide(pass.guides, GUIDE_LEVEL, slot).xyz, vec3(LEAST_LEVEL));
    FOR_SIGNALS(signal) {
        vec4 mean = unpack_halves(pass.source.at[history_index(slot, signal)]);
        vec3 fresh = read_guide(pass.guides, GUIDE_SAMPLES + signal, slot).xyz;
        f32 share = sigmoid(logits[signal]) / (1.0f + square(square(noise[signal]) * mean.w / SPARSE_VARIANCE));
        pass.result.at[history_index(slot, signal)] = pack_finite(vec4(mix(mean.xyz, fresh, share), mean.w));
    }
}

STRUCT(ExchangeLight) {
    TensorInput controls;
    Uvec2Input guides, source;
    Uvec2Buffer result;
    Uvec2Input history;  /* this and the next are for the last pass */
    Uvec4Buffer signals; /* the result again, packed */
    u32 iteration;
    f32 noise_fall; /* NOISE_FALL_PER_PASS to the power of the iteration */
};

STRUCT(ExchangePixel) {
    vec4 light[SIGNAL_COUNT];
    vec3 brightness, mass, noise;
    vec3 plane, normal;
    vec3 embedding, geometry_strictness, brightness_strictness;
    vec4 gate;
};

KERNEL_FN ExchangePixel exchange_pixel(ExchangeLight pass, ivec2 pixel) {
    u32 slot = slot_at(pixel);
    ExchangePixel found;
    FOR_SIGNALS(signal) found.light[signal] = unpack_halves(pass.source.at[history_index(slot, signal)]);
    found.brightness =
        vec3(luminance(found.light[0].xyz), luminance(found.light[1].xyz), luminance(found.light[2].xyz));
    found.mass = vec3(found.light[0].w, found.light[1].w, found.light[2].w);
    found.noise = read_guide(pass.guides, GUIDE_NOISE, slot).xyz;
    uvec2 plane = pass.guides.at[guide_index(GUIDE_PLANE, slot)];
    found.plane = vec3(unpackHalf2x16(plane.y), uintBitsToFloat(plane.x));
    found.normal = read_guide(pass.guides, GUIDE_NORMAL, slot).xyz;
    found.embedding = tensor_quad(pass.controls, pixel, CONTROL_EMBEDDING).xyz;
    found.geometry_strictness = tensor_quad(pass.controls, pixel, CONTROL_GEOMETRY).xyz;
    found.brightness_strictness = tensor_quad(pass.controls, pixel, CONTROL_BRIGHTNESS).xyz;
    found.gate = tensor_quad(pass.controls, pixel, CONTROL_PASSES + pass.iteration);
    return found;
}

/* From 0 to 1 for each signal, and the same from either side. */
KERNEL_FN vec3 conductance(ExchangePixel a, ExchangePixel b, vec2 offset, f32 noise_fall) {
    vec2 rises = vec2(dot(a.plane.xy, offset), dot(b.plane.xy, offset));
    f32 slack =
        PLANE_SLACK + PLANE_SLACK_PER_PIXEL * length(offset) + PLANE_SLACK_PER_RISE * (abs(rises.x) + abs(rises.y));
    f32 height = min(abs(b.plane.z - a.plane.z - 0.5f * (rises.x + rises.y)) / slack, 1e3f);
    vec4 gate = a.gate + b.gate;
    vec3 turn = b.normal - a.normal, apart = b.embedding - a.embedding,
         strictness = a.geometry_strictness + b.geometry_strictness, contrast = b.brightness - a.brightness,
         care = (a.brightness_strictness + b.brightness_strictness) * gate.w;
    vec3 significance = contrast * contrast * noise_fall / (a.noise * a.noise + b.noise * b.noise + 1e-12f);
    vec3 least = vec3(LEAST_DIRECT_STRICTNESS, LEAST_STRICTNESS, LEAST_STRICTNESS);
    vec3 resistance = gate.xyz * gate.xyz + apart * apart +
                      strictness * strictness * (dot(turn, turn) + height * height) +
                      significance * (care * care + least * least);
    vec3 root = 1.0f / (1.0f + resistance);
    return (root * root) * (root * root);
}

/* Kernel, over the picture. */
KERNEL_FN void exchange_light(ExchangeLight pass, u32 x, u32 y) {
    ivec2 pixel = pixel_at(x, y);
    ExchangePixel own = exchange_pixel(pass, pixel);
    vec3 mass = max(own.mass, vec3(1.0f));
    Signals result;
    FOR_SIGNALS(signal) result.light[signal] = vec3(0.0f);
    NO_UNROLL for (u32 tap = 0u; tap < 8u; tap++) {
        ivec2 offset = block_offset(tap < 4u ? tap : tap + 1u) * i32(pass_stride(pass.iteration));
        if (!is_inside(pixel + offset, FRAME.width, FRAME.height)) continue;
        ExchangePixel other = exchange_pixel(pass, pixel + offset);
        vec3 flow = conductance(own, other, vec2(offset), pass.noise_fall) * min(own.mass, other.mass);
        FOR_SIGNALS(signal) result.light[signal] += (other.light[signal].xyz - own.light[signal].xyz) * flow[signal];
    }
    bool is_last = pass.iteration == NEURAL_PASSES - 1u;
    FOR_SIGNALS(signal) {
        vec3 light = max(own.light[signal].xyz + result.light[signal] / (8.0f * mass[signal]), vec3(0.0f));
        if (is_last) { /* it remembers no further back than the running mean, which changes of light cut short */
            vec4 recalled = recalled_light(pass.guides, pass.history, pixel, signal);
            f32 weight = sigmoid(tensor_quad(pass.controls, pixel, signal).w) * (1.0f - 1.0f / mass[signal]);
            light = mix(light, recalled.xyz, weight * recalled.w);
        }
        pass.result.at[history_index(slot_at(pixel), signal)] = pack_finite(vec4(light, own.mass[signal]));
        result.light[signal] = light;
    }
    if (is_last) pass.signals.at[slot_at(pixel)] = pack_signals(result, 0u);
}

#endif
