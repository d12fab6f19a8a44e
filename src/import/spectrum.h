/* From spectra to linear Rec. 709. */
#ifndef IMPORT_SPECTRUM_H
#define IMPORT_SPECTRUM_H

#include "math/lang.h"

#include <stddef.h>

typedef enum {
    SPECTRUM_ALBEDO, /* a ratio, such as a reflectance or an index: a constant spectrum is grey */
    SPECTRUM_LIGHT,  /* anything but RGB is scaled to a luminance of 1, as pbrt does */
} SpectrumUse;

vec3 rgb_from_xyz(vec3 xyz);
/* `numbers` is a black body's temperature in kelvins if `count` is 1, else pairs of nanometres and value. */
vec3 spectrum_to_rgb(const double *numbers, size_t count, SpectrumUse use);

#endif
