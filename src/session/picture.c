/* The last frame as users get it: through Open Image Denoise, where the settings ask for that. */
#include "session/internal.h"

#include "image/tone_map.h"
#include "session/oidn.h"

enum { FIRST_PREVIEW_SAMPLES = 4 }; /* a picture with fewer may still be moving, and denoising would hold it up */

static bool denoise(Editor *editor, Error *error) {
    Renderer *renderer = editor->renderer;
    Image color = {}, albedo = {}, normal = {};
    image_free(&editor->denoised);
    bool ok = renderer_read(renderer, LAYER_BEAUTY, &color, error) &&
              renderer_read(renderer, LAYER_ALBEDO, &albedo, error) &&
              renderer_read(renderer, LAYER_NORMAL, &normal, error) &&
              oidn_denoise(&color, &albedo, &normal, &editor->denoised, error);
    editor->denoised_samples = ok ? renderer_stats(renderer)->accumulated_samples : 0;
    image_free(&color);
    image_free(&albedo);
    image_free(&normal);
    return ok;
}

static bool develop(const Editor *editor, Layer layer, Image *image, Error *error) {
    return layer == LAYER_BEAUTY
               ? image_copy(&editor->denoised, image, error)
               : image_tone_map(&editor->denoised, renderer_stats(editor->renderer)->display, false, image, error);
}

bool editor_read_picture(Editor *editor, Layer layer, Image *image, Error *error) {
    const RenderStats *stats = renderer_stats(editor->renderer);
    if (stats->denoiser != DENOISER_OIDN) return renderer_read(editor->renderer, layer, image, error);
    *image = (Image){};
    return (editor->denoised_samples == stats->accumulated_samples || denoise(editor, error)) &&
           develop(editor, layer, image, error);
}

bool editor_read_preview(Editor *editor, Image *image, Error *error) {
    const RenderStats *stats = renderer_stats(editor->renderer);
    u32 due = max(2 * editor->denoised_samples, u32(FIRST_PREVIEW_SAMPLES));
    if (stats->converged || stats->accumulated_samples >= due)
        return editor_read_picture(editor, LAYER_DISPLAY, image, error);
    return editor->denoised_samples ? develop(editor, LAYER_DISPLAY, image, error)
                                    : renderer_read(editor->renderer, LAYER_DISPLAY, image, error);
}
