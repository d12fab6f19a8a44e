/* The materials of OBJ, PLY, STL and FBX, whose texture maps take the place of a factor and often leave their purpose
 * to be told from their content. Where a format leaves a meaning open, it is the one that Blender gives. */
#ifndef IMPORT_MAPS_MAPS_H
#define IMPORT_MAPS_MAPS_H

#include "import/importer.h"

/* The name of the material of faces that have none. */
#define DEFAULT_MATERIAL_NAME "DefaultMaterial"

/* materials.c */

/* Appends a plain material of that grey. One with an empty name is given a number. */
bool maps_add_material(Importer *importer, const char *name, f32 grey, Error *error);
/* From Blender's specular level, where 0.5 is the reflectance that the index of refraction gives. */
void material_set_specular_level(SceneMaterial *material, f32 level);
/* Roughness for a Phong exponent, which is `smoothest` for a mirror. */
f32 roughness_from_shininess(f32 shininess, f32 smoothest);
/* Places a map that is scaled, turned anticlockwise by so many radians and then offset, with v running up the image. */
void binding_place(TextureBinding *binding, vec2 scale, f32 rotation, vec2 offset);

/* locate.c: finds a file whose path may be that of the machine that the scene was made on. It tries the path and each
 * shorter tail of it from `folder`, then the usual folders for textures. If all fail, it gives the path as written.
 * Released with free(). */
char *maps_locate(Importer *importer, const char *folder, const char *reference, bool *found, Error *error);
/* Locates an image and lists it for decoding. */
bool maps_add_image(Importer *importer, const char *folder, const char *reference, u32 *image, Error *error);

/* settle.c: decodes the images, and settles what depends on their content. Until then, a binding whose channel is NONE
 * leaves it to the content, and a material's `bump_scale` is the file's multiplier. `glossy`, unless it is NULL, says
 * for each material that its roughness map holds glossiness. */
bool maps_settle_materials(Importer *importer, const bool *glossy, Error *error);

typedef enum {
    BUMP_PER_MAP, /* a multiplier of 1 is a hundredth of the map's width */
    BUMP_PER_UV,  /* it is the length of a unit of u or v */
} BumpUnit;

/* bump.c: once the instances are placed, turns each multiplier into a height. */
bool maps_scale_bumps(Importer *importer, BumpUnit unit, Error *error);

/* traits.c: what an image's texels show of its purpose. */
typedef struct {
    bool has_holes;   /* some alpha is low, and some is not */
    bool translucent; /* most alpha is neither low nor high */
    bool is_normal_map;
    bool lacks_blue; /* as a normal map of two channels does */
    f32 green_down;  /* of a normal map: from -1, if its green surely points up the image, to 1; 0 if unknown */
} ImageTraits;

bool image_traits(const Image *image, ImageTraits *traits, Error *error);

#endif
