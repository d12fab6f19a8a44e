/* What the writers of both formats share. */
#ifndef EXPORT_EXPORTER_H
#define EXPORT_EXPORTER_H

#include "export/export.h"
#include "import/names.h"

/* An image that is to be written. */
typedef struct {
    SceneMaterial material;
    u32 slots[2]; /* as in a Packing */
    f32 peak;     /* what its colours are divided by, if some pass 1 */
    Bytes png;
} PackedImage;

typedef struct {
    const Scene *scene;
    const char *path;
    const Roots *roots;
    Warnings *warnings;
    Names images; /* places in `packed`, by Packing.key */
    ARRAY(PackedImage) packed;
} Exporter;

bool export_glb(Exporter *exporter, Error *error);
bool export_materialx(Exporter *exporter, Error *error);

PRINTF_LIKE(3) void material_warn(const Exporter *exporter, const SceneMaterial *material, const char *format, ...);
bool slot_has_image(const Scene *scene, const SceneMaterial *material, u32 slot);
u32 gltf_channel(u32 slot);

/* One image made of up to two slots, each in the channels where glTF has it. */
typedef struct {
    const SceneMaterial *material;
    u32 slots[2];           /* those that have an image; else NONE */
    TextureBinding binding; /* of the first */
    char key[96];           /* the same for equal images */
} Packing;

/* False if neither slot has an image. `second` may be NONE. */
bool packing_plan(const Exporter *exporter, const SceneMaterial *material, u32 first, u32 second, Packing *packing);
/* Gives the image's place in Exporter.packed, to which it is added if it is new. */
bool packing_add(Exporter *exporter, const Packing *packing, u32 *index, Error *error);
/* Makes the PNG files of all that were added, side by side. */
bool packings_encode(Exporter *exporter, Error *error);

#endif
