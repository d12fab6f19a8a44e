/* sRGB colours that skip the view, such as a background's, as they must be given to another display. */
#ifndef COLOR_SRGB_ON_DISPLAY_H
#define COLOR_SRGB_ON_DISPLAY_H

#include "image/encodings.h"

/* Zero converts nothing. */
typedef struct {
    Encoding encoding;
    Transform from_rec709;
} SrgbOnDisplay;

/* Zero for an sRGB display, and for one whose encoding is not known. */
SrgbOnDisplay srgb_on_display(Encoding encoding);
static inline bool srgb_needs_conversion(const SrgbOnDisplay *display) { return display->encoding.primaries; }

/* Light is linear in the display's primaries, and 1 at its reference white. These need a display that converts. */
vec3 display_light_of_srgb(const SrgbOnDisplay *display, vec3 linear_rec709);
vec3 display_light_of_codes(const SrgbOnDisplay *display, vec3 codes);
vec3 display_codes_of_light(const SrgbOnDisplay *display, vec3 light);

#endif
