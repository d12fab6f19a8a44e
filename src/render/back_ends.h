/* Which mode and denoiser some settings really get. It follows from them alone, so it is known before any frame. */
#ifndef RENDER_BACK_ENDS_H
#define RENDER_BACK_ENDS_H

#include "render/stats.h"

static inline bool uses_di(RenderMode mode) {
    return mode == MODE_RESTIR_DI || mode == MODE_RESTIR_GI_DI || mode == MODE_RESTIR_PT_DI;
}
static inline bool uses_gi(RenderMode mode) { return mode == MODE_RESTIR_GI || mode == MODE_RESTIR_GI_DI; }
static inline bool uses_pt(RenderMode mode) { return mode == MODE_RESTIR_PT || mode == MODE_RESTIR_PT_DI; }
/* dlss_rr is no fallback, but a name for the neural denoiser at a smaller scale. */
static inline Denoiser denoiser_that_runs(Denoiser chosen) {
    return chosen == DENOISER_DLSS_RR ? DENOISER_NEURAL : chosen;
}

/* A SOURCE_* of kernel/film/view_table.h. */
u32 view_source(u32 debug_view);
/* Whether the picture is to go through Open Image Denoise. That is left to whoever reads it, and needs the layers. */
bool uses_oidn(const Settings *settings);
/* The render scale that denoise.dlssMode asks for, or 0 if the denoiser is not dlss_rr. */
f32 dlss_scale(const Settings *settings);
/* Whether the picture is a still, and not an interactive frame. */
bool needs_film(const Settings *settings);
/* Sets the stats' mode and denoiser, and why they differ from the requested ones. */
void choose_back_ends(const Settings *settings, bool raw, RenderStats *stats);

#endif
