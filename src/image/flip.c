/* FLIP: "A Difference Evaluator for Alternating Images" (Andersson et al. 2020) and "Visualizing Errors in Rendered
 * High Dynamic Range Images" (Andersson, Nilsson, Shirley and Akenine-Möller 2021).
 *
 * Each image is blurred as the eye blurs it and searched for edges and points. A pixel's error is its colour difference
 * raised to one minus its feature difference. HDR-FLIP takes the largest such error over a range of exposures.
 *
 * Every filter is separable. A task takes one tile through all of them, on planes of floats that stay in the cache, in
 * loops that the compiler vectorizes. */
#include "base/memory.h"
#include "base/parallel.h"
#include "image/compare.h"
#include "math/lang.h"

#include <float.h>
#include <string.h>

enum { RADIUS = 10, TILE_WIDTH = 128, TILE_HEIGHT = 64, TILE_SIZE = TILE_WIDTH * TILE_HEIGHT };
enum {
    PADDED_WIDTH = TILE_WIDTH + 2 * RADIUS,
    PADDED_HEIGHT = TILE_HEIGHT + 2 * RADIUS,
    PADDED_SIZE = PADDED_WIDTH * PADDED_HEIGHT
};

static const double pixels_a_degree = 3840.0 * M_PI / 180.0; /* a 4K screen as far away as it is wide */

typedef struct {
    int radius;
    f32 taps[2 * RADIUS + 1]; /* the centre is at RADIUS */
} Filter;

typedef struct {
    Filter achromatic, red_green, blue_yellow[2]; /* contrast sensitivity; the last is a sum of two Gaussians */
    Filter smooth, edge, point;
    f32 largest_color_error;
    const Image *images[2];
    bool hdr;
    f32 first_exposure, exposure_step; /* in stops */
    int exposure_count;
    f32 *errors;
} Job;

typedef struct {
    f32 lightness[TILE_SIZE], a[TILE_SIZE], b[TILE_SIZE]; /* L*a*b* with the Hunt effect */
    f32 edge[TILE_SIZE], point[TILE_SIZE];
} Percept;

typedef struct {
    f32 color[2][3][PADDED_SIZE];
    f32 opponent[3][PADDED_SIZE]; /* Y, X - Y and Y - Z, over those of white: YCxCz but for its constant factors */
    f32 across[TILE_WIDTH * PADDED_HEIGHT], first[TILE_SIZE], second[TILE_SIZE], worst[TILE_SIZE];
    Percept percepts[2];
    int height; /* of this tile */
} Tile;

#define INLINE static inline __attribute__((always_inline))

/* The functions of libm do not vectorize. These are good to about one part in a million. */
INLINE f32 quick_log2(f32 x) {
    i32 exponent = (i32)(floatBitsToUint(x) - floatBitsToUint(0.70710678f)) >> 23;
    f32 mantissa = uintBitsToFloat(floatBitsToUint(x) - (u32(exponent) << 23));
    f32 t = (mantissa - 1.0f) / (mantissa + 1.0f), u = t * t; /* the series of artanh */
    return f32(exponent) + t * (2.88539008f + u * (0.96179669f + u * (0.57707802f + u * 0.41219858f)));
}

INLINE f32 quick_exp2(f32 x) {
    f32 whole = floor(x + 0.5f), t = (x - whole) * 0.69314718f;
    f32 series = 1.0f + t * (1.0f + t * (0.5f + t * (1.0f / 6.0f + t * (1.0f / 24.0f + t * (1.0f / 120.0f)))));
    return series * uintBitsToFloat(u32(i32(whole) + 127) << 23);
}

/* For exponents from 0 to 1. */
INLINE f32 quick_pow(f32 x, f32 y) { return x > 0.0f ? quick_exp2(quick_log2(max(x, 1e-30f)) * y) : 0.0f; }

INLINE f32 quick_cube_root(f32 x) {
    f32 inverse = uintBitsToFloat(0x54a2fa8cu - u32(i32(f32(i32(floatBitsToUint(x))) * (1.0f / 3.0f))));
    for (int i = 0; i < 3; i++) inverse *= 4.0f / 3.0f - (1.0f / 3.0f) * x * inverse * inverse * inverse; /* Newton */
    return x * inverse * inverse;
}

