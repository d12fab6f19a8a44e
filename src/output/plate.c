#include "output/plate.h"

#include "image/tone_map.h"
#include "output/stamp.h"
#include "session/oidn.h"

/* Blender takes the letters after the dot for a pass of one, three or four channels. */
static const ExrLayer layer_names[PLATE_LAYER_COUNT] = {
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

void plate_name_layers(const Plate *plate, ExrLayer layers[PLATE_LAYER_COUNT]) {
    for (Layer layer = 0; layer < PLATE_LAYER_COUNT; layer++) {
        layers[layer] = layer_names[layer];
        layers[layer].image = plate->layers[layer];
    }
    if (!plate->development.transparent) layers[LAYER_BEAUTY].channels = "RGB";
}

bool plate_needs_layer(Development development, Layer layer) {
    bool is_guide = layer == LAYER_ALBEDO || layer == LAYER_NORMAL;
    return layer == LAYER_BEAUTY || (layer > LAYER_BEAUTY && development.all_layers) ||
           (is_guide && development.denoise);
}

bool plate_read(Plate *plate, Renderer *renderer, Error *error) {
    if (!renderer_finish(renderer, error)) return false;
    for (Layer layer = 0; layer < PLATE_LAYER_COUNT; layer++)
        if (plate_needs_layer(plate->development, layer) &&
            !renderer_read(renderer, layer, &plate->layers[layer], error))
            return false;
    plate->samples = renderer_stats(renderer)->accumulated_samples;
    plate->development.display = renderer_stats(renderer)->display;
    return true;
}

void plate_free(Plate *plate) {
    for (Layer layer = 0; layer < PLATE_LAYER_COUNT; layer++) image_free(&plate->layers[layer]);
    *plate = (Plate){};
}

void plate_add(Plate *plate, const Plate *other) {
    if (!other->samples) return;
    plate->samples += other->samples;
    f32 weight = f32(other->samples) / f32(plate->samples);
    for (Layer layer = LAYER_BEAUTY; layer < PLATE_LAYER_COUNT; layer++) {
        if (layer == LAYER_MATERIAL_ID) continue; /* not a mean, and the same in both */
        vec4 *mean = plate->layers[layer].pixels;
        const vec4 *added = other->layers[layer].pixels;
        for (size_t i = 0; i < image_pixel_count(&plate->layers[layer]); i++) mean[i] = mix(mean[i], added[i], weight);
    }
}

uint64_t stamp_for(Stamps stamps, const char *path) {
    PixelFormat format;
    return image_format_for(path, &format, &(Error){}) && format == PIXEL_RGBA32F ? stamps.linear : stamps.displayed;
}

static bool write_exr(const Plate *plate, const Image *beauty, const char *path, uint64_t stamp, Error *error) {
    ExrLayer layers[PLATE_LAYER_COUNT];
    plate_name_layers(plate, layers);
    size_t count = plate->development.all_layers ? PLATE_LAYER_COUNT : LAYER_BEAUTY + 1, first = LAYER_BEAUTY;
    if (plate->development.denoise)
        layers[--first] = (ExrLayer){"noisy", layers[LAYER_BEAUTY].channels, plate->layers[LAYER_BEAUTY]};
    layers[LAYER_BEAUTY].image = *beauty;
    return exr_write_layers(path, layers + first, count - first,
                            (ExrAttribute[]){stamp_attribute(stamp, &(StampText){})}, 1, error);
}

static bool write_file(const Plate *plate, const Image *beauty, const char *path, uint64_t stamp, Error *error) {
    PixelFormat format;
    if (!image_format_for(path, &format, error)) return false;
    if (path_has_suffix(path, ".exr")) return write_exr(plate, beauty, path, stamp, error);
    if (format == PIXEL_RGBA32F) return stamped_image_write(path, beauty, stamp, error);
    if (plate->layers[LAYER_DISPLAY].pixels)
        return stamped_image_write(path, &plate->layers[LAYER_DISPLAY], stamp, error);
    Image shown;
    bool has_alpha = plate->development.transparent && path_has_suffix(path, ".png");
    bool ok = image_tone_map(beauty, plate->development.display, has_alpha, &shown, error) &&
              stamped_image_write(path, &shown, stamp, error);
    image_free(&shown);
    return ok;
}

bool plate_write(const Plate *plate, Paths paths, Stamps stamps, Error *error) {
    const Image *layers = plate->layers;
    Image denoised = {};
    bool ok = !plate->development.denoise ||
              oidn_denoise(&layers[LAYER_BEAUTY], &layers[LAYER_ALBEDO], &layers[LAYER_NORMAL], &denoised, error);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = write_file(plate, denoised.pixels ? &denoised : &layers[LAYER_BEAUTY], paths.at[i],
                        stamp_for(stamps, paths.at[i]), error);
    image_free(&denoised);
    return ok;
}

bool paths_prepare(Paths paths, Error *error) {
    PixelFormat format;
    for (size_t i = 0; i < paths.count; i++)
        if (!image_format_for(paths.at[i], &format, error) || !file_prepare(paths.at[i], error)) return false;
    return true;
}
