/* Anti-aliasing and upscaling, steered by the second network. training/blend.py is the same in PyTorch.
 *
 * Each output pixel is a weighted mean of the nine nearest rendered pixels and of its own past. Once the picture has
 * rested for a while, TAA takes over this history. Its plain running mean converges, which a network that trains on
 * short clips would not learn. */
#ifndef KERNEL_NEURAL_BLEND_H
#define KERNEL_NEURAL_BLEND_H

#include "kernel/film/taa.h"
#include "kernel/neural/guides.h"

STRUCT(RemodulateLight) {
    Remodulation remodulation;
    Uvec4Input signals;
    Uvec2Buffer colors;
};

/* Kernel, over the picture. */
KERNEL_FN void remodulate_light(RemodulateLight pass, u32 x, u32 y) {
    u32 slot = slot_at(pixel_at(x, y));
    pass.colors.at[slot] = pack_finite(vec4(remodulate(pass.remodulation, pass.signals.at[slot], slot), 0.0f));
}

/* What both kernels read. */
STRUCT(BlendSources) {
    Uvec2Input colors, guides;
    Uvec2Input history; /* radiance, and its weight */
    /* The deviation of the pixel's luminance over its history, its motion, and a number that the network left. */
    Uvec2Input memory;
    u32 width, height; /* of the output */
};

CONST f32 BLEND_WINDOW = 12.0f; /* the most weight that history may have; a sample's is at most 1 */

/* The rendered pixels round an output pixel. */
STRUCT(BlendSamples) {
    vec3 colors[9];
    vec3 mean;
    u32 slot;    /* of the middle one */
    vec2 offset; /* from its sample to the output pixel's centre, in rendered pixels */
    vec2 scale;  /* rendered pixels for each output pixel */
};

KERNEL_FN BlendSamples blend_samples(BlendSources sources, ivec2 pixel) {
    BlendSamples samples;
    samples.scale = render_size() / vec2(f32(sources.width), f32(sources.height));
    vec2 place = (vec2(pixel) + 0.5f) * samples.scale - 0.5f - FRAME.view.jitter;
    ivec2 nearest = clamp_pixel(ivec2(floor(place + 0.5f)), FRAME.width, FRAME.height);
    samples.slot = slot_at(nearest);
    samples.offset = place - vec2(nearest);
    samples.mean = vec3(0.0f);
    UNROLL for (u32 tap = 0u; tap < 9u; tap++) {
        samples.colors[tap] = unpack_halves(sources.colors.at[clamped_slot(nearest + block_offset(tap))]).xyz;
        samples.mean += samples.colors[tap] * (1.0f / 9.0f);
    }
    return samples;
}

/* An output pixel's past. Without one, its colours are the samples' mean and its weight is 0. */
STRUCT(BlendPast) {
    vec3 bilinear, bicubic;
    vec3 low, high; /* of the pixels that those are made of */
    f32 weight;
    vec4 memory;
    vec4 motion; /* GUIDE_MOTION, in output pixels */
    f32 excess;  /* how far it lies outside the samples' colours, from 0 to 1 */
};

KERNEL_FN BlendPast blend_past(BlendSources sources, ivec2 pixel, BlendSamples samples) {
    BlendPast past;
    past.motion = read_guide(sources.guides, GUIDE_MOTION, samples.slot) /
                  vec4(samples.scale.x, samples.scale.y, samples.scale.y, 1.0f);
    past.bilinear = past.bicubic = past.low = past.high = samples.mean;
    past.weight = past.excess = 0.0f;
    past.memory = vec4(0.0f);
    vec2 place = vec2(pixel) + past.motion.xy, t = fract(place);
    if (past.motion.w <= 0.0f || !is_inside(ivec2(floor(place + 0.5f)), sources.width, sources.height)) return past;

    vec4 across = catmull_rom_weights(t.x), down = catmull_rom_weights(t.y), inner = bilinear_weights(t),
         bilinear = vec4(0.0f);
    past.bicubic = past.high = vec3(0.0f);
    past.low = vec3(FAR);
    UNROLL for (u32 tap = 0u; tap < 16u; tap++) {
        u32 column = tap & 3u, row = tap >> 2u;
        ivec2 other = clamp_pixel(ivec2(floor(place)) + pixel_at(column, row) - 1, sources.width, sources.height);
        u32 slot = u32(other.y) * sources.width + u32(other.x);
        vec4 color = unpack_halves(sources.history.at[slot]);
        past.bicubic += color.xyz * (across[column] * down[row]);
        past.low = min(past.low, color.xyz);
        past.high = max(past.high, color.xyz);
        if (column == 0u || column == 3u || row == 0u || row == 3u) continue;
        f32 weight = inner[(column - 1u + 2u * (row - 1u)) & 3u];
        bilinear += color * weight;
        past.memory += unpack_halves(sources.memory.at[slot]) * weight;
    }
    past.bilinear = bilinear.xyz;
    past.weight = min(bilinear.w, BLEND_WINDOW);
    vec3 low = samples.mean, high = samples.mean;
    UNROLL for (u32 tap = 0u; tap < 9u; tap++) {
        low = min(low, samples.colors[tap]);
        high = max(high, samples.colors[tap]);
    }
    past.excess = average(abs(past.bilinear - clamp(past.bilinear, low, high))) /
                  (average(past.bilinear + samples.mean) + LEAST_LEVEL);
    return past;
}

