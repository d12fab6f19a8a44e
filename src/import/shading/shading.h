/* From shader networks to the scene's materials. Nodes become textures, each shading model becomes OpenPBR, and that
 * becomes the renderer's material. */
#ifndef IMPORT_SHADING_SHADING_H
#define IMPORT_SHADING_SHADING_H

#include "import/shading/network.h"
#include "import/textures/texture.h"

enum { PRIMVAR_NAME_SIZE = 128 };

/* What a material asks of its meshes, and its textures until they are bound. */
typedef struct {
    u32 textures[SLOT_COUNT]; /* or NONE */
    u32 displacement;         /* a texture, or NONE */
    u32 uv_count;
    char uv_names[2][PRIMVAR_NAME_SIZE]; /* the primvar for each UV set; empty for a mesh's first, "1" for its second */
    char color_name[PRIMVAR_NAME_SIZE];  /* the primvar that multiplies the base colour, if any */
} Look;

/* Started with expressions_start, and released with shading_free. */
typedef struct {
    Importer *importer;
    f32 unit;   /* scene units in one of the file's */
    Textures textures;
    ARRAY(Look) looks; /* for each of the scene's materials */
} Shading;

void shading_free(Shading *shading);
/* Whether nodes of that category are read. */
bool shading_knows(const char *category);
/* Both append to the scene's materials. An error in the first does not name the material. */
bool shading_add_network(Shading *shading, const Network *network, const char *name, const char *source_id,
                         Error *error);
bool shading_add_plain(Shading *shading, SceneMaterial material, Error *error);
/* Gives each material its factors and bindings, once the images are decoded. */
bool shading_bind_textures(Shading *shading, Error *error);

/* color_spaces.c. Sets the gamma and the primaries of an image node; false if the name is not known. */
bool color_space_find(const char *name, TextureNode *image);
/* To linear Rec. 709, from the space of such a node. */
vec3 color_space_convert(const TextureNode *image, vec3 color);

#endif
