/* The last frame as users get it: through Open Image Denoise, where the settings ask for that. */
#include "session/internal.h"

#include "base/clock.h"
#include "result/oidn.h"

enum {
    FIRST_PREVIEW_SAMPLES = 4
}; /* with fewer samples the camera may still be moving, and denoising would delay frames */

static bool denoise(Session *session, Error *error) {
    Renderer *renderer = session->renderer;
    Composite color = {};
    Image albedo = {}, normal = {};
    composite_free(&session->denoised);
    double start = clock_seconds();
    bool ok = renderer_read_composite(renderer, &color, error) &&
              renderer_read(renderer, LAYER_ALBEDO, &albedo, error) &&
              renderer_read(renderer, LAYER_NORMAL, &normal, error) &&
              oidn_denoise_composite(&color, &albedo, &normal, &session->denoised, error);
    session->oidn_milliseconds = 1e3 * (clock_seconds() - start);
    session->denoised_samples = ok ? renderer_stats(renderer)->accumulated_samples : 0;
    composite_free(&color);
    image_free(&albedo);
    image_free(&normal);
    return ok;
}

static bool read_denoised(const Session *session, Layer layer, Image *image, Error *error) {
    const RenderStats *stats = renderer_stats(session->renderer);
    return layer == LAYER_BEAUTY
               ? composite_linear(&session->denoised, image, error)
               : composite_display(&session->denoised, stats->display, stats->encoding, true, image, error);
}

bool session_read_picture(Session *session, Layer layer, Image *image, Error *error) {
    const RenderStats *stats = renderer_stats(session->renderer);
    if (stats->denoiser != DENOISER_OIDN) return renderer_read(session->renderer, layer, image, error);
    *image = (Image){};
    return (session->denoised_samples == stats->accumulated_samples || denoise(session, error)) &&
           read_denoised(session, layer, image, error);
}

bool session_read_preview(Session *session, Image *image, Error *error) {
    const RenderStats *stats = renderer_stats(session->renderer);
    u32 due = max(2 * session->denoised_samples, u32(FIRST_PREVIEW_SAMPLES));
    if (stats->converged || stats->accumulated_samples >= due)
        return session_read_picture(session, LAYER_DISPLAY, image, error);
    return session->denoised_samples ? read_denoised(session, LAYER_DISPLAY, image, error)
                                     : renderer_read(session->renderer, LAYER_DISPLAY, image, error);
}
