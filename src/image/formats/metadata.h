/* What several formats say in the same way about colour and orientation. */
#ifndef IMAGE_FORMATS_METADATA_H
#define IMAGE_FORMATS_METADATA_H

#include "image/codec.h"
#include "image/primaries.h"

#include <stdio.h>

#define NOTE_COLOR_TAG(notes, ...) snprintf((notes)->color_tag, sizeof(notes)->color_tag, __VA_ARGS__)
#define NOTE_COLOR_SPACE(notes, name) snprintf((notes)->color_space, sizeof(notes)->color_space, "%s", name)

/* Notes the space of these code points of ITU-T H.273. */
void note_code_points(unsigned primaries, unsigned transfer, ImageNotes *notes);
/* Converts a floating-point image to Rec. 709's primaries. */
void convert_primaries(Image *image, Primaries primaries, ImageNotes *notes);
/* Notes an ICC profile, unless it is absent or does what sRGB does. */
void note_profile(const void *profile, size_t size, ImageNotes *notes);
/* Turns cyan, magenta, yellow and black, with 0 for no ink, into opaque sRGB. The profile may be absent. */
void inks_to_rgb(Image *image, const void *profile, size_t size, ImageNotes *notes);
/* Of code values; see image_unpremultiply for floats. */
void unpremultiply_codes(Image *image);

/* Notes the orientation in Exif data, which starts with its byte order. Modelling programs leave it unapplied, so
 * texture coordinates refer to the pixels as they are stored. */
void note_exif(const uint8_t *exif, size_t size, ImageNotes *notes);
/* Where the stored rows and columns belong. They are mirrored after they are transposed. */
typedef struct {
    bool transposed, right_to_left, bottom_up;
} Orientation;

bool reorient(Image *image, Orientation orientation, Error *error);

#endif
