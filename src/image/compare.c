#include "image/compare.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "math/lang.h"

size_t image_clear_non_finite(Image *image) {
    vec4 *pixels = image->pixels;
    size_t count = 0;
    for (size_t i = 0; i < image_pixel_count(image); i++) {
        if (isfinite(pixels[i].x) && isfinite(pixels[i].y) && isfinite(pixels[i].z)) continue;
        pixels[i].xyz = 0.0f;
        count++;
    }
    return count;
}

static void measure_differences(const Image pair[2], Comparison *result) {
    const vec4 *image = pair[0].pixels, *reference = pair[1].pixels;
    size_t count = image_pixel_count(pair);
    double squares = 0.0, relative = 0.0;
    for (size_t i = 0; i < count; i++) {
        for (int c = 0; c < 3; c++) {
            double truth = reference[i][c], difference = image[i][c] - truth;
            squares += difference * difference;
            relative += difference * difference / (truth * truth + 0.01);
            if (fabs(difference) > result->max_error) result->max_error = fabs(difference);
        }
    }
    result->rmse = sqrt(squares / (3.0 * (double)count));
    result->rel_mse = relative / (3.0 * (double)count);
    result->psnr = result->rmse > 0.0 ? fmin(-20.0 * log10(result->rmse), PSNR_OF_EQUALS) : PSNR_OF_EQUALS;
}

static double total_luminance(const Image *image) {
    double sum = 0.0;
    for (size_t i = 0; i < image_pixel_count(image); i++) sum += luminance(((const vec4 *)image->pixels)[i].xyz);
    return sum;
}

enum { WINDOW_RADIUS = 5, WINDOW = 2 * WINDOW_RADIUS + 1, SSIM_BAND = 64 };

/* The means of x, y, x x + y y and x y. In doubles, since a variance is a small difference of these. */
typedef double Moments __attribute__((ext_vector_type(4), aligned(16)));

typedef struct {
    const Image *pair;
    size_t taps_across, taps_down, columns, rows; /* windows lie whole in the image, and shrink to fit a tiny one */
    double across[WINDOW], down[WINDOW];
    double band_sums[IMAGE_SIZE_LIMIT / SSIM_BAND];
} Similarity;

static size_t make_window(uint32_t size, double weights[WINDOW]) {
    int radius = min((i32(size) - 1) / 2, (int)WINDOW_RADIUS);
    double sum = 0.0;
    for (int x = -radius; x <= radius; x++) sum += exp(-x * x / (2.0 * 1.5 * 1.5));
    for (int x = -radius; x <= radius; x++) weights[x + radius] = exp(-x * x / (2.0 * 1.5 * 1.5)) / sum;
    return 2 * (size_t)radius + 1;
}

static void filter_row(const Similarity *job, size_t row, Moments *plain, Moments *filtered) {
    size_t width = job->pair->width;
    for (size_t i = 0; i < width; i++) {
        double x = luminance(((const vec4 *)job->pair[0].pixels)[row * width + i].xyz);
        double y = luminance(((const vec4 *)job->pair[1].pixels)[row * width + i].xyz);
        plain[i] = (Moments){x, y, x * x + y * y, x * y};
    }
    for (size_t i = 0; i < job->columns; i++) {
        Moments sum = 0.0;
        for (size_t tap = 0; tap < job->taps_across; tap++) sum += plain[i + tap] * job->across[tap];
        filtered[i] = sum;
    }
}

static bool sum_band(void *context, size_t band, Error *error) {
    Similarity *job = context;
    size_t width = job->pair->width, first = band * SSIM_BAND;
    Moments *ring; /* the last WINDOW filtered rows, and one more to work in */
    if (!ALLOCATE(ring, (WINDOW + 1) * width, error)) return false;
    for (size_t y = first, ready = first; y < first + SSIM_BAND && y < job->rows; y++) {
        for (; ready < y + job->taps_down; ready++)
            filter_row(job, ready, ring + WINDOW * width, ring + ready % WINDOW * width);
        const Moments *rows[WINDOW];
        for (size_t tap = 0; tap < job->taps_down; tap++) rows[tap] = ring + (y + tap) % WINDOW * width;
        double sum = 0.0;
        for (size_t x = 0; x < job->columns; x++) {
            Moments mean = 0.0;
            for (size_t tap = 0; tap < job->taps_down; tap++) mean += rows[tap][x] * job->down[tap];
            double product = mean.x * mean.y, squares = mean.x * mean.x + mean.y * mean.y, c1 = 1e-4, c2 = 9e-4;
            sum += (2.0 * product + c1) * (2.0 * (mean.w - product) + c2) /
                   ((squares + c1) * (fmax(mean.z - squares, 0.0) + c2));
        }
        job->band_sums[band] += sum;
    }
    free(ring);
    return true;
}

