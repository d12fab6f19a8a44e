/* OpenColorIO's configurations, and look-up tables in files. Each is known by its absolute path, as a symbol, and stays
 * in memory once it is loaded. Thread-safe. */
#ifndef COLOR_CONFIG_H
#define COLOR_CONFIG_H

#include "base/file.h"
#include "base/json/values.h"
#include "color/module/module.h"
#include "math/lang.h"

#define DEFAULT_CONFIG "ocio://default"

typedef enum { COLOR_CONFIG, COLOR_TABLE } ColorFileKind;

typedef struct {
    const OcioModule *module;
    const char *path;
    OcioConfig *config; /* of a configuration */
    OcioSteps *steps;   /* of a table */
} ColorFile;

static inline bool is_built_in_config(const char *name) { return strncmp(name, "ocio://", strlen("ocio://")) == 0; }
/* Whether the user has chosen a configuration: this one, or for 0 the one in $OCIO. */
bool color_config_is_chosen(u32 path);

/* Reads the file again if it has changed. It, and all that it names, must lie inside the roots. */
const ColorFile *color_file_load(ColorFileKind kind, u32 path, const Roots *roots, Error *error);
/* As it was last loaded. The configuration 0 is the one in $OCIO, else ocio://default. */
const ColorFile *color_file(ColorFileKind kind, u32 path, Error *error);

/* Its colour spaces, its displays with their views, and its looks. */
json_t *color_config_describe(const ColorFile *config);
/* Released with the module's free_steps. An error for an unknown name lists those that there are. */
OcioSteps *color_config_chain(const ColorFile *config, OcioChain chain, Error *error);

#endif
