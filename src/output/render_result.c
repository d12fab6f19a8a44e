#include "output/render_result.h"

#include "image/tone_map.h"
#include "output/stamp.h"
#include "session/oidn.h"

/* Blender takes the letters after the dot for a pass of one, three or four channels. */
static const ExrLayer layer_names[RESULT_LAYER_COUNT] = {
    [LAYER_BEAUTY] = {"", "RGBA", {}},
    [LAYER_ALBEDO] = {"albedo", "RGB", {}},
    [LAYER_NORMAL] = {"normal", "XYZ", {}},
    [LAYER_DEPTH] = {"depth", "Z", {}},
    [LAYER_POSITION] = {"position", "XYZ", {}},
    [LAYER_MOTION] = {"motion", "XYZ", {}},
    [LAYER_MATERIAL_ID] = {"material_id", "X", {}},
    [LAYER_DIFFUSE] = {"diffuse", "RGB", {}},
    [LAYER_SPECULAR] = {"specular", "RGB", {}},
    [LAYER_EMISSION] = {"emission", "RGB", {}},
};

void render_result_name_layers(const RenderResult *result, ExrLayer layers[RESULT_LAYER_COUNT]) {
    for (Layer layer = 0; layer < RESULT_LAYER_COUNT; layer++) {
        layers[layer] = layer_names[layer];
        layers[layer].image = result->layers[layer];
    }
    if (!result->post_process.transparent) layers[LAYER_BEAUTY].channels = "RGB";
}

bool render_result_needs_layer(PostProcess post_process, Layer layer) {
    bool is_guide = layer == LAYER_ALBEDO || layer == LAYER_NORMAL;
    return layer == LAYER_BEAUTY || (layer > LAYER_BEAUTY && post_process.all_layers) ||
           (is_guide && post_process.denoise);
}

bool render_result_read(RenderResult *result, Renderer *renderer, Error *error) {
    if (!renderer_finish(renderer, error)) return false;
    for (Layer layer = 0; layer < RESULT_LAYER_COUNT; layer++)
        if (render_result_needs_layer(result->post_process, layer) &&
            !renderer_read(renderer, layer, &result->layers[layer], error))
            return false;
    result->samples = renderer_stats(renderer)->accumulated_samples;
    result->post_process.display = renderer_stats(renderer)->display;
    return true;
}

void render_result_free(RenderResult *result) {
    for (Layer layer = 0; layer < RESULT_LAYER_COUNT; layer++) image_free(&result->layers[layer]);
    *result = (RenderResult){};
}

void render_result_add(RenderResult *result, const RenderResult *other) {
    if (!other->samples) return;
    result->samples += other->samples;
    f32 weight = f32(other->samples) / f32(result->samples);
    for (Layer layer = LAYER_BEAUTY; layer < RESULT_LAYER_COUNT; layer++) {
        if (layer == LAYER_MATERIAL_ID) continue; /* not a mean, and the same in both */
        vec4 *mean = result->layers[layer].pixels;
        const vec4 *added = other->layers[layer].pixels;
        for (size_t i = 0; i < image_pixel_count(&result->layers[layer]); i++) mean[i] = mix(mean[i], added[i], weight);
    }
}

uint64_t stamp_for(Stamps stamps, const char *path) {
    PixelFormat format;
    return image_format_for(path, &format, &(Error){}) && format == PIXEL_RGBA32F ? stamps.linear : stamps.displayed;
}

static bool write_exr(const RenderResult *result, const Image *beauty, const char *path, uint64_t stamp, Error *error) {
    ExrLayer layers[RESULT_LAYER_COUNT];
    render_result_name_layers(result, layers);
    size_t count = result->post_process.all_layers ? RESULT_LAYER_COUNT : LAYER_BEAUTY + 1, first = LAYER_BEAUTY;
    if (result->post_process.denoise)
        layers[--first] = (ExrLayer){"noisy", layers[LAYER_BEAUTY].channels, result->layers[LAYER_BEAUTY]};
    layers[LAYER_BEAUTY].image = *beauty;
    return exr_write_layers(path, layers + first, count - first,
                            (ExrAttribute[]){stamp_attribute(stamp, &(StampText){})}, 1, error);
}

static bool write_file(const RenderResult *result, const Image *beauty, const char *path, uint64_t stamp,
                       WebpAnimation *animation, Error *error) {
    PixelFormat format;
    if (!image_format_for(path, &format, error)) return false;
    if (path_has_suffix(path, ".exr")) return write_exr(result, beauty, path, stamp, error);
    if (format == PIXEL_RGBA32F) return stamped_image_write(path, beauty, stamp, error);
    Image shown = {};
    const Image *codes = result->layers[LAYER_DISPLAY].pixels ? &result->layers[LAYER_DISPLAY] : &shown;
    bool has_alpha = result->post_process.transparent && (path_has_suffix(path, ".png") || is_webp(path));
    bool ok = (codes->pixels || image_tone_map(beauty, result->post_process.display, has_alpha, &shown, error)) &&
              (animation && is_webp(path) ? webp_animation_add(animation, codes, error)
                                          : stamped_image_write(path, codes, stamp, error));
    image_free(&shown);
    return ok;
}

bool render_result_write(const RenderResult *result, Paths paths, Stamps stamps, WebpAnimation *animation,
                         Error *error) {
    const Image *layers = result->layers;
    Image denoised = {};
    bool ok = !result->post_process.denoise ||
              oidn_denoise(&layers[LAYER_BEAUTY], &layers[LAYER_ALBEDO], &layers[LAYER_NORMAL], &denoised, error);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = write_file(result, denoised.pixels ? &denoised : &layers[LAYER_BEAUTY], paths.at[i],
                        stamp_for(stamps, paths.at[i]), animation, error);
    image_free(&denoised);
    return ok;
}

bool paths_prepare(Paths paths, Error *error) {
    PixelFormat format;
    for (size_t i = 0; i < paths.count; i++)
        if (!image_format_for(paths.at[i], &format, error) || !file_prepare(paths.at[i], error)) return false;
    return true;
}
