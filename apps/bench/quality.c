#include "bench/quality.h"

/* An edge counts if its gradient and its contrast lie above these percentiles of their kind, and above these floors. */
static const double gradient_percentile = 0.975, least_gradient = 1e-5, contrast_percentile = 0.25,
                    least_contrast = 1e-4;

static size_t plane_size(const Plane *plane) { return (size_t)plane->width * plane->height; }

bool plane_of_luminance(const Image *image, Plane *plane, Error *error) {
    *plane = (Plane){image->width, image->height, NULL};
    if (!ALLOCATE(plane->at, plane_size(plane), error)) return false;
    for (size_t i = 0; i < plane_size(plane); i++)
        plane->at[i] = max(luminance(((const vec4 *)image->pixels)[i].xyz), 0.0f);
    return true;
}

void plane_free(Plane *plane) {
    free(plane->at);
    *plane = (Plane){};
}

static bool is_hit(const Image *hits, const Plane *frame, size_t pixel) {
    size_t x = (2 * (pixel % frame->width) + 1) * hits->width / (2 * (size_t)frame->width);
    size_t y = (2 * (pixel / frame->width) + 1) * hits->height / (2 * (size_t)frame->height);
    return ((const vec4 *)hits->pixels)[y * hits->width + x].w > 0.0f;
}

bool variation_add(Variation *variation, const Plane *frame, const Image *hits, Error *error) {
    if (!variation->frames) {
        variation->pixel_count = plane_size(frame);
        if (!ALLOCATE(variation->means, plane_size(frame), error) ||
            !ALLOCATE(variation->squares, plane_size(frame), error))
            return false;
    }
    variation->frames++;
    for (size_t i = 0; i < variation->pixel_count; i++) {
        double value = !hits || is_hit(hits, frame, i) ? frame->at[i] : NAN, step = value - variation->means[i];
        variation->means[i] += step / variation->frames;
        variation->squares[i] += step * (value - variation->means[i]);
    }
    return true;
}

Statistics variation_finish(Variation *variation) {
    for (size_t i = 0; i < variation->pixel_count; i++) {
        double mean = variation->means[i];
        variation->squares[i] =
            mean > 0.0 && variation->frames > 1 ? sqrt(variation->squares[i] / (variation->frames - 1)) / mean : NAN;
    }
    return statistics_of(variation->squares, variation->pixel_count);
}

void variation_free(Variation *variation) {
    free(variation->means);
    free(variation->squares);
    *variation = (Variation){};
}

/* A profile runs from -6 to 6 pixels across an edge, in quarters. */
enum { BORDER = 7, PROFILE_STEPS = 49, END_SAMPLES = 4, EDGE_LIMIT = 20000 };

static vec2 gradient_at(const Plane *plane, size_t pixel) {
    return vec2(plane->at[pixel + 1] - plane->at[pixel - 1],
                plane->at[pixel + plane->width] - plane->at[pixel - plane->width]) *
           0.5f;
}

static f32 gradient_length(vec2 gradient) { return hypotf(gradient.x, gradient.y); }

static void sample_profile(const Plane *plane, size_t pixel, vec2 direction, f32 profile[PROFILE_STEPS]) {
    size_t row = pixel / plane->width;
    for (int i = 0; i < PROFILE_STEPS; i++) {
        vec2 point = vec2(f32(pixel % plane->width), f32(row)) + direction * (0.25f * f32(i) - 6.0f), t = fract(point);
        const f32 *corner = plane->at + (size_t)point.y * plane->width + (size_t)point.x;
        size_t right = t.x > 0.0f, down = t.y > 0.0f ? plane->width : 0;
        profile[i] = mix(mix(corner[0], corner[right], t.x), mix(corner[down], corner[down + right], t.x), t.y);
    }
}

/* In steps; NAN if the profile never reaches 90%. */
static double rise_width(const f32 profile[PROFILE_STEPS], f32 low, f32 contrast) {
    int start = 0, end = 0;
    while (start < PROFILE_STEPS && profile[start] < low + 0.1f * contrast) start++;
    while (end < PROFILE_STEPS && profile[end] < low + 0.9f * contrast) end++;
    return end < PROFILE_STEPS ? (double)(end - start) : NAN;
}

