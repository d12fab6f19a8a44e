/* Images in memory, and their files. Rows run from top to bottom. Every function is thread-safe. */
#ifndef IMAGE_IMAGE_H
#define IMAGE_IMAGE_H

#include "base/file.h"
#include "math/transform.h"

enum { IMAGE_SIZE_LIMIT = 16384, IMAGE_LEVEL_LIMIT = 15 };
#define IMAGE_FILE_LIMIT ((size_t)16 << 30) /* bytes */

typedef enum {
    PIXEL_RGBA8,   /* code values as the file had them; the user of the image knows whether they are sRGB */
    PIXEL_RGBA16,  /* likewise */
    PIXEL_RGBA32F, /* linear */
    PIXEL_BC1,
    PIXEL_BC2,
    PIXEL_BC3,
    PIXEL_BC4,
    PIXEL_BC5,
    PIXEL_BC6H,
    PIXEL_BC7,
} PixelFormat;

typedef uint16_t Short4 __attribute__((ext_vector_type(4))); /* a pixel of PIXEL_RGBA16 */

/* Of one pixel, or of one 4x4 block. */
size_t pixel_format_bytes(PixelFormat format);

/* Zero is an empty image. Released with image_free. */
typedef struct {
    uint32_t width, height;
    PixelFormat format;
    uint32_t level_count; /* mip levels, at least 1; each is half the last, rounded down, and at least 1 pixel */
    void *pixels;         /* all levels, largest first, with no padding */
} Image;

/* One level of zeros. */
bool image_create(Image *image, uint32_t width, uint32_t height, PixelFormat format, Error *error);
void image_free(Image *image);
bool image_copy(const Image *source, Image *copy, Error *error);
/* Replaces an uncompressed image with the rectangle {x, y, width, height} of its first level. */
bool image_crop(Image *image, const uint32_t rectangle[4], Error *error);
/* One level of an image, as an image that borrows its pixels. */
Image image_level(const Image *image, uint32_t level);
static inline size_t image_pixel_count(const Image *image) { return (size_t)image->width * image->height; }
static inline bool image_is_compressed(const Image *image) { return image->format >= PIXEL_BC1; }
/* A pixel of an uncompressed image as it is stored, with code values scaled to run from 0 to 1. */
vec4 image_pixel(const Image *image, size_t index);
/* The reverse, which clamps and rounds code values. */
void image_set_pixel(Image *image, size_t index, vec4 value);
/* Whether every pixel of an uncompressed image has an alpha of 1. */
bool image_is_opaque(const Image *image);
/* Bytes before `level`; at `level_count`, the size of the whole image. */
size_t image_level_offset(const Image *image, uint32_t level);

/* What a file says beside its pixels. Zero says nothing. */
typedef struct {
    Warnings omissions;   /* what was ignored or approximated; released with warnings_free, also after a failure */
    char color_tag[100];  /* names a profile or chunk by which the code values are not sRGB; else empty */
    char color_space[40]; /* the Color Interop Forum's name for the space that the file states, if known */
    bool is_coded;        /* the floating-point colours were sRGB code values in the file */
    bool premultiplied;   /* floating-point colours are multiplied by alpha */
    bool converted;       /* floating-point colours were converted from the file's primaries to Rec. 709's */
    Transform to_stored;  /* undoes that, for pixels that turn out not to be colours */
} ImageNotes;

/* PNG, JPEG, WebP, TIFF, TGA, BMP, HDR, PFM, EXR, DDS or KTX2, told by content. Messages use `name`. */
bool image_decode(const void *data, size_t size, const char *name, Image *image, Error *error);
bool image_read(const char *path, const Roots *roots, Image *image, Error *error);
/* The same, with notes, which start as zero. */
bool image_decode_noting(const void *data, size_t size, const char *name, Image *image, ImageNotes *notes,
                         Error *error);
bool image_read_noting(const char *path, const Roots *roots, Image *image, ImageNotes *notes, Error *error);
/* The suffix picks the format: .png and .jpg take PIXEL_RGBA8, and .png also PIXEL_RGBA16; .exr, .pfm and .hdr take
 * PIXEL_RGBA32F. */
bool image_write(const char *path, const Image *image, Error *error);
/* The bytes that image_write would put in a file called `name`, such as ".png". Release them with free(). */
bool image_encode(const char *name, const Image *image, Bytes *bytes, Error *error);
/* The pixel format that image_write takes for `path`. Fails with ERROR_ARGUMENT if it does not know the suffix. */
bool image_format_for(const char *path, PixelFormat *format, Error *error);

/* Every level of a block-compressed image as PIXEL_RGBA8, or PIXEL_RGBA32F for BC6H, with the values that a GPU
 * would read: BC4 as (r, 0, 0, 1) and BC5 as (r, g, 0, 1). */
bool image_decompress(const Image *source, Image *result, Error *error);
/* The first level of any image as PIXEL_RGBA32F. `srgb` says whether code values of colour are sRGB. */
bool image_to_float(const Image *source, bool srgb, Image *result, Error *error);
/* The first level of any image as PIXEL_RGBA8, with each stored value clamped and rounded. */
bool image_to_8_bits(const Image *source, Image *result, Error *error);
/* Both change every level of a PIXEL_RGBA32F image. */
void image_transform_colors(Image *image, Transform transform);
void image_unpremultiply(Image *image);

typedef enum {
    TEXTURE_LINEAR,
    TEXTURE_SRGB,   /* colours are averaged as linear light, and 16-bit ones are stored so; alpha is always linear */
    TEXTURE_NORMAL, /* code values hold the unit mean normal, and in alpha the mean's length (1 in the first level) */
} TextureUse;

typedef struct {
    TextureUse use;
    float alpha_cutoff;  /* above 0: scale each level's alpha so that the same share of texels passes this test */
    uint32_t size_limit; /* levels wider or taller than this are left out; 0 keeps all */
    bool one_level;      /* only the largest level within the limit is made */
} TextureOptions;

/* A copy of `source` with mip levels down to one pixel. Block-compressed images that bring levels stay compressed. */
bool image_make_texture(const Image *source, TextureOptions options, Image *texture, Error *error);

#endif
