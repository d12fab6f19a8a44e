/* Every light as an emitter on the device: emissive triangles, the scene's lights, the sun and the environment. */
#ifndef RENDER_UPLOAD_LIGHTS_H
#define RENDER_UPLOAD_LIGHTS_H

#include "render/upload/environment.h"
#include "render/upload/geometry.h"
#include "render/upload/light_tree.h"
#include "render/upload/materials.h"

enum { LIGHTS_EMITTERS, LIGHTS_NODES, LIGHTS_BUFFER_COUNT };

/* Zero is an empty one. Released with lights_free. */
typedef struct {
    ARRAY(Emitter) emitters;
    LightTree tree;
    u32 first_distant, triangle_count;
    bool some_differ; /* from what the device has */
    bool some_have_images;
    bool some_move;       /* an emitter lies on an instance that moves */
    bool some_are_hidden; /* from the camera */
    Buffer buffers[LIGHTS_BUFFER_COUNT];
} Lights;

/* What lights are made from. */
typedef struct {
    const Scene *scene;
    const LightingSettings *lighting;
    const Materials *materials;
    const Textures *textures;
    const Environment *environment;
    Warnings *warnings;
} LightSources;

/* Makes all emitters anew. It numbers them in the geometry's parts and instances, and uploads those too. If none has
 * changed, the tree is left alone. */
bool lights_update(Lights *lights, Device *device, Geometry *geometry, LightSources sources, TreeUpdate tree,
                   Error *error);
/* Makes only the sun, the directional lights and the environment anew. */
bool lights_update_distant(Lights *lights, Device *device, LightSources sources, Error *error);
void lights_free(Lights *lights, Device *device);
/* Fills in the lights' part of `data`. */
void lights_describe(const Lights *lights, SceneData *data);

#endif
