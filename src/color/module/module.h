/* OpenColorIO as C functions, in a library that is loaded on first use. A function that fails gives NULL or false, and
 * fills its message. */
#ifndef COLOR_MODULE_MODULE_H
#define COLOR_MODULE_MODULE_H

#include <stddef.h>

typedef struct OcioConfig OcioConfig; /* lasts as long as the process */
typedef struct OcioSteps OcioSteps;   /* a processor, taken apart; released with free_steps */

typedef struct {
    char text[900];
} OcioMessage;

/* Every table that a configuration names is read through this. */
typedef struct {
    const void *context;
    bool (*exists)(const char *path);
    char *(*read)(const void *context, const char *path, size_t *size, OcioMessage *message); /* released with free() */
} OcioFiles;

typedef enum { OCIO_SPACES, OCIO_DISPLAYS, OCIO_VIEWS, OCIO_LOOKS } OcioList;

/* A chain from one end to another. Names that do not apply are empty. */
typedef struct {
    const char *working;               /* the linear end, by its name in OpenColorIO's built-in configuration */
    const char *source;                /* from this space to the linear end; */
    const char *target;                /* else from there, through the look, to this space, */
    const char *display, *view, *look; /* or to this view */
} OcioChain;

typedef enum { OCIO_MATRIX, OCIO_SEPARABLE, OCIO_TETRAHEDRAL, OCIO_TRILINEAR, OCIO_ACES2, OCIO_OTHER } OcioStepKind;

typedef struct {
    OcioStepKind kind;
    double values[12]; /* a matrix's rows with their offsets; or ACES 2's peak in nits, primaries and white */
    unsigned side;     /* of a 3D table */
} OcioStep;

typedef struct {
    /* `text` is the file's, or NULL for an archive or for a name such as ocio://default. */
    OcioConfig *(*open)(const char *path, const char *text, OcioFiles files, OcioMessage *message);
    /* NULL past the end. The default display and view come first. */
    const char *(*name)(const OcioConfig *config, OcioList list, const char *display, int index);
    bool (*has_space)(const OcioConfig *config, const char *name);
    /* Empty unless a rule other than the default one matches. */
    const char *(*space_of_file)(const OcioConfig *config, const char *path);
    /* The Color Interop Forum's name for what a view puts out, else the name of that space. */
    const char *(*encoding)(const OcioConfig *config, const char *display, const char *view);
    OcioSteps *(*chain)(const OcioConfig *config, OcioChain chain, OcioMessage *message);
    OcioSteps *(*table)(const char *path, OcioFiles files, OcioMessage *message);
    void (*free_steps)(OcioSteps *steps);
    size_t (*step_count)(const OcioSteps *steps);
    OcioStep (*step)(const OcioSteps *steps, size_t index);
    /* Runs the steps from `first` to before `end` over pixels of four floats. Thread-safe. */
    void (*apply)(const OcioSteps *steps, size_t first, size_t end, float *pixels, size_t count);
    /* Fills ACES 2's cusps and then its reach, each of `size` entries of four floats. */
    bool (*aces2_tables)(const OcioSteps *steps, size_t index, float *entries, size_t size, OcioMessage *message);
} OcioModule;

#define OCIO_REC709 "Linear Rec.709 (sRGB)"
#define OCIO_MODULE_SYMBOL "lookdev_ocio_module"

#endif
