/* Pixels for the page, with no loss. */
#include "viewer/frontend/web/web.h"

#include <libdeflate.h>

bool bytes_append(ByteList *bytes, const void *data, size_t size, Error *error) {
    if (!ARRAY_RESERVE(bytes, bytes->count + size, error)) return false;
    if (size) memcpy(bytes->at + bytes->count, data, size);
    bytes->count += size;
    return true;
}

bool pixels_resample(const GuiTexture *texture, u32 width, u32 height, Image *image, Error *error) {
    if (image->width != width || image->height != height) image_free(image);
    if (!image->pixels && !image_create(image, width, height, PIXEL_RGBA8, error)) return false;
    raster_rectangle(image, (PixelBox){0, 0, i32(width), i32(height)}, &(GuiVertex){},
                     &(GuiVertex){{f32(width), f32(height)}, {1, 1}, 0}, texture);
    return true;
}

bool pixels_append(ByteList *pixels, const Image *image, PixelBox box, bool is_opaque, Error *error) {
    size_t start = pixels->count;
    for (i32 y = box.top; y < box.bottom; y++)
        if (!bytes_append(pixels, (u32 *)image->pixels + (size_t)y * image->width + box.left,
                          (size_t)(box.right - box.left) * sizeof(u32), error))
            return false;
    for (size_t i = start; i < pixels->count; i += sizeof(u32)) {
        uint8_t *pixel = pixels->at + i;
        if (is_opaque) pixel[3] = 255;
        if (pixel[3] == 0 || pixel[3] == 255) continue;
        for (int c = 0; c < 3; c++) pixel[c] = (uint8_t)min(pixel[c] * 255 / pixel[3], 255);
    }
    return true;
}

bool pixels_compress(ByteList *pixels, ByteList *output, Error *error) {
    for (size_t i = pixels->count; i-- > sizeof(u32);) pixels->at[i] -= pixels->at[i - sizeof(u32)];
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    if (!compressor) return FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to start libdeflate.");
    size_t bound = libdeflate_zlib_compress_bound(compressor, pixels->count);
    bool ok = ARRAY_RESERVE(output, output->count + bound, error);
    if (ok)
        output->count +=
            libdeflate_zlib_compress(compressor, pixels->at, pixels->count, output->at + output->count, bound);
    libdeflate_free_compressor(compressor);
    return ok;
}
