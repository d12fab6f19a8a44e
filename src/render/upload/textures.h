/* The textures that a scene's materials use, on the device. One image may be there in several forms. */
#ifndef RENDER_UPLOAD_TEXTURES_H
#define RENDER_UPLOAD_TEXTURES_H

#include "render/buffer.h"
#include "scene/scene.h"

/* What is undone of the way that a floating-point image is held; see ImageNotes. */
typedef enum { UNDO_NOTHING, UNDO_CONVERSION, UNDO_PREMULTIPLICATION } TextureUndo;

/* The arguments of input_space_find. */
typedef struct {
    bool is_open; /* else the image is read as its slot and its scene say */
    u32 config, named;
} SpaceRequest;

typedef struct {
    u32 image; /* into Scene.images */
    TextureOptions options;
    TextureUndo undo;
    SpaceRequest space;
    u32 number; /* the device's, or NONE before it is uploaded; for UDIM tiles, that of their table */
    ARRAY(u32) tile_numbers;
    u32 width, height, level_count; /* of the first tile, if there are several */
    PixelFormat format;
    size_t bytes;
    Image thumbnail;     /* small and linear, if it is emissive: it tells the lights which triangles are bright */
    f32 mean_brightness; /* of the thumbnail */
    bool used, emissive;
    u32 next; /* the next form of the same image, or NONE */
} Texture;

/* Zero is an empty one. Released with textures_free. */
typedef struct {
    ARRAY(Texture) all;
    ARRAY(u32) first_forms; /* for each image */
    u32 size_limit;
    u32 color_config; /* ViewSettings.ocio_config, which is set before an update */
    size_t budget, bytes;
} Textures;

static inline f32 thumbnail_brightness(const Image *thumbnail, size_t texel) {
    return clamp(average(((const vec4 *)thumbnail->pixels)[texel].xyz), 0.0f, 1e10f);
}

/* Uploads what the materials need and frees what they no longer do. `size_limit` is lowered until they fit the
 * budget. Whatever shrinks a texture is named in a warning. */
bool textures_update(Textures *textures, Device *device, const Scene *scene, u32 size_limit, Warnings *warnings,
                     Error *error);
/* NULL if the slot has no image, or it has changed since textures_update. */
const Texture *textures_find(const Textures *textures, const Scene *scene, const SceneMaterial *material, u32 slot);
/* The same for a light's profile or texture. */
const Texture *textures_find_of_light(const Textures *textures, const Scene *scene, const SceneLight *light);
/* How kernels read `texture` in that slot of a material. */
Binding texture_binding(const Texture *texture, const TextureBinding *source, u32 slot);
void textures_free(Textures *textures, Device *device);

#endif