static bool measure_similarity(const Image pair[2], double *ssim, Error *error) {
    Similarity job = {.pair = pair};
    job.taps_across = make_window(pair->width, job.across);
    job.taps_down = make_window(pair->height, job.down);
    job.columns = pair->width - job.taps_across + 1;
    job.rows = pair->height - job.taps_down + 1;
    if (!parallel_try((job.rows + SSIM_BAND - 1) / SSIM_BAND, sum_band, &job, error)) return false;
    for (size_t i = 0; i < COUNT_OF(job.band_sums); i++) *ssim += job.band_sums[i] / (double)(job.columns * job.rows);
    return true;
}

/* Nine even steps along van der Walt and Smith's "magma", the colours in which FLIP maps are published. */
static Byte4 heat_color(f32 value) {
    static const vec4 stops[] = {{0, 0, 4, 255},      {29, 17, 71, 255},    {81, 18, 124, 255},
                                 {131, 38, 129, 255}, {183, 55, 121, 255},  {231, 82, 99, 255},
                                 {252, 137, 97, 255}, {254, 196, 136, 255}, {252, 253, 191, 255}};
    f32 place = clamp(value, 0.0f, 1.0f) * 8.0f;
    i32 stop = min(i32(place), 7);
    return __builtin_convertvector(mix(stops[stop], stops[stop + 1], place - f32(stop)) + 0.5f, Byte4);
}

static bool measure_flip(const Image pair[2], Comparison *result, Image *heatmap, Error *error) {
    size_t count = image_pixel_count(pair);
    f32 *errors;
    bool ok = ALLOCATE(errors, count, error) && image_flip(&pair[0], &pair[1], result->hdr, errors, error) &&
              (!heatmap || image_create(heatmap, pair->width, pair->height, PIXEL_RGBA8, error));
    for (size_t i = 0; ok && i < count; i++) {
        result->flip += errors[i];
        if (heatmap) ((Byte4 *)heatmap->pixels)[i] = heat_color(errors[i]);
    }
    result->flip /= (double)count;
    free(errors);
    return ok;
}

/* Replaces `pair` with finite, floating-point copies. */
static bool convert_pair(const Image *const sources[2], bool srgb, Image pair[2], Comparison *result, Error *error) {
    for (int i = 0; i < 2; i++) {
        image_free(&pair[i]);
        if (!image_to_float(sources[i], srgb, &pair[i], error)) return false;
        result->non_finite_pixels += image_clear_non_finite(&pair[i]);
    }
    return true;
}

static bool is_linear(const Image *image) { return image->format == PIXEL_RGBA32F || image->format == PIXEL_BC6H; }

bool image_compare(const Image *image, const Image *reference, Comparison *result, Image *heatmap, Error *error) {
    *result = (Comparison){.hdr = is_linear(image) || is_linear(reference)};
    if (heatmap) *heatmap = (Image){};
    if (image->width != reference->width || image->height != reference->height)
        return FAIL(error, ERROR_ARGUMENT, "The image is %ux%u but the reference is %ux%u: their sizes must match.",
                    image->width, image->height, reference->width, reference->height);
    const Image *const sources[2] = {image, reference};
    Image pair[2] = {};
    bool ok = convert_pair(sources, result->hdr, pair, result, error) && measure_similarity(pair, &result->ssim, error);
    if (ok) measure_differences(pair, result);
    ok = ok && (result->hdr || convert_pair(sources, true, pair, result, error)) &&
         measure_flip(pair, result, heatmap, error);
    if (ok) {
        double energy = total_luminance(&pair[0]), truth = total_luminance(&pair[1]);
        result->mean_ratio = truth != 0.0 ? energy / truth : energy == 0.0;
    }
    image_free(&pair[0]);
    image_free(&pair[1]);
    return ok;
}
