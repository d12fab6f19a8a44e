/* Pieces of an HTML page. */
#ifndef BENCH_HTML_H
#define BENCH_HTML_H

#include "base/memory.h"
#include "image/image.h"
#include "math/lang.h"

#include <stdio.h>

/* Escaped, so that it stays text. NULL is nothing. */
void html_text(FILE *page, const char *text);
/* An <img> that holds a PIXEL_RGBA8 image itself. */
bool html_image(FILE *page, const Image *image, const char *suffix, const char *style_class, Error *error);
/* A colour that tells series apart. */
const char *html_color(size_t index);

typedef ARRAY(vec2) Curve; /* x rises; no y is negative */

/* An SVG plot from y = 0, in which curve i has html_color(i). Nothing, if every curve is empty. */
void html_plot(FILE *page, const char *title, const Curve *curves, size_t count);

#endif
