#include "render/composite.h"

#include "base/parallel.h"
#include "color/srgb_on_display.h"
#include "image/tone_map.h"
#include "render/state.h"

static bool read_backdrop(Renderer *renderer, Composite *composite, Error *error) {
    const Film *film = &renderer->film;
    size_t count = (size_t)film->width * film->height;
    BackdropSum *sums = NULL;
    Image *images[] = {&composite->lit, &composite->unshadowed, &composite->transmission, &composite->background};
    bool ok = ALLOCATE(sums, count, error) &&
              device_read(renderer->device, film->extras.backdrop.buffer, 0, sums, count * sizeof *sums, error);
    for (size_t member = 0; ok && member < COUNT_OF(images); member++) {
        ok = image_create(images[member], film->width, film->height, PIXEL_RGBA32F, error);
        for (size_t i = 0; ok && i < count; i++)
            image_set_pixel(images[member], i, ((const vec4 *)&sums[i])[member] / (f32)max(film->sample_count, 1u));
    }
    free(sums);
    return ok;
}

static bool read_still(Renderer *renderer, Composite *composite, Error *error) {
    return film_read(&renderer->film, renderer->device, SUM_BEAUTY, &composite->foreground, error) &&
           read_backdrop(renderer, composite, error);
}

bool renderer_read_composite(Renderer *renderer, Composite *composite, Error *error) {
    const FilmExtras *extras = &renderer->film.extras;
    *composite = (Composite){.mode = renderer->request.transparent_background ? OVER_ALPHA : OVER_NOTHING};
    if (!renderer->shows_film || !extras->backdrop.buffer)
        return renderer_read(renderer, LAYER_BEAUTY, &composite->foreground, error);
    if (!extras->is_transparent) composite->mode = extras->is_display_referred ? OVER_DISPLAY_COLOR : OVER_ENVIRONMENT;
    if (renderer_finish(renderer, error) && read_still(renderer, composite, error)) return true;
    composite_free(composite);
    return false;
}

void composite_free(Composite *composite) {
    image_free(&composite->foreground);
    image_free(&composite->transmission);
    image_free(&composite->background);
    image_free(&composite->lit);
    image_free(&composite->unshadowed);
}

static vec4 pixel_or_zero(const Image *image, size_t index) {
    return image->pixels ? image_pixel(image, index) : vec4(0);
}

CompositePixel composite_pixel(const Composite *composite, size_t index) {
    BackdropSum means = {pixel_or_zero(&composite->lit, index), pixel_or_zero(&composite->unshadowed, index),
                         pixel_or_zero(&composite->transmission, index), pixel_or_zero(&composite->background, index)};
    return composite_of_sums(image_pixel(&composite->foreground, index), means, 1);
}

bool composite_linear(const Composite *composite, Image *image, Error *error) {
    if (!image_copy(&composite->foreground, image, error)) return false;
    for (size_t i = 0; composite->transmission.pixels && i < image_pixel_count(image); i++) {
        CompositePixel pixel = composite_pixel(composite, i);
        image_set_pixel(
            image, i, composite->mode == OVER_ALPHA ? transparent_radiance(pixel) : vec4(composite_radiance(pixel), 1));
    }
    return true;
}

typedef struct {
    const Composite *composite;
    Display display;
    SrgbOnDisplay srgb;
    bool keeps_alpha;
    Image *image;
} Showing;

/* As composite_codes, for a display that is not sRGB. */
static vec3 codes_over_srgb(const Showing *work, CompositePixel pixel) {
    f32 coverage = pixel.foreground.w;
    vec3 codes = display_encode(work->display, pixel.foreground.xyz / max(coverage, LEAST_COVERAGE));
    vec3 behind = from_working_space(work->display.working_space, pixel.transmission * pixel.background);
    return display_codes_of_light(&work->srgb, display_light_of_codes(&work->srgb, codes) * coverage +
                                                   display_light_of_srgb(&work->srgb, behind));
}

static void show_row(void *context, size_t y) {
    const Showing *work = context;
    CompositeMode mode = work->composite->mode;
    bool converts = mode == OVER_DISPLAY_COLOR && srgb_needs_conversion(&work->srgb);
    for (size_t i = y * work->image->width; i < (y + 1) * work->image->width; i++) {
        CompositePixel pixel = composite_pixel(work->composite, i);
        if (mode == OVER_ALPHA) pixel.background = vec3(0);
        image_set_codes(work->image, i,
                        mode == OVER_ALPHA && work->keeps_alpha ? transparent_codes(work->display, pixel)
                        : converts ? vec4(codes_over_srgb(work, pixel), 1)
                                   : vec4(composite_codes(work->display, pixel, mode != OVER_ENVIRONMENT), 1));
    }
}

bool composite_display(const Composite *composite, Display display, Encoding encoding, bool keeps_alpha, Image *image,
                       Error *error) {
    const Image *foreground = &composite->foreground;
    if (!composite->transmission.pixels)
        return image_tone_map(foreground, display, keeps_alpha && composite->mode == OVER_ALPHA, image, error);
    if (!image_create(image, foreground->width, foreground->height, display_format(display), error)) return false;
    parallel_for(image->height, show_row,
                 &(Showing){composite, display, srgb_on_display(encoding), keeps_alpha, image});
    return true;
}

bool renderer_show_still(Renderer *renderer, RenderJob job, Error *error) {
    const RenderStats *stats = &renderer->stats;
    const FilmExtras *extras = &renderer->film.extras;
    SrgbOnDisplay srgb = srgb_on_display(stats->encoding);
    if (!extras->backdrop.buffer || !extras->is_display_referred || extras->is_transparent ||
        !srgb_needs_conversion(&srgb))
        return film_show(&renderer->film, job, error);
    Composite composite = {.mode = OVER_DISPLAY_COLOR};
    Image shown = {};
    bool ok = read_still(renderer, &composite, error) &&
              composite_display(&composite, stats->display, stats->encoding, false, &shown, error);
    if (ok)
        device_write(renderer->device, renderer->display.buffer, 0, shown.pixels,
                     image_pixel_count(&shown) * sizeof(u32));
    composite_free(&composite);
    image_free(&shown);
    return ok;
}

bool renderer_read_light_group(Renderer *renderer, u32 group, Image *image, Error *error) {
    const Film *film = &renderer->film;
    size_t count = (size_t)film->width * film->height;
    *image = (Image){};
    if (group >= film->extras.light_group_count)
        return FAIL(error, ERROR_ARGUMENT, "This still has no light group %u.", group);
    if (!image_create(image, film->width, film->height, PIXEL_RGBA32F, error)) return false;
    vec4 *pixels = image->pixels;
    if (!device_read(renderer->device, film->extras.light_groups.buffer, group * count * sizeof *pixels, pixels,
                     count * sizeof *pixels, error)) {
        image_free(image);
        return false;
    }
    for (size_t i = 0; i < count; i++) pixels[i] = vec4(pixels[i].xyz / (f32)max(film->sample_count, 1u), 1);
    return true;
}
