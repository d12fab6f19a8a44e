#include "rendering.h"

#include <stdio.h>
#include <string.h>

static void set(LookdevContext *context, const char *key, const char *value) {
    LookdevError error;
    assert_ok(lookdev_set(context, key, value, &error) == LOOKDEV_OK, &error);
}

static void face_the_origin(LookdevContext *context, f32 distance) {
    char position[64];
    snprintf(position, sizeof position, "0,0,%g", -distance);
    set(context, "camera.position", position);
    set(context, "camera.yaw", "0");
    set(context, "camera.pitch", "0");
    set(context, "camera.fovDegrees", "45");
}

static void check_warning(LookdevContext *context, const char *words, bool expected) {
    LookdevError error;
    char *audit = NULL;
    assert_ok(lookdev_act(context, "audit_scene", NULL, &audit, &error) == LOOKDEV_OK, &error);
    if ((strstr(audit, words) != NULL) != expected) fail_msg("\"%s\" is wrongly in or not in %s", words, audit);
    lookdev_free(audit);
}

Image shot_picture(Shot shot) {
    LookdevError error;
    LookdevContext *context = NULL;
    LookdevPixels pixels = {};
    u32 side = shot.side ? shot.side : 32;
    LookdevOptions options = {.path = shot.path,
                              .environment = shot.environment,
                              .width = side,
                              .height = side,
                              .device = shot.on_vulkan ? LOOKDEV_DEVICE_VULKAN : LOOKDEV_DEVICE_CPU};
    assert_ok(lookdev_open(&options, &context, &error) == LOOKDEV_OK, &error);
    set(context, "quality.qualityProfile", "reference_still");
    if (shot.view) set(context, "view.debugView", shot.view);
    if (shot.distance != 0) face_the_origin(context, shot.distance);
    for (size_t i = 0; i < SHOT_SETTING_LIMIT && shot.settings[i][0]; i++)
        set(context, shot.settings[i][0], shot.settings[i][1]);
    assert_ok(lookdev_render(context, max(shot.samples, 1u), &error) == LOOKDEV_OK &&
                  lookdev_read_pixels(context, LOOKDEV_PIXELS_LINEAR, &pixels, &error) == LOOKDEV_OK,
              &error);
    if (shot.warning) check_warning(context, shot.warning, true);
    if (shot.no_warning) check_warning(context, shot.no_warning, false);
    lookdev_close(context);
    return (Image){side, side, PIXEL_RGBA32F, 1, pixels.data};
}

vec3 color_at(const Image *image, u32 x, u32 y) { return image_pixel(image, (size_t)y * image->width + x).xyz; }

vec3 cell_mean(const Image *image, u32 side, u32 cell) {
    u32 size = image->width / side;
    vec3 sum = vec3(0);
    for (u32 y = 0; y < size; y++) {
        const vec4 *row =
            (const vec4 *)image->pixels + (size_t)(cell / side * size + y) * image->width + cell % side * size;
        for (u32 x = 0; x < size; x++) sum += row[x].xyz;
    }
    return sum / f32(size * size);
}

vec3 shot_mean(Shot shot) {
    Image picture = shot_picture(shot);
    vec3 mean = cell_mean(&picture, 1, 0);
    image_free(&picture);
    return mean;
}

vec3 square_pixel(const char *path, const char *view, u32 x, u32 y) {
    Image image = shot_picture((Shot){.path = path, .view = view, .distance = SQUARE_DISTANCE});
    vec3 color = color_at(&image, x, y);
    image_free(&image);
    return color;
}
