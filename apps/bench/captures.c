/* The pictures of a run, and the manifest that lists them. */
#include "bench/run.h"
#include "image/tone_map.h"
#include "original/benchmark.h"
#include "result/oidn.h"
#include "result/render_result.h"
#include "result/stamp.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <string.h>

static const struct {
    Layer layer;
    const char *file;
    bool holds_colors;
} aovs[] = {
    {LAYER_SURFACE_MOTION_HIT, HITS_FILE, false},
    {LAYER_SURFACE_NORMAL_VIEWZ, "surface_normal_viewz.exr", false},
    {LAYER_SURFACE_ALBEDO_ROUGHNESS, "surface_albedo_roughness.exr", true},
    {LAYER_SURFACE_IDENTITY, "surface_identity_coverage.exr", false},
    {LAYER_SURFACE_IDENTITY_PREVIOUS, "surface_identity_coverage_previous.exr", false},
    {LAYER_LIGHTING_DIFFUSE, "lighting_diffuse.exr", true},
    {LAYER_LIGHTING_SPECULAR, "lighting_specular.exr", true},
    {LAYER_LIGHTING_EMISSION_SKY, "lighting_emission_sky.exr", true},
    {LAYER_LIGHTING_DIFFUSE_CONFIDENCE, "lighting_diffuse_confidence.exr", false},
    {LAYER_LIGHTING_SPECULAR_CONFIDENCE, "lighting_specular_confidence.exr", false},
};

static json_t *hash_of(Bytes bytes) {
    struct sha256_ctx state;
    uint8_t digest[SHA256_DIGEST_SIZE];
    char text[BASE16_ENCODE_LENGTH(SHA256_DIGEST_SIZE)];
    sha256_init(&state);
    sha256_update(&state, bytes.size, bytes.at);
    sha256_digest(&state, sizeof digest, digest);
    base16_encode_update(text, sizeof digest, digest);
    return json_stringn(text, sizeof text);
}

/* Measures the values before they are encoded, because RGBE cannot hold NaN or infinity. */
static json_t *measure_values(Bench *bench, const Image *image) {
    vec4 low = vec4(INFINITY), high = vec4(-INFINITY);
    size_t values = 0, pixels = 0;
    for (size_t i = 0; i < image_pixel_count(image); i++) {
        vec4 pixel = image->format == PIXEL_RGBA8 ? unpackUnorm4x8(((const u32 *)image->pixels)[i])
                                                  : ((const vec4 *)image->pixels)[i];
        size_t count = 0;
        for (int c = 0; c < 4; c++) count += !isfinite(pixel[c]);
        values += count;
        pixels += count > 0;
        if (count) continue;
        low = min(low, pixel);
        high = max(high, pixel);
    }
    bench->non_finite_values += values;
    bench->non_finite_pixels += pixels;
    return json_pack("{s:i, s:I, s:I, s:o, s:o}", "channelCount", 4, "nonFiniteValues", (json_int_t)values,
                     "nonFinitePixels", (json_int_t)pixels, "min", json_floats((const f32 *)&low, 4), "max",
                     json_floats((const f32 *)&high, 4));
}

/* A file of colours states their space, if its format can. */
static bool encode(const Bench *bench, const char *name, const Image *image, bool holds_colors, Bytes *bytes,
                   Error *error) {
    const RenderStats *stats = renderer_stats(bench->viewport.renderer);
    ColorTags tags = {stats->encoding, stats->display.working_space};
    if (path_has_suffix(name, ".dds")) return original_encode_dds(image, bytes, error);
    if (!path_has_suffix(name, ".exr")) return stamped_image_encode(name, image, 0, tags, bytes, error);
    ExrAttribute attributes[COLOR_ATTRIBUTE_COUNT];
    exr_color_attributes(tags.working_space, attributes);
    return exr_encode(image, attributes, holds_colors ? COLOR_ATTRIBUTE_COUNT : 0, bytes, error) ||
           FAIL_WITHIN(error, "%s", name);
}