typedef struct {
    double contrast, ratio;
} Edge;

static Edge measure_edge(const Plane *frame, const Plane *reference, size_t pixel) {
    vec2 gradient = gradient_at(reference, pixel);
    f32 truth[PROFILE_STEPS], seen[PROFILE_STEPS], low = 0.0f, high = 0.0f;
    sample_profile(reference, pixel, gradient / gradient_length(gradient), truth);
    sample_profile(frame, pixel, gradient / gradient_length(gradient), seen);
    for (int i = 0; i < END_SAMPLES; i++) {
        low += truth[i] / END_SAMPLES;
        high += truth[PROFILE_STEPS - 1 - i] / END_SAMPLES;
    }
    double width = rise_width(truth, low, high - low);
    return (Edge){high - low, width >= 1.0 ? rise_width(seen, low, high - low) / width : NAN};
}

static size_t inner_pixel(const Plane *plane, size_t index) {
    size_t inner_width = plane->width - 2 * BORDER;
    return (index / inner_width + BORDER) * plane->width + index % inner_width + BORDER;
}

/* `scratch` holds `count` numbers, one for each pixel within the border. */
static size_t find_edges(const Plane *frame, const Plane *reference, size_t count, double *scratch,
                         Edge edges[EDGE_LIMIT]) {
    for (size_t i = 0; i < count; i++) scratch[i] = gradient_length(gradient_at(reference, inner_pixel(reference, i)));
    double threshold =
        fmax(percentile(scratch, statistics_of(scratch, count).count, gradient_percentile), least_gradient);
    size_t strong = 0, found = 0;
    for (size_t i = 0; i < count; i++) strong += scratch[i] > threshold;
    size_t stride = (strong + EDGE_LIMIT - 1) / EDGE_LIMIT;
    for (size_t i = 0, seen = 0; strong && i < count; i++) {
        size_t pixel = inner_pixel(reference, i);
        if (gradient_length(gradient_at(reference, pixel)) > threshold && seen++ % stride == 0)
            edges[found++] = measure_edge(frame, reference, pixel);
    }
    return found;
}

bool measure_edge_widths(const Plane *frame, const Plane *reference, Statistics *ratios, Error *error) {
    size_t count =
        (size_t)max(i32(reference->width) - 2 * BORDER, 0) * (size_t)max(i32(reference->height) - 2 * BORDER, 0);
    double *scratch = NULL;
    Edge *edges = NULL;
    bool ok = ALLOCATE(scratch, count, error) && ALLOCATE(edges, EDGE_LIMIT, error);
    if (ok) {
        size_t found = find_edges(frame, reference, count, scratch, edges);
        for (size_t i = 0; i < found; i++) scratch[i] = edges[i].contrast;
        double least =
            fmax(percentile(scratch, statistics_of(scratch, found).count, contrast_percentile), least_contrast);
        for (size_t i = 0; i < found; i++) scratch[i] = edges[i].contrast >= least ? edges[i].ratio : NAN;
        *ratios = statistics_of(scratch, found);
    }
    free(scratch);
    free(edges);
    return ok;
}

void plane_to_error(Plane *frame, const Plane *reference) {
    double sum = 0.0;
    for (size_t i = 0; i < plane_size(reference); i++) sum += reference->at[i];
    f32 middle = max(f32(sum / (double)plane_size(reference)), 1e-20f);
    for (size_t i = 0; i < plane_size(frame); i++)
        frame->at[i] = frame->at[i] / (frame->at[i] + middle) - reference->at[i] / (reference->at[i] + middle);
}

double measure_flicker(const Plane *error, const Plane *previous_error) {
    double sum = 0.0;
    for (size_t i = 0; i < plane_size(error); i++) sum += abs(error->at[i] - previous_error->at[i]);
    return sum / (double)plane_size(error);
}