typedef struct {
    f32 x, y, z;
} Triple;

/* XYZ, each over that of D65 white. */
INLINE Triple to_xyz(f32 r, f32 g, f32 b) {
    return (Triple){0.43388735f * r + 0.37622401f * g + 0.18988864f * b,
                    0.21263901f * r + 0.71516868f * g + 0.07219232f * b,
                    0.01775004f * r + 0.10944762f * g + 0.87280234f * b};
}

INLINE f32 lab_curve(f32 x) { return x > 0.00885645f ? quick_cube_root(x) : x * 7.78703704f + 4.0f / 29.0f; }

INLINE Triple to_hunt_lab(f32 r, f32 g, f32 b) {
    Triple xyz = to_xyz(r, g, b);
    f32 x = lab_curve(xyz.x), y = lab_curve(xyz.y), z = lab_curve(xyz.z), lightness = 116.0f * y - 16.0f;
    return (Triple){lightness, 5.0f * lightness * (x - y), 2.0f * lightness * (y - z)};
}

/* The HyAB distance, compressed. */
INLINE f32 color_error(f32 lightness, f32 a, f32 b) { return quick_pow(abs(lightness) + sqrt(a * a + b * b), 0.7f); }

/* Gives the sum before it is scaled to `total`. Taps past four deviations are dropped. */
static double make_gaussian(Filter *filter, double deviation, int radius, double total) {
    filter->radius = min(radius, (int)ceil(4.0 * deviation));
    double taps[2 * RADIUS + 1] = {}, sum = 0.0;
    for (int x = -filter->radius; x <= filter->radius; x++) {
        taps[RADIUS + x] = exp(-x * x / (2.0 * deviation * deviation));
        sum += taps[RADIUS + x];
    }
    for (int i = 0; i <= 2 * RADIUS; i++) filter->taps[i] = f32(taps[i] * total / sum);
    return sum;
}

/* Scales the positive taps to sum to 1, and the negative ones to -1. */
static void balance(Filter *filter) {
    f32 sums[2] = {};
    for (int i = 0; i <= 2 * RADIUS; i++) sums[filter->taps[i] > 0.0f] += abs(filter->taps[i]);
    for (int i = 0; i <= 2 * RADIUS; i++) filter->taps[i] /= sums[filter->taps[i] > 0.0f];
}

static double sensitivity_deviation(double b) { return sqrt(b / (2.0 * M_PI * M_PI)) * pixels_a_degree; }

static void make_filters(Job *job) {
    make_gaussian(&job->achromatic, sensitivity_deviation(0.0047), RADIUS, 1.0);
    make_gaussian(&job->red_green, sensitivity_deviation(0.0053), RADIUS, 1.0);
    const double a[2] = {34.1, 13.5}, b[2] = {0.04, 0.025};
    double mass[2];
    for (int i = 0; i < 2; i++) {
        double sum = make_gaussian(&job->blue_yellow[i], sensitivity_deviation(b[i]), RADIUS, 1.0);
        mass[i] = a[i] * sqrt(M_PI / b[i]) * sum * sum;
    }
    for (int i = 0; i < 2; i++)
        make_gaussian(&job->blue_yellow[i], sensitivity_deviation(b[i]), RADIUS, sqrt(mass[i] / (mass[0] + mass[1])));

    double deviation = 0.5 * 0.082 * pixels_a_degree;
    make_gaussian(&job->smooth, deviation, (int)ceil(3.0 * deviation), 1.0);
    job->edge = job->point = job->smooth;
    for (int x = -RADIUS; x <= RADIUS; x++) {
        job->edge.taps[RADIUS + x] *= f32(-x);
        job->point.taps[RADIUS + x] *= f32(x * x / (deviation * deviation) - 1.0);
    }
    balance(&job->edge);
    balance(&job->point);
    Triple green = to_hunt_lab(0.0f, 1.0f, 0.0f), blue = to_hunt_lab(0.0f, 0.0f, 1.0f);
    job->largest_color_error = color_error(green.x - blue.x, green.y - blue.y, green.z - blue.z);
}