/* `name` is the file's name in a frame's folder, such as "beauty_hdr.hdr"; a final picture's starts with "final". */
static bool save(Bench *bench, bool final, const char *name, const Image *image, bool holds_colors, Error *error) {
    u32 frame = bench->last_rendered, measured = frame - bench->request.warmup;
    RunPath relative = capture_name(measured, name);
    if (final)
        snprintf(relative.text, sizeof relative.text, "final_%s", name + (strncmp(name, "beauty_", 7) == 0 ? 7 : 0));
    RunPath path = run_path(bench->request.output, relative.text);
    Bytes bytes = {};
    bool ok = roots_check(bench->request.roots, path.text, error) && file_prepare(path.text, error) &&
              encode(bench, name, image, holds_colors, &bytes, error) &&
              file_write(path.text, bytes.at, bytes.size, error);
    const char *dot = strrchr(name, '.');
    if (ok)
        bench->artifacts = json_plus(
            bench->artifacts,
            json_pack("{s:s, s:s%, s:s, s:i, s:i, s:b, s:i, s:i, s:s, s:s, s:I, s:o, s:o}", "path", relative.text,
                      "role", name, (size_t)(dot - name), "phase", final ? "final" : "measured", "frameIndex",
                      (int)frame, "measuredFrameIndex", (int)measured, "moving", bench->moving, "width",
                      (int)image->width, "height", (int)image->height, "sourceFormat",
                      image->format == PIXEL_RGBA8 ? "rgba8" : "rgba32f", "encoding", dot + 1, "fileBytes",
                      (json_int_t)bytes.size, "sha256", hash_of(bytes), "statistics", measure_values(bench, image)));
    free(bytes.at);
    return ok && json_checked(bench->artifacts, error);
}

static bool read_peer(const Bench *bench, Image *linear, Image *shown, Error *error) {
    Renderer *renderer = bench->viewport.renderer;
    Image noisy = {}, albedo = {}, normal = {};
    bool ok = renderer_read(renderer, LAYER_BEAUTY, &noisy, error) &&
              renderer_read(renderer, LAYER_SURFACE_ALBEDO_ROUGHNESS, &albedo, error) &&
              renderer_read(renderer, LAYER_SURFACE_NORMAL_VIEWZ, &normal, error) &&
              oidn_denoise(&noisy, &albedo, &normal, linear, error) &&
              image_tone_map(linear, renderer_stats(renderer)->display, false, shown, error);
    image_free(&noisy);
    image_free(&albedo);
    image_free(&normal);
    return ok;
}

bool capture_pictures(Bench *bench, bool final, Error *error) {
    Renderer *renderer = bench->viewport.renderer;
    Image linear = {}, shown = {};
    bool ok = (bench->is_peer ? read_peer(bench, &linear, &shown, error)
                              : renderer_read(renderer, LAYER_BEAUTY, &linear, error) &&
                                    renderer_read(renderer, LAYER_DISPLAY, &shown, error)) &&
              save(bench, final, BEAUTY_LDR_FILE, &shown, true, error) &&
              save(bench, final, BEAUTY_HDR_FILE, &linear, true, error);
    image_free(&linear);
    image_free(&shown);
    if (bench->viewport.settings.quality.quality_profile == PROFILE_REFERENCE_STILL) return ok; /* it has no guides */
    /* Without AOVs, the final frame's hits tell the analysis which pixels show a surface. */
    size_t count = bench->request.capture_aovs ? COUNT_OF(aovs) : final && bench->has_captures;
    for (size_t i = 0; ok && i < count; i++) {
        Image aov = {};
        RunPath dds;
        snprintf(dds.text, sizeof dds.text, "%.*s.dds", (int)strcspn(aovs[i].file, "."), aovs[i].file);
        ok = renderer_read(renderer, aovs[i].layer, &aov, error) &&
             save(bench, final, aovs[i].file, &aov, aovs[i].holds_colors, error) &&
             (!bench->request.dds_aovs || save(bench, final, dds.text, &aov, aovs[i].holds_colors, error));
        image_free(&aov);
    }
    return ok;
}
