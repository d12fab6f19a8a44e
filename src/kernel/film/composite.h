/* A foreground over its background, for the kernels and the host. */
#ifndef KERNEL_FILM_COMPOSITE_H
#define KERNEL_FILM_COMPOSITE_H

#include "kernel/film/tonemap.h"

STRUCT(CompositePixel) {
    vec4 foreground;   /* premultiplied; w: the share of the pixel that objects cover, glass too */
    vec3 transmission; /* the background's factor, from coverage, caught shadows and glass */
    vec3 background;
};

KERNEL_FN vec3 composite_radiance(CompositePixel pixel) {
    return pixel.foreground.xyz + pixel.transmission * pixel.background;
}

KERNEL_FN vec3 decode_codes(vec3 code) { return vec3(srgb_decode(code.x), srgb_decode(code.y), srgb_decode(code.z)); }

CONST f32 LEAST_COVERAGE = 1e-3f;

/* The light that the display gives for the foreground, premultiplied. */
KERNEL_FN vec3 displayed_foreground(Display display, vec4 foreground) {
    return decode_codes(display_encode(display, foreground.xyz / max(foreground.w, LEAST_COVERAGE))) * foreground.w;
}

/* Code values. A display-referred background joins after tone mapping, so that white stays white. */
KERNEL_FN vec3 composite_codes(Display display, CompositePixel pixel, bool is_display_referred) {
    if (!is_display_referred) return display_encode(display, composite_radiance(pixel));
    return encode_codes(displayed_foreground(display, pixel.foreground) +
                        from_working_space(display.working_space, pixel.transmission * pixel.background));
}

/* One alpha cannot tint, so coloured glass gets what makes it right over white: this colour, and its alpha. */
KERNEL_FN vec4 transmission_as_alpha(CompositePixel pixel) {
    vec3 passed = min(pixel.transmission, vec3(1.0f));
    f32 least = min(passed.x, min(passed.y, passed.z)), coverage = pixel.foreground.w;
    return vec4((passed - least) * coverage, saturate(1.0f - mix(average(pixel.transmission), least, coverage)));
}

/* Premultiplied, with no background. */
KERNEL_FN vec4 transparent_radiance(CompositePixel pixel) {
    return vec4(pixel.foreground.xyz, 0.0f) + transmission_as_alpha(pixel);
}

/* Code values with straight alpha, which rises where it must to hold a highlight on glass. */
KERNEL_FN vec4 transparent_codes(Display display, CompositePixel pixel) {
    vec4 shown = vec4(displayed_foreground(display, pixel.foreground), 0.0f) + transmission_as_alpha(pixel);
    f32 alpha = saturate(max(shown.w, max_component(shown.xyz)));
    return vec4(encode_codes(shown.xyz * ratio(1.0f, alpha)), alpha);
}

#endif