STRUCT(DescribeBlend) {
    BlendSources sources;
    Tensor features;
};

CONST f32 LEAST_CONTRAST = 0.03f; /* of the light: fainter differences give small features */

/* Kernel, over the output. Luminances are given from the samples' mean, in units of the contrast there. */
KERNEL_FN void describe_blend(DescribeBlend pass, u32 x, u32 y) {
    ivec2 pixel = pixel_at(x, y);
    BlendSamples samples = blend_samples(pass.sources, pixel);
    BlendPast past = blend_past(pass.sources, pixel, samples);
    f32 mean = luminance(samples.mean), before = luminance(past.bilinear) - mean, variance = square(0.5f * before);
    f32 taps[9], interpolated = 0.0f;
    UNROLL for (u32 tap = 0u; tap < 9u; tap++) {
        vec2 tent = max(1.0f - abs(samples.offset - vec2(block_offset(tap))), vec2(0.0f));
        taps[tap] = luminance(samples.colors[tap]) - mean;
        variance += square(taps[tap]) * (1.0f / 9.0f);
        interpolated += taps[tap] * tent.x * tent.y;
    }
    f32 spread = sqrt(variance), level = mean + 0.5f * before + LEAST_LEVEL;
    f32 per_unit = 1.0f / (spread + LEAST_CONTRAST * level);
    f32 detail = clamp(luminance(past.bicubic - past.bilinear) * per_unit, -2.0f, 2.0f),
        range = luminance(past.high - past.low) * per_unit,
        tint = average(abs(past.bilinear - samples.mean - before)) * per_unit;
    vec2 apart = samples.offset / samples.scale, t = fract(past.motion.xy);

    set_feature(pass.features, pixel, 0u, vec4(taps[0], taps[1], taps[2], taps[3]) * per_unit);
    set_feature(pass.features, pixel, 1u, vec4(taps[4], taps[5], taps[6], taps[7]) * per_unit);
    set_feature(pass.features, pixel, 2u, vec4(vec3(taps[8], before, before - interpolated) * per_unit, detail));
    set_feature(
        pass.features, pixel, 3u,
        vec4(spread / (spread + 0.25f * level), squash(8.0f * past.excess), squash(tint), squash(0.25f * range)));
    set_feature(pass.features, pixel, 4u,
                vec4(2.0f * samples.offset, vec2(squash(dot(apart, apart)), samples.scale.y)));
    set_feature(pass.features, pixel, 5u,
                vec4(squash(0.25f * past.weight), squash(past.memory.x * per_unit), past.memory.w,
                     squash(length(past.motion.xy - past.memory.yz))));
    set_feature(pass.features, pixel, 6u,
                vec4(squash(0.25f * length(past.motion.xy)), 2.0f * dot(t, 1.0f - t), squash(past.motion.z),
                     1.0f / (1.0f + 0.25f * past.motion.w)));
    set_feature(pass.features, pixel, 7u, read_guide(pass.sources.guides, GUIDE_HINTS, samples.slot));
}

STRUCT(BlendFrame) {
    BlendSources sources;
    TensorInput controls;
    Uvec2Buffer resolved, memory;
    DisplayOutput shown;
    f32 sharpness;
    f32 least_weight; /* that is stored. TAA counts in frames, and must not start by forgetting this history. */
};

