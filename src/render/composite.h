/* A still on the host, as a foreground and what lies behind it: see kernel/film/composite.h. */
#ifndef RENDER_COMPOSITE_H
#define RENDER_COMPOSITE_H

#include "render/renderer.h"

#include "kernel/film/composite.h"

typedef enum {
    OVER_NOTHING,       /* the foreground is the whole picture, and the other images are empty */
    OVER_ENVIRONMENT,   /* which is tone-mapped with it */
    OVER_DISPLAY_COLOR, /* a colour or a plate, which is not */
    OVER_ALPHA,         /* with no transmission, the foreground's w is the alpha */
} CompositeMode;

/* Of PIXEL_RGBA32F images. Zero is empty. Released with composite_free. */
typedef struct {
    CompositeMode mode;
    Image foreground, transmission, background;
    /* The means of BackdropSum's, which add the catcher's share to the transmission; or empty. They are kept apart so
     * that the parts of a render can be averaged. */
    Image lit, unshadowed;
} Composite;

/* Of the last frame, which may be interactive. */
bool renderer_read_composite(Renderer *renderer, Composite *composite, Error *error);
void composite_free(Composite *composite);
CompositePixel composite_pixel(const Composite *composite, size_t index);

/* Linear, with premultiplied alpha. */
bool composite_linear(const Composite *composite, Image *image, Error *error);
/* Code values with straight alpha; or, unless `keeps_alpha`, over black. `encoding` is the display's. */
bool composite_display(const Composite *composite, Display display, Encoding encoding, bool keeps_alpha, Image *image,
                       Error *error);

/* A still that was asked for its light groups: one picture, premultiplied. */
bool renderer_read_light_group(Renderer *renderer, u32 group, Image *image, Error *error);

/* What covers each pixel of the last still's view, from its first `samples`: MATTE_SLOTS entries for each, whose x is
 * an index and whose y counts samples. `visit` gets them band by band. An object is an instance of the scene or,
 * counted on from those, a light; a light's material is one past the scene's. */
typedef void MatteVisitor(void *context, u32 first_row, u32 row_count, const uvec2 *objects, const uvec2 *materials);
bool renderer_read_mattes(Renderer *renderer, u32 samples, MatteVisitor *visit, void *context, Error *error);

#endif
