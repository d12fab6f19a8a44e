/* A finished picture on the host: its layers, how it is to be developed, and its files. */
#ifndef OUTPUT_PLATE_H
#define OUTPUT_PLATE_H

#include "image/exr.h"
#include "render/renderer.h"

enum { PLATE_LAYER_COUNT = LAYER_EMISSION + 1 };

typedef struct {
    const char *const *at;
    size_t count;
} Paths;

typedef struct {
    Display display;
    bool transparent; /* alpha is coverage, and colour is premultiplied */
    bool denoise;     /* with Open Image Denoise */
    bool all_layers;  /* EXR files get every layer */
} Development;

/* What a picture's files are marked with: see output/stamp.h. */
typedef struct {
    uint64_t linear, displayed;
} Stamps;

/* That of the file's kind. */
uint64_t stamp_for(Stamps stamps, const char *path);

/* Zero is empty. Released with plate_free. */
typedef struct {
    /* By Layer; empty where not wanted. LAYER_DISPLAY is only held where the host cannot make it from the beauty. */
    Image layers[PLATE_LAYER_COUNT];
    u32 samples; /* that each pixel is the mean of */
    Development development;
} Plate;

/* Reads the beauty and the layers that the plate's development needs, and takes the renderer's display transform. */
bool plate_read(Plate *plate, Renderer *renderer, Error *error);
void plate_free(Plate *plate);
/* Adds the samples of a plate that has the same size and layers. */
void plate_add(Plate *plate, const Plate *other);
/* Develops the plate and writes each file in the format of its suffix. */
bool plate_write(const Plate *plate, Paths paths, Stamps stamps, Error *error);

/* The layers as EXR files name them, by Layer, borrowing the plate's pixels. The first has no name. */
void plate_name_layers(const Plate *plate, ExrLayer layers[PLATE_LAYER_COUNT]);
/* Whether a plate that is developed in this way holds the layer. */
bool plate_needs_layer(Development development, Layer layer);

/* Fails unless each path names an image format and a file that could be written. Makes the folders. */
bool paths_prepare(Paths paths, Error *error);

#endif
