/* Reads equal-area maps (Clarberg, "Fast Equal-Area Mapping of the (Hemi)Sphere using SIMD", 2008). */
#include "import/pbrt/pbrt.h"

/* From -1 to 1 on each axis. The upper hemisphere is the inner diamond, and the lower one is folded out to the corners.
 */
static vec2 square_from_direction(vec3 direction) {
    f32 radius = safe_sqrt(1 - abs(direction.z));
    f32 up = radius * atan2(abs(direction.y), abs(direction.x)) * (2 / PI);
    vec2 point = direction.z >= 0 ? vec2(radius - up, up) : 1.0f - vec2(up, radius - up);
    return vec2(copysignf(point.x, direction.x), copysignf(point.y, direction.y));
}

/* Each edge of the square is joined to itself, mirrored about its middle. */
static vec3 read_texel(const Image *square, int x, int y) {
    int last = (int)square->width - 1;
    if (x < 0 || x > last) y = last - y;
    x = clamp(x, 0, last);
    if (y < 0 || y > last) x = last - x;
    vec3 texel = ((const vec4 *)square->pixels)[(size_t)clamp(y, 0, last) * square->width + (size_t)x].xyz;
    return is_finite(texel.x + texel.y + texel.z) ? max(texel, vec3(0)) : vec3(0);
}

vec3 equal_area_read(const void *image, vec3 direction) {
    const Image *square = image;
    vec2 position = (square_from_direction(direction) * 0.5f + 0.5f) * f32(square->width) - 0.5f;
    ivec2 low = ivec2(floor(position));
    vec2 blend = fract(position);
    return mix(mix(read_texel(square, low.x, low.y), read_texel(square, low.x + 1, low.y), blend.x),
               mix(read_texel(square, low.x, low.y + 1), read_texel(square, low.x + 1, low.y + 1), blend.x), blend.y);
}

f32 environment_illuminance(const Image *image) {
    double sum = 0;
    for (u32 y = 0; y < image->width; y++)
        for (u32 x = 0; x < image->width; x++) {
            vec2 point = abs((vec2(f32(x), f32(y)) + 0.5f) * (2 / f32(image->width)) - 1.0f);
            sum += luminance(read_texel(image, (int)x, (int)y)) * max(1 - square(point.x + point.y), 0.0f);
        }
    return f32(sum * 4 * PI / ((double)image->width * image->width));
}
