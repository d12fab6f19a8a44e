/* OpenEXR files with several layers and text attributes. Every function is thread-safe. */
#ifndef IMAGE_EXR_H
#define IMAGE_EXR_H

#include "image/image.h"

typedef struct {
    const char *name;     /* "" for the main picture, whose channels have no prefix; else they are NAME.R and so on */
    const char *channels; /* one letter for each of the image's first components, such as "RGBA", "XYZ" or "Z" */
    Image image;          /* PIXEL_RGBA32F; all layers of a file have one size */
    bool as_half;         /* it is written as half floats, of at most 65504 */
} ExrLayer;

typedef struct {
    const char *name, *text;
    uint32_t count; /* with no text: 1 for a float, 8 for chromaticities, or 16 for a matrix, row by row */
    float numbers[16];
} ExrAttribute;

typedef enum { EXR_ZIP, EXR_UNCOMPRESSED, EXR_ZIPS, EXR_PIZ, EXR_DWAA, EXR_DWAB } ExrCompression;

static inline bool exr_is_lossy(ExrCompression compression) { return compression >= EXR_DWAA; }

bool exr_write_compressed(const char *path, const ExrLayer *layers, size_t layer_count, const ExrAttribute *attributes,
                          size_t attribute_count, ExrCompression compression, Error *error);
/* The same with EXR_ZIP. Each writes its file whole or not at all. */
bool exr_write_layers(const char *path, const ExrLayer *layers, size_t layer_count, const ExrAttribute *attributes,
                      size_t attribute_count, Error *error);
/* One picture with EXR_ZIP, and with alpha unless it is opaque. The bytes are released with free(), also after a
 * failure. */
bool exr_encode(const Image *image, const ExrAttribute *attributes, size_t attribute_count, Bytes *bytes, Error *error);
/* Fills the image of each layer, to be released with image_free; it stays empty if the file lacks the layer. A
 * component with no channel is 0, or 1 for the fourth. Messages use `name`. */
bool exr_decode_layers(Bytes file, const char *name, ExrLayer *layers, size_t layer_count, Error *error);
/* Sets `text` to a copy, to be released with free(), or to NULL if the file has no such text attribute. */
bool exr_decode_attribute(Bytes file, const char *name, const char *attribute, char **text, Error *error);

#endif