/* Rows of TILE_WIDTH, from rows `stride` apart, with taps `step` apart. */
static void convolve(const Filter *filter, const f32 *centre, ptrdiff_t stride, ptrdiff_t step, int rows, f32 *out) {
    typedef f32 Span __attribute__((ext_vector_type(64), aligned(4))); /* eight registers' worth */
    for (ptrdiff_t y = 0; y < rows; y++) {
        for (ptrdiff_t x = 0; x < TILE_WIDTH; x += 64) {
            Span sum = 0.0f;
            for (ptrdiff_t i = -filter->radius; i <= filter->radius; i++)
                sum += *(const Span *)(centre + y * stride + x + i * step) * filter->taps[RADIUS + i];
            *(Span *)(out + y * TILE_WIDTH + x) = sum;
        }
    }
}

static void filter_across(Tile *tile, const Filter *filter, int channel) {
    convolve(filter, tile->opponent[channel] + RADIUS, PADDED_WIDTH, 1, tile->height + 2 * RADIUS, tile->across);
}

static void filter_down(const Tile *tile, const Filter *filter, f32 *out) {
    convolve(filter, tile->across + RADIUS * TILE_WIDTH, TILE_WIDTH, TILE_WIDTH, tile->height, out);
}

static void blur(Tile *tile, const Filter *filter, int channel, f32 *out) {
    filter_across(tile, filter, channel);
    filter_down(tile, filter, out);
}

static void find_features(const Job *job, Tile *tile, Percept *percept) {
    filter_across(tile, &job->smooth, 0);
    filter_down(tile, &job->edge, percept->edge);
    filter_down(tile, &job->point, percept->point);
    filter_across(tile, &job->edge, 0);
    filter_down(tile, &job->smooth, tile->first);
    filter_across(tile, &job->point, 0);
    filter_down(tile, &job->smooth, tile->second);
    for (int i = 0; i < tile->height * TILE_WIDTH; i++) {
        percept->edge[i] = sqrt(square(percept->edge[i]) + square(tile->first[i]));
        percept->point[i] = sqrt(square(percept->point[i]) + square(tile->second[i]));
    }
}

static void find_colors(const Job *job, Tile *tile, Percept *percept) {
    blur(tile, &job->achromatic, 0, percept->lightness);
    blur(tile, &job->red_green, 1, percept->a);
    blur(tile, &job->blue_yellow[0], 2, percept->b);
    blur(tile, &job->blue_yellow[1], 2, tile->first);
    for (int i = 0; i < tile->height * TILE_WIDTH; i++) {
        f32 y = percept->lightness[i], x = y + percept->a[i], z = y - percept->b[i] - tile->first[i];
        Triple lab = to_hunt_lab(clamp(3.08039909f * x - 1.53738318f * y - 0.54301591f * z, 0.0f, 1.0f),
                                 clamp(-0.92122336f * x + 1.87596750f * y + 0.04525586f * z, 0.0f, 1.0f),
                                 clamp(0.05287394f * x - 0.20397696f * y + 1.15110302f * z, 0.0f, 1.0f));
        percept->lightness[i] = lab.x;
        percept->a[i] = lab.y;
        percept->b[i] = lab.z;
    }
}

/* Narkowicz's ACES curve, with its usual exposure of 0.6. */
INLINE f32 tone_map(f32 x) { return x * (x * 0.9036f + 0.018f) / (x * (x * 0.8748f + 0.354f) + 0.14f); }

static void expose(Tile *tile, int image, bool hdr, f32 scale) {
    for (int i = 0; i < (tile->height + 2 * RADIUS) * PADDED_WIDTH; i++) {
        f32 rgb[3];
        for (int c = 0; c < 3; c++) {
            f32 value = clamp(tile->color[image][c][i] * scale, 0.0f, 1e6f);
            rgb[c] = min(hdr ? tone_map(value) : value, 1.0f);
        }
        Triple xyz = to_xyz(rgb[0], rgb[1], rgb[2]);
        tile->opponent[0][i] = xyz.y;
        tile->opponent[1][i] = xyz.x - xyz.y;
        tile->opponent[2][i] = xyz.y - xyz.z;
    }
}

