/* The mark that Lookdev leaves in the pictures that it renders. In a frame of a sequence it holds the fingerprint.
 *
 * It is a text in a PNG, JPEG, EXR or HDR file's header. A PFM header cannot hold text, so a frame's stamp is in
 * decimal places of its scale that are too small to change it. */
#ifndef OUTPUT_STAMP_H
#define OUTPUT_STAMP_H

#include "result/color_tags.h"

/* From a fingerprint's hash; never 0, which is the stamp of a picture that is no frame. */
uint64_t stamp_of(uint64_t hash);

/* In the format of the path's suffix, but not as EXR. The bytes are released with free(). */
bool stamped_image_encode(const char *path, const Image *image, uint64_t stamp, ColorTags tags, Bytes *bytes,
                          Error *error);
bool stamped_image_write(const char *path, const Image *image, uint64_t stamp, ColorTags tags, Error *error);

/* Storage for the text of an EXR file's stamp. */
typedef struct {
    char text[48];
} StampText;

ExrAttribute stamp_attribute(uint64_t stamp, StampText *storage);

typedef struct {
    bool is_foreign; /* it holds something, and has no mark */
    uint64_t stamp;  /* 0 if there is none, or no file */
} Mark;

/* Reads only the file's header. */
bool mark_read(const char *path, Mark *mark, Error *error);

#endif
