#include "image/tone_map.h"

#include "base/parallel.h"

typedef struct {
    const Image *linear;
    Image *result;
    Display display;
    bool straight_alpha;
} ToneMapping;

static void tone_map_row(void *context, size_t y) {
    const ToneMapping job = *(const ToneMapping *)context;
    const vec4 *row = (const vec4 *)job.linear->pixels + y * job.linear->width;
    for (u32 x = 0; x < job.linear->width; x++) {
        f32 alpha = job.straight_alpha ? row[x].w : 1.0f;
        image_set_codes(job.result, y * job.linear->width + x,
                        vec4(display_encode(job.display, row[x].xyz / max(alpha, 1e-6f)), alpha));
    }
}

bool image_tone_map(const Image *linear, Display display, bool straight_alpha, Image *result, Error *error) {
    if (!image_create(result, linear->width, linear->height, display_format(display), error)) return false;
    parallel_for(linear->height, tone_map_row, &(ToneMapping){linear, result, display, straight_alpha});
    return true;
}
