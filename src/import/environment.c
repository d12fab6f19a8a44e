#include "import/environment.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { HEIGHT_LIMIT = 2048 };

typedef struct {
    const Image *earlier;
    Sky sky;
    Transform to_light;
    vec3 scale;
    Image result;
    u32 samples;    /* along each side of a texel */
    vec2 *bearings; /* the sine and cosine of each sample's longitude */
} Resampling;

static void resample_row(void *context, size_t y) {
    const Resampling *work = context;
    u32 width = work->result.width, height = work->result.height;
    vec4 *row = (vec4 *)work->result.pixels + y * width;
    for (u32 down = 0; work->sky.map && down < work->samples; down++) {
        f32 angle = (f32(y) + (f32(down) + 0.5f) / f32(work->samples)) / f32(height) * PI;
        f32 level = sin(angle), rise = cos(angle);
        for (u32 across = 0; across < width * work->samples; across++) {
            vec3 direction = vec3(work->bearings[across].x * level, rise, work->bearings[across].y * level);
            direction = normalize_or(transform_vector(work->to_light, direction), vec3(0, 0, 1));
            row[across / work->samples].xyz += work->sky.read(work->sky.map, direction);
        }
    }
    const vec4 *earlier = work->earlier->pixels;
    for (size_t x = 0; x < width; x++) {
        vec3 added = work->sky.map ? row[x].xyz / f32(work->samples * work->samples) * work->scale : work->scale;
        if (earlier)
            added +=
                earlier[y * work->earlier->height / height * work->earlier->width + x * work->earlier->width / width]
                    .xyz;
        row[x] = vec4(added, 1);
    }
}

bool environment_add(Image *environment, Sky sky, Transform to_light, vec3 scale, Error *error) {
    u32 side = sky.height, height = max(environment->height, sky.map ? clamp(side, 64u, u32(HEIGHT_LIMIT)) : 4u);
    Resampling work = {environment, sky, to_light, scale,
                       .samples = clamp((3 * side / 2 + height - 1) / height, 2u, 8u)};
    u32 columns = 2 * height * work.samples;
    bool ok =
        ALLOCATE(work.bearings, columns, error) && image_create(&work.result, 2 * height, height, PIXEL_RGBA32F, error);
    if (ok) {
        for (u32 i = 0; i < columns; i++) {
            f32 longitude = ((f32(i) + 0.5f) / f32(columns) - 0.5f) * 2 * PI;
            work.bearings[i] = vec2(sin(longitude), cos(longitude));
        }
        parallel_for(height, resample_row, &work);
        image_free(environment);
        *environment = work.result;
    }
    free(work.bearings);
    return ok;
}