/* What the network's logits are added to, so that it blends as plain TAA does before it has learnt anything. */
CONST f32 SAMPLE_FOCUS = 2.0f;    /* the root of a sample's fall for each squared rendered pixel of distance */
CONST f32 CONFIDENCE_FALL = 2.0f; /* for each squared output pixel from the nearest sample */
CONST f32 KEEP_LOGIT = 3.0f;
CONST f32 KEEP_FALL = 16.0f; /* for each unit of BlendPast.excess */
CONST f32 LEAST_CONFIDENCE = 0.01f;
CONST f32 SHARPEST_RESAMPLING = 2.0f; /* where 0 is bilinear and 1 is Catmull-Rom */
CONST f32 SHARPEST_SAMPLES = 3.0f;    /* which make up for what resampling will blur */

/* The softmax of the nine logits. */
KERNEL_FN vec3 weighted_samples(BlendSamples samples, vec4 first, vec4 second, f32 last, f32 focus) {
    f32 logits[9], largest = -FAR;
    UNROLL for (u32 tap = 0u; tap < 9u; tap++) {
        vec2 apart = samples.offset - vec2(block_offset(tap));
        logits[tap] = (tap < 4u   ? first[tap & 3u]
                       : tap < 8u ? second[tap & 3u]
                                  : last) -
                      square(focus) * dot(apart, apart);
        largest = max(largest, logits[tap]);
    }
    vec4 sum = vec4(0.0f);
    UNROLL for (u32 tap = 0u; tap < 9u; tap++) sum += vec4(samples.colors[tap], 1.0f) * exp(logits[tap] - largest);
    return sum.xyz / sum.w;
}

/* Kernel, over the output. The network gives nine logits for the samples, and then their focus, their confidence, how
 * much history to keep, how sharply to resample it, what to remember, and how much to sharpen the samples. */
KERNEL_FN void blend_frame(BlendFrame pass, u32 x, u32 y) {
    ivec2 pixel = pixel_at(x, y);
    BlendSamples samples = blend_samples(pass.sources, pixel);
    BlendPast past = blend_past(pass.sources, pixel, samples);
    vec4 third = tensor_quad(pass.controls, pixel, 2u), fourth = tensor_quad(pass.controls, pixel, 3u);
    vec3 fresh = weighted_samples(samples, tensor_quad(pass.controls, pixel, 0u), tensor_quad(pass.controls, pixel, 1u),
                                  third.x, SAMPLE_FOCUS + third.y);
    f32 middle = to_ycocg(samples.mean).x;
    fresh = sharpen(fresh, middle, SHARPEST_SAMPLES * (2.0f * sigmoid(fourth.z) - 1.0f));

    vec2 apart = samples.offset / samples.scale;
    f32 confidence = sigmoid(third.z - CONFIDENCE_FALL * dot(apart, apart)) + LEAST_CONFIDENCE;
    f32 keep = sigmoid(third.w + KEEP_LOGIT - KEEP_FALL * past.excess);
    /* Where the light changes, the fresh samples get their share whatever the network says. */
    f32 weight = min(keep * past.weight, past.motion.w * confidence);
    vec3 history =
        clamp(mix(past.bilinear, past.bicubic, SHARPEST_RESAMPLING * sigmoid(fourth.x)), past.low, past.high);
    count_on_request(COUNTER_TAA_HISTORY_TESTED, true);
    count_on_request(COUNTER_TAA_HISTORY_ACCEPTED, weight > 0.0f);

    f32 alpha = confidence / (weight + confidence);
    vec3 color = finite_or_zero(vec4(mix(history, fresh, alpha), 0.0f)).xyz;
    /* A GPU's division may leave alpha just over 1. */
    f32 flicker = sqrt(saturate(1.0f - alpha) * (square(past.memory.x) + alpha * square(luminance(fresh - history))));
    u32 slot = y * pass.sources.width + x;
    pass.memory.at[slot] = pack_finite(vec4(flicker, past.motion.x, past.motion.y, sigmoid(fourth.y)));
    pass.resolved.at[slot] = pack_running_mean(color, max(weight + confidence, pass.least_weight), slot);
    color = sharpen(color, middle, pass.sharpness * saturate(weight / (confidence * SHARPENED_FRAMES)));
    display_pixel(pass.shown, x, y, color / FRAME.signal_scale, 1.0f);
}

#endif
