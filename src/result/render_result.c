#include "result/render_result.h"

#include <stdio.h>

const Choice compression_choices[] = {{"zip", "ZIP", {}},
                                      {"none", "None", {}},
                                      {"zips", "ZIP, by rows", {}},
                                      {"piz", "PIZ", {}},
                                      {"dwaa", "DWAA, lossy", {}},
                                      {"dwab", "DWAB, lossy", {}},
                                      {}};

/* Blender takes the letters after the dot for a pass of one, three or four channels. */
static const ExrLayer layer_names[RESULT_LAYER_COUNT] = {
    [LAYER_BEAUTY] = {"", "RGBA", .image = {}},
    [LAYER_ALBEDO] = {"albedo", "RGB", .image = {}},
    [LAYER_NORMAL] = {"normal", "XYZ", .image = {}},
    [LAYER_DEPTH] = {"depth", "Z", .image = {}},
    [LAYER_POSITION] = {"position", "XYZ", .image = {}},
    [LAYER_MOTION] = {"motion", "XYZ", .image = {}},
    [LAYER_MATERIAL_ID] = {"material_id", "X", .image = {}},
    [LAYER_DIFFUSE] = {"diffuse", "RGB", .image = {}},
    [LAYER_SPECULAR] = {"specular", "RGB", .image = {}},
    [LAYER_EMISSION] = {"emission", "RGB", .image = {}},
};

void render_result_name_layers(const RenderResult *result, ExrLayer layers[RESULT_LAYER_COUNT]) {
    for (Layer layer = 0; layer < RESULT_LAYER_COUNT; layer++) {
        layers[layer] = layer_names[layer];
        layers[layer].image = result->layers[layer];
    }
    if (!result->post_process.transparent && !(result->extra_count && result->extras->kind == EXTRA_TRANSMISSION))
        layers[LAYER_BEAUTY].channels = "RGB";
}

bool render_result_needs_layer(PostProcess post_process, Layer layer) {
    bool is_guide = layer == LAYER_ALBEDO || layer == LAYER_NORMAL;
    return layer == LAYER_BEAUTY || (layer > LAYER_BEAUTY && post_process.all_layers) ||
           (is_guide && post_process.denoise);
}

Image *render_result_add_extra(RenderResult *result, ExtraKind kind, const char *name) {
    ExtraLayer *extra = &result->extras[result->extra_count++];
    *extra = (ExtraLayer){.kind = kind};
    snprintf(extra->name, sizeof extra->name, "%s", name);
    return &extra->image;
}

ExrLayer extra_as_exr(const ExtraLayer *extra) {
    return (ExrLayer){extra->name, extra->kind == EXTRA_MATTE || extra->kind == EXTRA_LIT ? "RGBA" : "RGB",
                      .image = extra->image};
}

Composite render_result_composite(const RenderResult *result) {
    Composite composite = {.foreground = result->layers[LAYER_BEAUTY]};
    for (const ExtraLayer *extra = result->extras; extra < result->extras + result->extra_count; extra++) {
        if (extra->kind == EXTRA_TRANSMISSION) composite.transmission = extra->image;
        if (extra->kind == EXTRA_BACKGROUND) composite.background = extra->image;
        if (extra->kind == EXTRA_LIT) composite.lit = extra->image;
        if (extra->kind == EXTRA_UNSHADOWED) composite.unshadowed = extra->image;
    }
    composite.mode = result->post_process.transparent           ? OVER_ALPHA
                     : !composite.transmission.pixels           ? OVER_NOTHING
                     : result->post_process.is_display_referred ? OVER_DISPLAY_COLOR
                                                                : OVER_ENVIRONMENT;
    return composite;
}

bool render_results_fit(const RenderResult *a, const RenderResult *b) {
    bool fit = a->extra_count == b->extra_count;
    for (u32 i = 0; fit && i < a->extra_count; i++) fit = strcmp(a->extras[i].name, b->extras[i].name) == 0;
    return fit;
}

