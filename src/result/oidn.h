/* Open Image Denoise, on the CPU. The library is large, so it is loaded on first use. Thread-safe. */
#ifndef SESSION_OIDN_H
#define SESSION_OIDN_H

#include "render/composite.h"

/* All three are PIXEL_RGBA32F of one size; the guides may be noisy. `result` keeps the colour's alpha. */
bool oidn_denoise(const Image *color, const Image *albedo, const Image *normal, Image *result, Error *error);
/* The same with a smaller network, for a picture that only scales another. */
bool oidn_denoise_quickly(const Image *color, const Image *albedo, const Image *normal, Image *result, Error *error);
/* Says whether the library can be loaded, so that a long render can fail before it starts. */
bool oidn_load(Error *error);
/* A new composite whose foreground and transmission are denoised apart. Where there was nothing, or nothing but
 * background, there still is. */
bool oidn_denoise_composite(const Composite *noisy, const Image *albedo, const Image *normal, Composite *result,
                            Error *error);

#endif
