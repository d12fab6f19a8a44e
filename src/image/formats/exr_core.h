/* What the EXR reader and writer share: OpenEXRCore's messages, and the map from channels to our pixels. */
#ifndef IMAGE_FORMATS_EXR_CORE_H
#define IMAGE_FORMATS_EXR_CORE_H

#include "image/codec.h"
#include "image/exr.h"

#include <openexr.h>

enum { CHANNEL_NAME_LIMIT = 256 };

/* With our size limits, and an error handler that keeps the cause for core_check. */
exr_context_initializer_t core_options(void *user_data);
bool core_check(exr_result_t result, Error *error);
void core_channel_name(const ExrLayer *layer, size_t component, char name[CHANNEL_NAME_LIMIT]);
/* Sets each channel of a chunk to be skipped, and to be floats in a PIXEL_RGBA32F image once it is bound. */
void core_reset_channels(exr_coding_channel_info_t *channels, int count);
/* Points each channel of a chunk at the layer that holds it, from pixel (x, y) on. Other channels are skipped. */
void core_bind_channels(exr_coding_channel_info_t *channels, int count, const ExrLayer *layers, size_t layer_count,
                        size_t x, size_t y);

#endif
