/* From the raw values of any view to the display's pixels. */
#ifndef KERNEL_FILM_DISPLAY_H
#define KERNEL_FILM_DISPLAY_H

#include "kernel/device.h"
#include "kernel/film/tonemap.h"
#include "kernel/film/view_table.h"

STRUCT(DisplayOutput) {
    U32Buffer pixels; /* RGBA8 */
    Display display;
    u32 width, height;
    u32 presentation; /* the view's SHOW_* */
};

/* Dark blue, teal, yellow. */
KERNEL_FN vec3 color_ramp(f32 t) {
    return mix(mix(vec3(0.05f, 0.03f, 0.25f), vec3(0.13f, 0.57f, 0.55f), saturate(2.0f * t)), vec3(0.99f, 0.91f, 0.14f),
               saturate(2.0f * t - 1.0f));
}

CONST f32 COUNT_RAMP_OCTAVES = 6.0f;
CONST f32 WEIGHT_RAMP_OCTAVES = 24.0f;

KERNEL_FN vec3 show_raw_values(vec3 value, u32 presentation) {
    if (presentation == SHOW_COLOR) return srgb_encode_quickly(clamp(value, 0.0f, 1.0f));
    if (presentation == SHOW_SIGNED) return value * 0.5f + 0.5f;
    if (presentation == SHOW_DISTANCE) return value / (abs(value) + 0.25f * FRAME.scene_size);
    if (presentation == SHOW_COUNT) return color_ramp(log2(1.0f + max(value.x, 0.0f)) / COUNT_RAMP_OCTAVES);
    if (presentation == SHOW_WEIGHT)
        return value.x > 0.0f ? color_ramp(0.5f + log2(value.x) / WEIGHT_RAMP_OCTAVES) : vec3(0.0f);
    if (presentation == SHOW_MOTION) return vec3(value.xy * 20.0f, value.z * (50.0f / FRAME.scene_size)) + 0.5f;
    return value;
}

KERNEL_FN void display_pixel(DisplayOutput shown, u32 x, u32 y, vec3 value, f32 alpha) {
    if (shown.presentation == SHOW_COLOR) value = from_working_space(shown.display.working_space, value);
    vec3 code = shown.presentation == SHOW_RADIANCE ? display_encode(shown.display, value)
                                                    : show_raw_values(value, shown.presentation);
    shown.pixels.at[y * shown.width + x] = packUnorm4x8(vec4(code, alpha));
}

#endif
