#include "render/upload/environment.h"

#include "device/cpu/prelude.h"
#include "kernel/light/environment.h"

#include "base/parallel.h"

enum { SKY_ROWS = 256, LEAST_CELL_ROWS = 32, CELL_ROW_LIMIT = 512 };

static vec3 sky_radiance(const LightingSettings *lighting, f32 height) {
    if (!lighting->sky_enabled) return vec3(0.0f);
    vec3 low = mix(vec3_load(lighting->sky_ground_color), vec3_load(lighting->sky_horizon_color),
                   smoothstep(-0.35f, 0.15f, height));
    return mix(low, vec3_load(lighting->sky_zenith_color), square(0.5f * height + 0.5f)) +
           vec3_load(lighting->sky_color) * 0.05f;
}

/* Negative channels, which real HDRIs hold, become 0. So do texels that are not finite, which are counted. */
static size_t copy_clean(vec4 *texels, const Image *image, u32 working_space) {
    size_t non_finite = 0;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        vec4 texel = ((const vec4 *)image->pixels)[i];
        bool finite = is_finite(texel.x) && is_finite(texel.y) && is_finite(texel.z);
        texels[i] = finite ? clamp(vec4(to_working_space(working_space, texel.xyz), texel.w), 0.0f, 1e20f) : vec4(0.0f);
        non_finite += !finite;
    }
    return non_finite;
}

/* The integral of the bilinear filter's tent, from its left end to `x`. */
static f32 tent_integral(f32 x) {
    return x < 0 ? 0.5f * square(max(1.0f + x, 0.0f)) : 1.0f - 0.5f * square(max(1.0f - x, 0.0f));
}

/* The texels whose tents reach into a cell, along one axis. */
typedef struct {
    f32 begin, end; /* the cell, with texel centres at whole numbers */
    i32 first, last;
} Reach;

static Reach cell_reach(u32 cell, u32 cell_count, u32 size) {
    f32 width = (f32)size / (f32)cell_count, begin = (f32)cell * width - 0.5f;
    return (Reach){begin, begin + width, (i32)floor(begin), (i32)floor(begin + width) + 1};
}

static f32 reach_weight(Reach reach, i32 texel) {
    return (tent_integral(reach.end - (f32)texel) - tent_integral(reach.begin - (f32)texel)) /
           (reach.end - reach.begin);
}

typedef struct {
    const Environment *environment;
    const vec4 *texels;
    f32 *weights;
    vec3 row_sums[CELL_ROW_LIMIT];
} Weighing;

/* A cell's weight is the light in it, filtered as kernels filter it, so that no lit point has a density of 0. */
static void weigh_row(void *context, size_t row) {
    Weighing *weighing = context;
    uvec2 size = weighing->environment->size, counts = weighing->environment->cell_counts;
    Reach down = cell_reach((u32)row, counts.y, size.y);
    f32 solid_angle = (cos(PI * (f32)row / (f32)counts.y) - cos(PI * (f32)(row + 1) / (f32)counts.y)) /
                      (f32)counts.x; /* of a hemisphere */
    for (u32 column = 0; column < counts.x; column++) {
        Reach across = cell_reach(column, counts.x, size.x);
        vec3 mean = vec3(0.0f);
        for (i32 x = across.first; x <= across.last; x++) {
            const vec4 *texels = weighing->texels + (u32)(x + (i32)size.x) % size.x;
            f32 weight = reach_weight(across, x);
            for (i32 y = down.first; y <= down.last; y++)
                mean += texels[(size_t)clamp(y, 0, (i32)size.y - 1) * size.x].xyz * (weight * reach_weight(down, y));
        }
        weighing->weights[row * counts.x + column] = max(average(mean), 0.0f) * solid_angle;
        weighing->row_sums[row] += mean * solid_angle;
    }
}

/* Walker's alias method, with two cursors in place of work lists (Hubschle-Schneider and Sanders 2019). The entries
 * come with their cells, whose weights have the sum `total`. */
static void build_aliases(AliasCell *entries, u32 count, const f32 *weights, double total) {
    double scale = total > 0 ? count / total : 0;
    u32 heavy = 0;
    while (heavy < count && weights[entries[heavy].cell] * scale <= 1) heavy++;
    double left = heavy < count ? weights[entries[heavy].cell] * scale : 0;
    for (u32 light = 0; light < count && heavy < count; light++) {
        double probability = weights[entries[light].cell] * scale;
        if (probability > 1) continue;
        entries[light].keep = (f32)probability;
        entries[light].alias = entries[heavy].cell;
        left -= 1 - probability;
        while (left < 1) { /* the heavy cell has become light, and the next one fills it up */
            u32 next = heavy + 1;
            while (next < count && weights[entries[next].cell] * scale <= 1) next++;
            if (next == count) break;
            entries[heavy].keep = (f32)left;
            entries[heavy].alias = entries[next].cell;
            left += weights[entries[next].cell] * scale - 1;
            heavy = next;
        }
    }
}

/* Turns the weights into densities. The few cells that most samples go to get a table of their own, which stays in the
 * cache and keeps the sun's share of the samples stratified. */
static void build_tables(Environment *environment, f32 *weights, AliasCell *entries, u32 count) {
    double total = 0, peak_total = 0, other_total = 0;
    for (u32 i = 0; i < count; i++) total += weights[i];
    u32 peaks = 0, first_other = count;
    for (u32 i = 0; i < count; i++) {
        weights[i] = total > 0 ? (f32)((double)weights[i] * count / total) : 1.0f;
        bool peak = weights[i] > PEAK_DENSITY;
        entries[peak ? peaks++ : --first_other] = (AliasCell){1.0f, i, i};
        *(peak ? &peak_total : &other_total) += weights[i];
    }
    build_aliases(entries, peaks, weights, peak_total);
    build_aliases(entries + peaks, count - peaks, weights, other_total);
    environment->peak_count = peaks;
    environment->peak_share = (f32)(peak_total / (peak_total + other_total));
}

