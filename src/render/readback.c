/* Copying the last frame's layers to the host. */
#include "render/composite.h"
#include "render/state.h"

static bool read_display(Renderer *renderer, Image *image, Error *error) {
    u32 width = renderer->request.width, height = renderer->request.height;
    bool is_deferred = renderer->shows_film && renderer->request.defers_display;
    if (is_deferred && !(renderer_show_still(renderer, renderer_job(renderer), error) &&
                         device_submit(renderer->device, SIDE_WORK_TAG, error)))
        return false;
    if (!image_create(image, width, height, PIXEL_RGBA8, error)) return false;
    if (device_read(renderer->device, renderer->display.buffer, 0, image->pixels, (size_t)width * height * sizeof(u32),
                    error))
        return true;
    image_free(image);
    return false;
}

static bool read_film(Renderer *renderer, Layer layer, Image *image, Error *error) {
    static const FilmSum sums[] = {[LAYER_BEAUTY] = SUM_BEAUTY,        [LAYER_ALBEDO] = SUM_ALBEDO,
                                   [LAYER_NORMAL] = SUM_NORMAL,        [LAYER_DEPTH] = SUM_DEPTH,
                                   [LAYER_POSITION] = SUM_POSITION,    [LAYER_MOTION] = SUM_MOTION,
                                   [LAYER_MATERIAL_ID] = SUM_MATERIAL, [LAYER_DIFFUSE] = SUM_DIFFUSE,
                                   [LAYER_SPECULAR] = SUM_SPECULAR,    [LAYER_EMISSION] = SUM_EMISSION};
    if (layer > LAYER_EMISSION)
        return FAIL(error, ERROR_ARGUMENT, "The G-buffer and the lighting signals exist only in an interactive frame.");
    if (layer != LAYER_BEAUTY && !renderer->film.layers)
        return FAIL(error, ERROR_ARGUMENT, "This still was rendered without layers.");
    if (!film_read(&renderer->film, renderer->device, sums[layer], image, error)) return false;
    vec4 *pixels = image->pixels;
    bool is_occlusion = layer == LAYER_BEAUTY && renderer->settings.view.debug_view == VIEW_AMBIENT_OCCLUSION;
    for (size_t i = 0; is_occlusion && i < (size_t)image->width * image->height; i++)
        pixels[i].xyz = vec3(occlusion_curve(pixels[i].x, renderer->settings.rtao.intensity));
    return true;
}

bool renderer_read(Renderer *renderer, Layer layer, Image *image, Error *error) {
    *image = (Image){};
    if (!renderer_has_picture(renderer, error) || !renderer_finish(renderer, error)) return false;
    if (layer == LAYER_DISPLAY) return read_display(renderer, image, error);
    if (layer == LAYER_BEAUTY && renderer->shows_film && renderer->film.extras.backdrop.buffer) {
        Composite composite;
        bool ok = renderer_read_composite(renderer, &composite, error) && composite_linear(&composite, image, error);
        composite_free(&composite);
        return ok;
    }
    return renderer->shows_film ? read_film(renderer, layer, image, error)
                                : realtime_read(&renderer->realtime, renderer->device, layer, image, error);
}

bool renderer_estimate_noise(Renderer *renderer, f32 *relative_error, Error *error) {
    Film *film = &renderer->film;
    *relative_error = INFINITY;
    if (!renderer_has_picture(renderer, error)) return false;
    if (!renderer->shows_film) return FAIL(error, ERROR_ARGUMENT, "Noise is estimated only in a reference still.");
    return film->sample_count < 2 ||
           film_noise(film, renderer->device, renderer->stats.display.exposure_scale, relative_error, error);
}

TextureResidency renderer_texture_residency(const Renderer *renderer, u32 material, u32 slot) {
    const DeviceScene *scene = renderer->scene;
    if (!scene || material >= scene->scene->materials.count || slot >= SLOT_COUNT) return (TextureResidency){};
    const Texture *texture = textures_find(&scene->textures, scene->scene, &scene->scene->materials.at[material], slot);
    return texture ? (TextureResidency){texture->width, texture->height, texture->level_count, texture->format,
                                        texture->bytes}
                   : (TextureResidency){};
}
