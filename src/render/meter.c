/* Metering light from a small picture. Only reflected light counts, and by its median, so that a lamp, the sky or a
 * bright window in view does not darken all the rest. */
#include "render/state.h"

enum { METER_WIDTH = 48, METER_HEIGHT = 32, METER_SAMPLES = 4, METER_BOUNCES = 6 };
/* Square cells of pixels are averaged first: the median of noisy pixels lies far below their true value. */
enum { CELL_SIZE = 4, CELL_COLUMNS = METER_WIDTH / CELL_SIZE, CELL_COUNT = CELL_COLUMNS * METER_HEIGHT / CELL_SIZE };

static int compare_floats(const void *a, const void *b) {
    return (*(const f32 *)a > *(const f32 *)b) - (*(const f32 *)a < *(const f32 *)b);
}

static MeterReading read_cells(const vec4 *all, const vec4 *emitted) {
    f32 sums[CELL_COUNT] = {}, coverage[CELL_COUNT] = {}, lit[CELL_COUNT];
    for (u32 i = 0; i < METER_WIDTH * METER_HEIGHT; i++) {
        u32 cell = i / METER_WIDTH / CELL_SIZE * CELL_COLUMNS + i % METER_WIDTH / CELL_SIZE;
        f32 light = luminance(all[i].xyz);
        if (luminance(emitted[i].xyz) > 0.5f * light) continue;
        sums[cell] += light;
        coverage[cell] += all[i].w;
    }
    size_t count = 0;
    for (u32 cell = 0; cell < CELL_COUNT; cell++)
        if (sums[cell] > 0 && coverage[cell] > 0) lit[count++] = sums[cell] / coverage[cell];
    if (!count) return (MeterReading){};
    qsort(lit, count, sizeof *lit, compare_floats);
    return (MeterReading){.median = lit[(count - 1) / 2], .highlight = lit[count - 1 - count / 16]};
}

static bool take_picture(Renderer *renderer, u32 bounces, Image *image, Error *error) {
    RenderJob job = renderer_side_job(renderer);
    FrameData *frame = &job.parameters.frame;
    frame->flags |= FRAME_HIDES_BACKGROUND;
    frame->max_bounces = bounces;
    return renderer_side_picture(renderer, job, METER_WIDTH, METER_HEIGHT, METER_SAMPLES, image, error);
}

bool renderer_meter(Renderer *renderer, const Settings *settings, u32 width, u32 height, MeterReading *reading,
                    Error *error) {
    Settings last_settings = renderer->settings;
    FrameRequest last_request = renderer->request;
    renderer->settings = *settings;
    renderer->request = (FrameRequest){.width = width, .height = height};
    Image all = {}, emitted = {};
    bool ok = renderer_upload_changes(renderer, false, error) && take_picture(renderer, METER_BOUNCES, &all, error) &&
              take_picture(renderer, 0, &emitted, error);
    if (ok) *reading = read_cells(all.pixels, emitted.pixels);
    image_free(&all);
    image_free(&emitted);
    renderer->settings = last_settings;
    renderer->request = last_request;
    return ok;
}

f32 meter_exposure(MeterReading reading) {
    constexpr f32 MIDDLE_GREY = 0.18f, LIMIT = 40;
    if (reading.median <= 0) return 0;
    return clamp(floor(2.0f * log2(MIDDLE_GREY / reading.median) + 0.5f) / 2.0f, -LIMIT, LIMIT);
}

f32 meter_rescue_exposure(MeterReading reading) {
    constexpr f32 BLACK = 0.004f, DIM = 0.1f, BLOWN_OUT = 2.0f;
    bool is_black = reading.median < BLACK && reading.highlight < DIM;
    return is_black || reading.median > BLOWN_OUT ? meter_exposure(reading) : 0;
}