static size_t texels_with_mips(uvec2 size) {
    size_t count = (size_t)size.x * size.y;
    return has_next_environment_level(size) ? count + texels_with_mips(size / 2) : count;
}

static void add_mips(vec4 *texels, uvec2 size) {
    for (; has_next_environment_level(size); size /= 2) {
        vec4 *next = texels + (size_t)size.x * size.y, *out = next;
        for (const vec4 *row = texels; row < next; row += 2 * (size_t)size.x)
            for (u32 x = 0; x < size.x; x += 2)
                *out++ = 0.25f * (row[x] + row[x + 1] + row[size.x + x] + row[size.x + x + 1]);
        texels = next;
    }
}

static bool upload(Environment *environment, Device *device, const vec4 *texels, Error *error) {
    u32 rows = clamp(environment->size.y, (u32)LEAST_CELL_ROWS, (u32)CELL_ROW_LIMIT);
    environment->cell_counts = uvec2(min(environment->size.x, 2u * CELL_ROW_LIMIT), rows);
    u32 count = environment->cell_counts.x * rows;
    Weighing weighing = {.environment = environment, .texels = texels};
    AliasCell *entries;
    if (!ALLOCATE(entries, count, error)) return false;
    if (!ALLOCATE(weighing.weights, count, error)) {
        free(entries);
        return false;
    }
    parallel_for(rows, weigh_row, &weighing);
    environment->above = environment->below = vec3(0.0f);
    for (u32 row = 0; row < rows; row++)
        *(row < rows / 2 ? &environment->above : &environment->below) += weighing.row_sums[row];
    environment->irradiance = vec3(0.0f);
    for (u32 row = 0; row < rows / 2; row++)
        environment->irradiance += weighing.row_sums[row] * (2 * PI * cos(PI * ((f32)row + 0.5f) / (f32)rows));
    build_tables(environment, weighing.weights, entries, count);
    bool ok =
        buffer_upload(device, &environment->buffers[ENVIRONMENT_TEXELS], texels,
                      texels_with_mips(environment->size) * sizeof *texels, error) &&
        buffer_upload(device, &environment->buffers[ENVIRONMENT_DENSITIES], weighing.weights, count * sizeof(f32),
                      error) &&
        buffer_upload(device, &environment->buffers[ENVIRONMENT_ALIASES], entries, count * sizeof *entries, error);
    free(weighing.weights);
    free(entries);
    return ok;
}

bool environment_update(Environment *environment, Device *device, const Scene *scene, const LightingSettings *lighting,
                        bool image_changed, Warnings *warnings, Error *error) {
    const Image *image = &scene->environment;
    bool is_image = lighting->environment_enabled && image->pixels;
    if (is_image && environment->is_image && !image_changed) return true;
    environment->is_image = false;
    environment->size = is_image ? uvec2(image->width, image->height) : uvec2(1, SKY_ROWS);
    vec4 *texels;
    if (!ALLOCATE(texels, texels_with_mips(environment->size), error)) return false;
    size_t non_finite = is_image ? copy_clean(texels, image, environment->working_space) : 0;
    if (non_finite)
        warnings_add(warnings, "The environment has %zu infinite or NaN texels, which are taken as black.", non_finite);
    for (u32 row = 0; !is_image && row < SKY_ROWS; row++)
        texels[row] = vec4(to_working_space(environment->working_space,
                                            sky_radiance(lighting, cos(PI * ((f32)row + 0.5f) / SKY_ROWS))),
                           1.0f);
    add_mips(texels, environment->size);
    bool ok = upload(environment, device, texels, error);
    environment->is_image = ok && is_image;
    free(texels);
    return ok;
}

void environment_free(Environment *environment, Device *device) {
    buffers_free(device, environment->buffers, ENVIRONMENT_BUFFER_COUNT);
}

void environment_describe(const Environment *environment, const LightingSettings *lighting, SceneData *data) {
    data->environment.at = buffer_address(environment->buffers[ENVIRONMENT_TEXELS]);
    data->environment_densities.at = buffer_address(environment->buffers[ENVIRONMENT_DENSITIES]);
    data->environment_aliases.at = buffer_address(environment->buffers[ENVIRONMENT_ALIASES]);
    data->environment_peak_count = environment->peak_count;
    data->environment_peak_fraction = environment->peak_share;
    data->environment_size = environment->size;
    data->environment_cell_counts = environment->cell_counts;
    data->environment_scale = environment->is_image ? lighting->environment_intensity : lighting->sky_intensity;
    data->environment_turn = lighting->environment_rotation / (2.0f * PI);
    data->ambient_above = vec4(environment->above * data->environment_scale, 0.0f);
    data->ambient_below = vec4(environment->below * data->environment_scale, 0.0f);
    bool has_disc = !environment->is_image && lighting->sky_enabled && lighting->intensity > 0;
    data->sun_disc =
        vec4(-normalize_or(vec3_load(lighting->direction), vec3(0, -1, 0)), has_disc ? cos(lighting->sun_size) : 2.0f);
    data->sun_disc_radiance =
        vec4(to_working_space(environment->working_space, vec3_load(lighting->color)) * lighting->sun_intensity, 0.0f);
}
