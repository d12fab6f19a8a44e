/* Images as the interface shows them. Zero is an empty texture. Every function may be called from any thread. */
#ifndef VIEWER_PICTURE_TEXTURE_H
#define VIEWER_PICTURE_TEXTURE_H

#include "image/image.h"
#include "viewer/gui/gui.h"

/* Takes the pixels of a PIXEL_RGBA8 image. */
GuiTexture texture_take(Image *image, GuiTextureKind kind);
/* Of any image, shrunk if need be to at most `size_limit` pixels a side. */
bool texture_of_image(const Image *image, u32 size_limit, GuiTexture *texture, Error *error);
void texture_free(GuiTexture *texture);
/* The largest box of the texture's shape in the middle of `box`, on whole pixels. */
GuiBox texture_fit(const GuiTexture *texture, GuiBox box);

#endif
