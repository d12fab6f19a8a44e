/* How each format's header states the colour space of a picture. */
#ifndef OUTPUT_COLOR_TAGS_H
#define OUTPUT_COLOR_TAGS_H

#include "image/encodings.h"
#include "image/exr.h"

typedef struct {
    Encoding displayed; /* of code values */
    u32 working_space;  /* of linear values */
} ColorTags;

enum { COLOR_TAG_LIMIT = 2048, COLOR_ATTRIBUTE_COUNT = 2 };

/* Bytes that go into a file's header. */
typedef struct {
    size_t size;
    char bytes[COLOR_TAG_LIMIT];
} HeaderBytes;

void header_add_png_chunk(HeaderBytes *header, const char type[4], const void *data, size_t size);
/* Adds PNG chunks, a JPEG segment or a line of an HDR file. PFM and WebP files get nothing. */
bool header_add_color_tags(HeaderBytes *header, const char *path, ColorTags tags, Error *error);
void exr_color_attributes(u32 working_space, ExrAttribute attributes[COLOR_ATTRIBUTE_COUNT]);

#endif