static void keep_worst_errors(const Job *job, Tile *tile) {
    const Percept *p = &tile->percepts[0], *q = &tile->percepts[1];
    f32 knee = 0.4f * job->largest_color_error, below = 0.95f / knee, above = 0.05f / (job->largest_color_error - knee);
    for (int i = 0; i < tile->height * TILE_WIDTH; i++) {
        f32 color = color_error(p->lightness[i] - q->lightness[i], p->a[i] - q->a[i], p->b[i] - q->b[i]);
        color = color < knee ? color * below : 0.95f + (color - knee) * above;
        f32 feature = sqrt(max(abs(p->edge[i] - q->edge[i]), abs(p->point[i] - q->point[i])) * 0.70710678f);
        tile->worst[i] = max(tile->worst[i], quick_pow(color, 1.0f - feature));
    }
}

static void load_tile(Tile *tile, int index, const Image *image, int left, int top) {
    for (int y = 0; y < tile->height + 2 * RADIUS; y++) {
        const vec4 *row =
            (const vec4 *)image->pixels + (size_t)clamp(top + y - RADIUS, 0, i32(image->height) - 1) * image->width;
        for (int x = 0; x < PADDED_WIDTH; x++) {
            vec4 pixel = row[clamp(left + x - RADIUS, 0, i32(image->width) - 1)];
            for (int c = 0; c < 3; c++) tile->color[index][c][y * PADDED_WIDTH + x] = pixel[c];
        }
    }
}

static bool compare_tile_row(void *context, size_t row, Error *error) {
    const Job *job = context;
    int width = i32(job->images[0]->width), top = (int)row * TILE_HEIGHT;
    Tile *tile;
    if (!ALLOCATE(tile, 1, error)) return false;
    tile->height = min(i32(job->images[0]->height) - top, (int)TILE_HEIGHT);
    for (int left = 0; left < width; left += TILE_WIDTH) {
        memset(tile->worst, 0, sizeof tile->worst);
        for (int i = 0; i < 2; i++) load_tile(tile, i, job->images[i], left, top);
        for (int step = 0; step < job->exposure_count; step++) {
            for (int i = 0; i < 2; i++) {
                expose(tile, i, job->hdr, exp2(job->first_exposure + f32(step) * job->exposure_step));
                find_colors(job, tile, &tile->percepts[i]);
                find_features(job, tile, &tile->percepts[i]);
            }
            keep_worst_errors(job, tile);
        }
        for (int y = 0; y < tile->height; y++)
            memcpy(job->errors + (size_t)(top + y) * (size_t)width + left, tile->worst + y * TILE_WIDTH,
                   (size_t)min(width - left, (int)TILE_WIDTH) * sizeof(f32));
    }
    free(tile);
    return true;
}

/* Floats that are not negative sort as their bits do, so four passes of counting find the median, a byte at a time. */
static f32 median_luminance(const Image *image) {
    size_t count = image_pixel_count(image), rank = count / 2;
    u32 found = 0;
    for (int shift = 24; shift >= 0; shift -= 8) {
        size_t counts[256] = {};
        for (size_t i = 0; i < count; i++) {
            u32 bits = floatBitsToUint(max(luminance(((const vec4 *)image->pixels)[i].xyz), 0.0f));
            if ((bits ^ found) >> shift < 256) counts[bits >> shift & 255]++;
        }
        u32 digit = 0;
        while (digit < 255 && rank >= counts[digit]) rank -= counts[digit++];
        found |= digit << shift;
    }
    return uintBitsToFloat(found);
}

/* From the exposure that maps the reference's brightest pixel to 0.85, to the one that maps its median there. */
static void choose_exposures(Job *job, const Image *reference) {
    const f32 bright = 2.11887232f; /* tone_map gives 0.85 */
    f32 median = max(median_luminance(reference), FLT_EPSILON), peak = median;
    for (size_t i = 0; i < image_pixel_count(reference); i++)
        peak = max(peak, luminance(((const vec4 *)reference->pixels)[i].xyz));
    f32 range = log2(peak) - log2(median);
    job->first_exposure = log2(bright / peak);
    job->exposure_count = max(i32(ceilf(range)), 2);
    job->exposure_step = range / f32(job->exposure_count - 1);
}

bool image_flip(const Image *image, const Image *reference, bool hdr, float *errors, Error *error) {
    Job job = {.images = {image, reference}, .hdr = hdr, .exposure_count = 1, .errors = errors};
    make_filters(&job);
    if (hdr) choose_exposures(&job, reference);
    return parallel_try((image->height + TILE_HEIGHT - 1) / TILE_HEIGHT, compare_tile_row, &job, error);
}
