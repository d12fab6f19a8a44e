/* WebP, through libwebp. */
#include "image/formats/metadata.h"

#include <webp/decode.h>
#include <webp/demux.h>

static void note_chunks(const uint8_t *data, size_t size, ImageNotes *notes) {
    WebPDemuxer *chunks = WebPDemux(&(WebPData){data, size});
    WebPChunkIterator found;
    if (WebPDemuxGetChunk(chunks, "ICCP", 1, &found)) note_profile(found.chunk.bytes, found.chunk.size, notes);
    if (WebPDemuxGetChunk(chunks, "EXIF", 1, &found)) note_exif(found.chunk.bytes, found.chunk.size, notes);
    WebPDemuxDelete(chunks);
}

bool decode_webp(const uint8_t *data, size_t size, Image *image, ImageNotes *notes, Error *error) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(data, size, &features) != VP8_STATUS_OK)
        return FAIL(error, ERROR_FORMAT, "The WebP header is damaged.");
    if (features.has_animation) return FAIL(error, ERROR_UNSUPPORTED, "Animated WebP is not supported.");
    note_chunks(data, size, notes);
    if (!image_create(image, (uint32_t)features.width, (uint32_t)features.height, PIXEL_RGBA8, error)) return false;
    return WebPDecodeRGBAInto(data, size, image->pixels, image_pixel_count(image) * 4, features.width * 4) ||
           FAIL(error, ERROR_FORMAT, "The WebP data is damaged or cut short.");
}