/* Takes the composite's images. */
static void add_backdrop(RenderResult *result, const Composite *composite) {
    *render_result_add_extra(result, EXTRA_TRANSMISSION, "transmission") = composite->transmission;
    *render_result_add_extra(result, EXTRA_BACKGROUND, "background") = composite->background;
    *render_result_add_extra(result, EXTRA_LIT, "ground_lit") = composite->lit;
    *render_result_add_extra(result, EXTRA_UNSHADOWED, "ground_unshadowed") = composite->unshadowed;
}

bool render_result_add_transmission(RenderResult *result, Error *error) {
    const Image *beauty = &result->layers[LAYER_BEAUTY];
    add_backdrop(result, &(Composite){});
    for (ExtraLayer *extra = result->extras; extra < result->extras + result->extra_count; extra++) {
        if (!image_copy(beauty, &extra->image, error)) return false;
        for (size_t i = 0; i < image_pixel_count(beauty); i++)
            image_set_pixel(&extra->image, i,
                            vec4(extra->kind == EXTRA_TRANSMISSION ? 1 - image_pixel(beauty, i).w : 0));
    }
    return true;
}

bool render_result_read(RenderResult *result, Renderer *renderer, Error *error) {
    Composite composite;
    if (!renderer_read_composite(renderer, &composite, error)) return false;
    result->layers[LAYER_BEAUTY] = composite.foreground;
    result->post_process.is_display_referred = composite.mode == OVER_DISPLAY_COLOR;
    if (composite.transmission.pixels) add_backdrop(result, &composite);
    for (Layer layer = LAYER_BEAUTY + 1; layer < RESULT_LAYER_COUNT; layer++)
        if (render_result_needs_layer(result->post_process, layer) &&
            !renderer_read(renderer, layer, &result->layers[layer], error))
            return false;
    result->samples = renderer_stats(renderer)->accumulated_samples;
    result->post_process.display = renderer_stats(renderer)->display;
    result->post_process.view_choice = renderer_stats(renderer)->view_choice;
    result->post_process.png_16_bits = renderer_stats(renderer)->png_16_bits;
    return true;
}

void render_result_free(RenderResult *result) {
    for (Layer layer = 0; layer < RESULT_LAYER_COUNT; layer++) image_free(&result->layers[layer]);
    for (u32 i = 0; i < result->extra_count; i++) image_free(&result->extras[i].image);
    json_decref(result->header);
    *result = (RenderResult){};
}

static void blend(Image *mean, const Image *added, f32 weight) {
    for (size_t i = 0; i < image_pixel_count(mean); i++)
        image_set_pixel(mean, i, mix(image_pixel(mean, i), image_pixel(added, i), weight));
}

void render_result_add(RenderResult *result, const RenderResult *other) {
    if (!other->samples) return;
    result->samples += other->samples;
    f32 weight = f32(other->samples) / f32(result->samples);
    /* Ids are no means, and are the same in both. */
    for (Layer layer = LAYER_BEAUTY; layer < RESULT_LAYER_COUNT; layer++)
        if (layer != LAYER_MATERIAL_ID) blend(&result->layers[layer], &other->layers[layer], weight);
    for (u32 i = 0; i < result->extra_count; i++)
        if (result->extras[i].kind != EXTRA_MATTE) blend(&result->extras[i].image, &other->extras[i].image, weight);
}

uint64_t stamp_for(Stamps stamps, const char *path) {
    PixelFormat format;
    return image_format_for(path, &format, &(Error){}) && format == PIXEL_RGBA32F ? stamps.linear : stamps.displayed;
}

bool paths_prepare(Paths paths, Error *error) {
    PixelFormat format;
    for (size_t i = 0; i < paths.count; i++)
        if (!image_format_for(paths.at[i], &format, error) || !file_prepare(paths.at[i], error)) return false;
    return true;
}
