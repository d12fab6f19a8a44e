/* The encodings of displays that a picture's file can state. */
#ifndef IMAGE_ENCODINGS_H
#define IMAGE_ENCODINGS_H

#include "base/file.h"
#include "image/primaries.h"

#define SRGB_ENCODING "srgb_rec709_display"

typedef struct {
    const char *name; /* the Color Interop Forum's */
    const Primaries *primaries;
    f32 gamma;                                   /* 0 for sRGB's curve, and negative for an HDR curve */
    unsigned char primaries_code, transfer_code; /* of ITU-T H.273; 0 if it has none */
} Encoding;

/* The list ends with a NULL name. */
extern const Encoding encodings[];

/* An ICC profile for one that is not HDR. Released with free(). */
bool encoding_profile(Encoding encoding, Bytes *profile, Error *error);

#endif
