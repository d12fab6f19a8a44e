/* WebP, through libwebp. */
#include "image/codec.h"

#include <webp/decode.h>

bool decode_webp(const uint8_t *data, size_t size, Image *image, ImageNotes *, Error *error) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(data, size, &features) != VP8_STATUS_OK)
        return FAIL(error, ERROR_FORMAT, "The WebP header is damaged.");
    if (features.has_animation) return FAIL(error, ERROR_UNSUPPORTED, "Animated WebP is not supported.");
    if (!image_create(image, (uint32_t)features.width, (uint32_t)features.height, PIXEL_RGBA8, error)) return false;
    return WebPDecodeRGBAInto(data, size, image->pixels, image_pixel_count(image) * 4, features.width * 4) ||
           FAIL(error, ERROR_FORMAT, "The WebP data is damaged or cut short.");
}
