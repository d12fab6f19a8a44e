/* From a render result to its files: denoising, compositing and tone mapping. */
#include "result/render_result.h"

#include "result/oidn.h"
#include "result/stamp.h"

enum { EXR_LAYER_LIMIT = RESULT_LAYER_COUNT + EXTRA_LAYER_LIMIT + 2, OWNED_IMAGE_LIMIT = EXTRA_LAYER_LIMIT + 4 };

typedef struct {
    const RenderResult *result;
    Composite noisy, picture; /* the same, unless it is denoised */
    WebpAnimation *animation;
    Image owned[OWNED_IMAGE_LIMIT]; /* made for the file in progress */
    u32 owned_count;
} Finishing;

static Image *new_image(Finishing *work) { return &work->owned[work->owned_count++]; }

/* Adds what a picture has beside its foreground. */
static void add_backdrop_light(const Composite *composite, const Image *whole, Image *sum) {
    for (size_t i = 0; i < image_pixel_count(sum); i++)
        image_set_pixel(
            sum, i, image_pixel(sum, i) + max(image_pixel(whole, i) - image_pixel(&composite->foreground, i), vec4(0)));
}

/* Each is denoised by itself, and they are then scaled to sum to the denoised picture. */
static bool denoise_light_groups(Finishing *work, ExrLayer *groups, size_t count, Error *error) {
    const Image *guides = work->result->layers;
    for (size_t g = 0; g < count; g++) {
        Image *denoised = new_image(work);
        if (!oidn_denoise_quickly(&groups[g].image, &guides[LAYER_ALBEDO], &guides[LAYER_NORMAL], denoised, error))
            return false;
        groups[g].image = *denoised;
    }
    for (size_t i = 0; count && i < image_pixel_count(&groups->image); i++) {
        vec4 sum = vec4(0), least = vec4(1e-20f);
        for (size_t g = 0; g < count; g++) sum += image_pixel(&groups[g].image, i) + least;
        for (size_t g = 0; g < count; g++)
            image_set_pixel(&groups[g].image, i,
                            (image_pixel(&groups[g].image, i) + least) / sum *
                                image_pixel(&work->picture.foreground, i));
    }
    return true;
}

/* The light groups come with one for the backdrop, so that all sum to the picture. */
static bool list_light_groups(Finishing *work, const Image *picture, ExrLayer *layers, size_t *count, Error *error) {
    const RenderResult *result = work->result;
    size_t first = *count;
    for (u32 i = 0; i < result->extra_count; i++)
        if (result->extras[i].kind == EXTRA_LIGHT_GROUP) layers[(*count)++] = extra_as_exr(&result->extras[i]);
    if (result->post_process.denoise && !denoise_light_groups(work, layers + first, *count - first, error))
        return false;
    if (*count == first || !work->picture.transmission.pixels) return true;
    Image *backdrop = new_image(work);
    if (!image_create(backdrop, picture->width, picture->height, PIXEL_RGBA32F, error)) return false;
    memset(backdrop->pixels, 0, image_pixel_count(backdrop) * sizeof(vec4));
    add_backdrop_light(&work->picture, picture, backdrop);
    layers[(*count)++] = (ExrLayer){"backdrop", "RGB", .image = *backdrop};
    return true;
}

static bool holds_colors(Layer layer) { return layer <= LAYER_ALBEDO || layer >= LAYER_DIFFUSE; }

static bool list_exr_layers(Finishing *work, const Image *picture, ExrLayer *layers, size_t *count, Error *error) {
    const RenderResult *result = work->result;
    PostProcess post_process = result->post_process;
    const char *channels = post_process.transparent ? "RGBA" : "RGB";
    const Image *noisy = picture;
    layers[(*count)++] = (ExrLayer){"", channels, .image = *picture};
    if (post_process.denoise) {
        if (!composite_linear(&work->noisy, (Image *)(noisy = new_image(work)), error)) return false;
        layers[(*count)++] = (ExrLayer){"noisy", channels, .image = *noisy};
    }
    if (!list_light_groups(work, picture, layers, count, error)) return false;
    for (size_t i = 0; i < *count; i++) layers[i].as_half = post_process.exr.half;

    ExrLayer named[RESULT_LAYER_COUNT];
    render_result_name_layers(result, named);
    if (post_process.all_layers && work->noisy.transmission.pixels) {
        Image *emission = new_image(work);
        if (!image_copy(&named[LAYER_EMISSION].image, emission, error)) return false;
        add_backdrop_light(&work->noisy, noisy, emission);
        named[LAYER_EMISSION].image = *emission;
    }
    for (Layer layer = LAYER_ALBEDO; post_process.all_layers && layer < RESULT_LAYER_COUNT; layer++) {
        named[layer].as_half = post_process.exr.half && holds_colors(layer);
        layers[(*count)++] = named[layer];
    }
    for (u32 i = 0; i < result->extra_count; i++)
        if (result->extras[i].kind == EXTRA_MATTE) layers[(*count)++] = extra_as_exr(&result->extras[i]);
    return true;
}

