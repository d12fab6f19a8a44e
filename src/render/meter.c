/* Metering exposure from a small picture. */
#include "render/state.h"

enum { METER_WIDTH = 48, METER_HEIGHT = 32, METER_SAMPLES = 4, METER_BOUNCES = 6 };

static int compare_floats(const void *a, const void *b) {
    return (*(const f32 *)a > *(const f32 *)b) - (*(const f32 *)a < *(const f32 *)b);
}

bool renderer_meter(Renderer *renderer, Error *error) {
    constexpr f32 DARKEST = 0.004f, BRIGHTEST = 2.0f, MIDDLE = 0.2f; /* of the mean luminance of what is hit */
    FilmJob job = renderer_film_job(renderer);
    FrameData *frame = &job.parameters.frame;
    frame->seed = 0; /* every part of a render must get the same */
    frame->debug_view = VIEW_FINAL;
    frame->flags |= FRAME_HIDES_BACKGROUND;
    frame->max_bounces = min(frame->max_bounces, (u32)METER_BOUNCES);
    Image image;
    if (!renderer_side_picture(renderer, job, METER_WIDTH, METER_HEIGHT, METER_SAMPLES, &image, error)) return false;
    f32 values[METER_WIDTH * METER_HEIGHT], sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        vec4 pixel = ((const vec4 *)image.pixels)[i];
        if (pixel.w > 0) values[count++] = luminance(pixel.xyz) / pixel.w;
    }
    image_free(&image);
    qsort(values, count, sizeof *values, compare_floats);
    size_t kept = count - count / 32; /* lamps and highlights may burn out */
    for (size_t i = 0; i < kept; i++) sum += values[i];
    f32 mean = ratio(sum, (f32)kept);
    bool readable = mean <= BRIGHTEST && (mean >= DARKEST || mean == 0 || values[kept - 1] > 0.25f);
    renderer->metered_exposure = readable ? 0 : clamp(floor(2.0f * log2(MIDDLE / mean) + 0.5f) / 2.0f, -40.0f, 40.0f);
    renderer->metered = true;
    return true;
}
