/* A render result: a finished picture on the host, with its layers and its post-processing, and writing it to files. */
#ifndef OUTPUT_RENDER_RESULT_H
#define OUTPUT_RENDER_RESULT_H

#include "base/json/fields.h"
#include "image/exr.h"
#include "image/webp_animation.h"
#include "render/composite.h"

enum { RESULT_LAYER_COUNT = LAYER_EMISSION + 1 };

typedef struct {
    const char *const *at;
    size_t count;
} Paths;

/* How .exr files are stored. */
typedef struct {
    bool half; /* colours; geometry and ids stay float */
    ExrCompression compression;
} ExrStyle;

extern const Choice compression_choices[];

typedef struct {
    Display display;
    ViewChoice view_choice; /* that the display's program is made from */
    bool png_16_bits;
    ExrStyle exr;
    bool is_display_referred; /* the background */
    bool transparent;         /* alpha is coverage, and colour is premultiplied */
    bool denoise;             /* with Open Image Denoise */
    bool all_layers;          /* EXR files get every layer */
} PostProcess;

/* What a picture's files are marked with: see result/stamp.h. */
typedef struct {
    uint64_t linear, displayed;
} Stamps;

/* That of the file's kind. */
uint64_t stamp_for(Stamps stamps, const char *path);

typedef enum {
    EXTRA_TRANSMISSION,
    EXTRA_BACKGROUND,
    EXTRA_LIT,
    EXTRA_UNSHADOWED,
    EXTRA_LIGHT_GROUP,
    EXTRA_MATTE
} ExtraKind;

/* A layer that only some results have. */
typedef struct {
    ExtraKind kind;
    char name[48];
    Image image;
} ExtraLayer;

enum { EXTRA_LAYER_LIMIT = 24 };

/* Zero is empty. Released with render_result_free. */
typedef struct {
    /* By Layer; empty where not wanted. LAYER_DISPLAY is only held where the host cannot make it. With a backdrop,
     * LAYER_BEAUTY is only the foreground. */
    Image layers[RESULT_LAYER_COUNT];
    ExtraLayer extras[EXTRA_LAYER_LIMIT];
    u32 extra_count;
    json_t *header; /* the attributes of an .exr file: texts, numbers and matrices; may be NULL */
    u32 samples;    /* that each pixel is the mean of */
    PostProcess post_process;
} RenderResult;

/* Reads the beauty and the layers that the result's post-process needs, and takes the renderer's display transform. */
bool render_result_read(RenderResult *result, Renderer *renderer, Error *error);
void render_result_free(RenderResult *result);
/* Gives the new layer's empty image. There must be room. */
Image *render_result_add_extra(RenderResult *result, ExtraKind kind, const char *name);
/* Gives a transparent result with no extra layers those of a backdrop, from its coverage. */
bool render_result_add_transmission(RenderResult *result, Error *error);
/* It borrows the result's images. */
Composite render_result_composite(const RenderResult *result);
/* Whether both have the same extra layers. */
bool render_results_fit(const RenderResult *a, const RenderResult *b);
ExrLayer extra_as_exr(const ExtraLayer *extra);
/* Adds the samples of a result that has the same size and layers. */
void render_result_add(RenderResult *result, const RenderResult *other);
/* Denoises and tone-maps the result as needed, and writes each file in the format of its suffix. An animation, if
 * there is one, takes the picture in place of a .webp file. */
bool render_result_write(const RenderResult *result, Paths paths, Stamps stamps, WebpAnimation *animation,
                         Error *error);
static inline bool is_webp(const char *path) { return path_has_suffix(path, ".webp"); }

/* The layers as EXR files name them, by Layer, borrowing the result's pixels. The first has no name. */
void render_result_name_layers(const RenderResult *result, ExrLayer layers[RESULT_LAYER_COUNT]);
/* Whether a result with this post-process holds the layer. */
bool render_result_needs_layer(PostProcess post_process, Layer layer);

/* Fails unless each path names an image format and a file that could be written. Makes the folders. */
bool paths_prepare(Paths paths, Error *error);

#endif
