/* The colour spaces of textures and environments. Names are symbols. Thread-safe. */
#ifndef COLOR_SPACES_H
#define COLOR_SPACES_H

#include "color/config.h"
#include "image/image.h"

/* A colour space of a configuration. Zero stands for the reader's own decoding. */
typedef struct {
    u32 config, name;
} InputSpace;

/* The space that the user `named`, if the configuration has it. Else, if a configuration is chosen, the one that the
 * file states, or else the one that the configuration's rules give its path. */
bool input_space_find(u32 config, u32 named, const char *path, const ImageNotes *notes, InputSpace *space,
                      Error *error);
/* Fails unless the configuration can convert from it. */
bool input_space_check(InputSpace space, Error *error);
/* Takes the values that the image's file holds to be in that space, and gives them as PIXEL_RGBA32F in linear Rec. 709.
 * Colours outside that gamut have negative channels. */
bool input_space_convert(InputSpace space, const Image *image, const ImageNotes *notes, Image *result, Error *error);

#endif
