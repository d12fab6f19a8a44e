/* A scene's materials and media as kernels read them. */
#ifndef RENDER_UPLOAD_MATERIALS_H
#define RENDER_UPLOAD_MATERIALS_H

#include "render/upload/textures.h"

enum {
    MATERIALS_CORE,
    MATERIALS_LAYERS,
    MATERIALS_BINDINGS,
    MATERIALS_MEDIA,
    MATERIALS_ALBEDOS,
    MATERIALS_BUFFER_COUNT
};

/* Zero is an empty one. Released with materials_free. The arrays mirror the device's. */
typedef struct {
    u32 count; /* the scene's, and last that of the rectangle and sphere lights */
    u32 working_space;
    Material *core;
    MaterialLayers *layers;
    Binding *bindings;
    Medium *media; /* none, the scene's, and one for the inside of each material */
    Buffer buffers[MATERIALS_BUFFER_COUNT];
} Materials;

/* One material's two records. `textured` has a bit for each slot whose binding is in use. */
void material_convert(const Scene *scene, const SceneMaterial *source, const Binding *bindings, u32 textured,
                      f32 emission_scale, Material *core, MaterialLayers *layers);

/* Makes empty records for the scene's materials, in the buffers that it has if they will do. */
bool materials_create(Materials *materials, Device *device, const Scene *scene, u32 working_space, Error *error);
/* Converts every material, and uploads those that differ from before. Says whether one emits differently. */
bool materials_update(Materials *materials, Device *device, const Scene *scene, const Textures *textures,
                      f32 emission_scale);
void materials_free(Materials *materials, Device *device);

/* The FEATURE_* that they need. */
u32 materials_features(const Materials *materials);
/* Fills in the materials' part of `data`. */
void materials_describe(const Materials *materials, const Scene *scene, SceneData *data);

#endif
