/* Reads the first part of an OpenEXR file, scan lines or tiles, one chunk a task. */
#ifndef IMAGE_FORMATS_EXR_READER_H
#define IMAGE_FORMATS_EXR_READER_H

#include "image/formats/exr_core.h"

typedef struct {
    const uint8_t *data;
    size_t size;
    exr_context_t context;
    const exr_attr_chlist_t *channels;
    exr_attr_box2i_t window; /* the data window, whose size the next two are */
    uint32_t width, height;
    bool tiled;
    int32_t chunk_width, chunk_height;
    size_t chunks_across, chunk_count;
} ExrReader;

/* Takes a reader that has its data. Close its context with exr_finish, also after a failure. */
bool exr_reader_open(ExrReader *reader, Error *error);
/* NULL if there is none of that name. */
const exr_attr_chlist_entry_t *exr_reader_channel(const ExrReader *reader, const char *name);
/* Makes an image of the data window from a channel, or NULL, for each component. An absent component is 0, or 1 for
 * the fourth. A subsampled channel is interpolated. */
bool exr_reader_read(const ExrReader *reader, const exr_attr_chlist_entry_t *const channels[4], Image *image,
                     Error *error);

#endif
