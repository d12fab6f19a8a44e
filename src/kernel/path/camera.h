/* A sample's camera ray. */
#ifndef KERNEL_PATH_CAMERA_H
#define KERNEL_PATH_CAMERA_H

#include "kernel/path/wave.h"

/* In picture coordinates. */
KERNEL_FN vec2 film_point(ivec2 pixel, vec2 offset) {
    return (vec2(pixel) + offset) / vec2(f32(FRAME.width), f32(FRAME.height));
}

/* Every path of an interactive pixel shares this ray, since all continue from the G-buffer. */
KERNEL_FN Ray frame_ray(ivec2 pixel) {
    vec2 lens = vec2(0.0f);
    if (FRAME.view.position.w > 0.0f) lens = sample_disk(sampler_pair(frame_sample(pixel, 0u).points, DIMENSION_LENS));
    Ray ray = view_ray(FRAME.view, film_point(pixel, FRAME.view.jitter + 0.5f), lens);
    if (FRAME.view.orthographic == 0u && frame_has(FRAME_FILTERS_TEXTURES))
        ray.spread = FRAME.view.pixel_size * FRAME.texture_sharpness;
    return ray;
}

/* A still has a box filter. */
KERNEL_FN Ray camera_ray(Wave wave, PixelSample pixel) {
    if (has_feature(HOOK_REALTIME)) return frame_ray(pixel_at(pixel.x, pixel.y));
    vec2 offset = vec2(0.5f), lens = vec2(0.0f);
    if (wave.first_sample != CENTER_SAMPLE) {
        offset = sampler_pair(pixel.points, DIMENSION_PIXEL);
        if (FRAME.view.position.w > 0.0f) lens = sample_disk(sampler_pair(pixel.points, DIMENSION_LENS));
    }
    return view_ray(FRAME.view, film_point(pixel_at(pixel.x, pixel.y), offset), lens);
}

#endif
