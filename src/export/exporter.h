/* What the writers of both formats share. */
#ifndef EXPORT_EXPORTER_H
#define EXPORT_EXPORTER_H

#include "export/export.h"
#include "import/names.h"

typedef struct {
    const Scene *scene;
    const char *path;
    const Roots *roots;
    Warnings *warnings;
    Names images; /* that were written, by Packing.key */
    ARRAY(f32) peaks; /* of each */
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
/* Gives the image's number, and its PNG file if it is new; else `png` is empty. Colours above 1 are divided by
 * `exporter->peaks.at[*index]`. */
bool packing_encode(Exporter *exporter, const Packing *packing, u32 *index, Bytes *png, Error *error);

#endif
