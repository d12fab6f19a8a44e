/* Aids to judging exposure. They read a PIXEL_RGBA8 picture as it is displayed, after tone mapping. */
#ifndef VIEWER_PICTURE_SCOPES_H
#define VIEWER_PICTURE_SCOPES_H

#include "image/image.h"

enum { HISTOGRAM_BINS = 64 };

typedef struct {
    u32 counts[3][HISTOGRAM_BINS]; /* of red, green and blue code values */
    f32 black_share, white_share;  /* of the pixels that are all black, and that clip in a channel */
} Histogram;

Histogram histogram_of(const Image *picture);

typedef struct {
    const char *label;
    u32 lowest, highest; /* code values of luma */
    uint32_t color;      /* 0xRRGGBBAA */
} ExposureZone;

/* Ends with a NULL label. */
extern const ExposureZone exposure_zones[];

/* Gives each pixel its zone's colour, or between zones its own grey. */
void paint_false_color(Image *picture);

#endif