static ExrAttribute attribute_of(const char *name, const json_t *value) {
    ExrAttribute attribute = {name, json_string_value(value), .count = json_is_array(value) ? 16 : 1};
    for (u32 i = 0; i < attribute.count; i++)
        attribute.numbers[i] = (f32)json_number_value(json_is_array(value) ? json_array_get(value, i) : value);
    return attribute;
}

static bool write_exr(Finishing *work, const Image *picture, const char *path, uint64_t stamp, Error *error) {
    json_t *header = work->result->header, *value;
    ExrLayer layers[EXR_LAYER_LIMIT];
    ExrAttribute *attributes;
    StampText storage;
    size_t layer_count = 0, attribute_count = COLOR_ATTRIBUTE_COUNT;
    if (!list_exr_layers(work, picture, layers, &layer_count, error) ||
        !ALLOCATE(attributes, json_object_size(header) + 1 + COLOR_ATTRIBUTE_COUNT, error))
        return false;
    exr_color_attributes(work->result->post_process.display.working_space, attributes);
    attributes[attribute_count++] = stamp_attribute(stamp, &storage);
    const char *name;
    json_object_foreach(header, name, value) attributes[attribute_count++] = attribute_of(name, value);
    bool ok = exr_write_compressed(path, layers, layer_count, attributes, attribute_count,
                                   work->result->post_process.exr.compression, error);
    free(attributes);
    return ok;
}

/* A PFM file cannot state its primaries, so it always has Rec. 709's. */
static bool write_linear(Finishing *work, const char *path, uint64_t stamp, Error *error) {
    u32 space = work->result->post_process.display.working_space;
    Image *image = new_image(work);
    if (!composite_linear(&work->picture, image, error)) return false;
    if (path_has_suffix(path, ".exr")) return write_exr(work, image, path, stamp, error);
    vec4 *pixels = image->pixels;
    for (size_t i = 0, count = path_has_suffix(path, ".pfm") ? image_pixel_count(image) : 0; i < count; i++)
        pixels[i].xyz = from_working_space(space, pixels[i].xyz);
    return stamped_image_write(path, image, stamp, (ColorTags){.working_space = space}, error);
}

static bool widen_codes(const Image *codes, Image *wide, Error *error) {
    if (!image_create(wide, codes->width, codes->height, PIXEL_RGBA16, error)) return false;
    for (size_t i = 0; i < image_pixel_count(codes); i++) image_set_pixel(wide, i, image_pixel(codes, i));
    return true;
}

static bool write_displayed(Finishing *work, const char *path, uint64_t stamp, Error *error) {
    const PostProcess *post_process = &work->result->post_process;
    const Image *shown = &work->result->layers[LAYER_DISPLAY];
    bool is_png = path_has_suffix(path, ".png");
    Display display = post_process->display;
    display.has_16_bits = is_png && post_process->png_16_bits;
    PreparedView view;
    Image *made = new_image(work);
    if (!display_prepare(&display, post_process->view_choice, &view, error) ||
        (!shown->pixels &&
         !composite_display(&work->picture, display, view.encoding, is_png || is_webp(path), made, error)) ||
        (shown->pixels && display.has_16_bits && !widen_codes(shown, made, error)))
        return false;
    const Image *codes = made->pixels ? made : shown;
    return work->animation && is_webp(path)
               ? webp_animation_add(work->animation, codes, error)
               : stamped_image_write(path, codes, stamp, (ColorTags){.displayed = view.encoding}, error);
}

static bool write_file(Finishing *work, const char *path, uint64_t stamp, Error *error) {
    PixelFormat format;
    return image_format_for(path, &format, error) &&
           (format == PIXEL_RGBA32F ? write_linear : write_displayed)(work, path, stamp, error);
}

bool render_result_write(const RenderResult *result, Paths paths, Stamps stamps, WebpAnimation *animation,
                         Error *error) {
    const Image *layers = result->layers;
    Composite noisy = render_result_composite(result), denoised = {};
    bool ok = !result->post_process.denoise ||
              oidn_denoise_composite(&noisy, &layers[LAYER_ALBEDO], &layers[LAYER_NORMAL], &denoised, error);
    for (size_t i = 0; ok && i < paths.count; i++) {
        Finishing work = {result, noisy, result->post_process.denoise ? denoised : noisy, .animation = animation};
        ok = write_file(&work, paths.at[i], stamp_for(stamps, paths.at[i]), error);
        while (work.owned_count) image_free(&work.owned[--work.owned_count]);
    }
    composite_free(&denoised);
    return ok;
}
