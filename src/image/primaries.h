/* Linear RGB colour spaces, given by the CIE 1931 chromaticities of their primaries and their white. */
#ifndef IMAGE_PRIMARIES_H
#define IMAGE_PRIMARIES_H

#include "math/affine.h"

typedef struct {
    vec2 red, green, blue, white;
} Primaries;

extern const Primaries REC709_PRIMARIES, P3_PRIMARIES, REC2020_PRIMARIES, AP0_PRIMARIES, AP1_PRIMARIES, XYZ_PRIMARIES;

/* To within the digits that files give. */
bool primaries_are_equal(Primaries a, Primaries b);
/* Each is false if the primaries span no colour space. */
bool primaries_to_xyz(Primaries primaries, Transform *to_xyz);
/* White stays white, by Bradford's adaptation; only XYZ is taken as it is. */
bool primaries_to_rec709(Primaries primaries, Transform *to_rec709);

#endif
