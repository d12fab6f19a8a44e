/* Every light as an emitter on the device: emissive triangles, the scene's lights, the sun and the environment. */
#ifndef RENDER_UPLOAD_LIGHTS_H
#define RENDER_UPLOAD_LIGHTS_H

#include "render/upload/emitter_runs.h"
#include "render/upload/light_tree.h"

enum { LIGHTS_EMITTERS, LIGHTS_NODES, LIGHTS_BUFFER_COUNT };

/* Zero is an empty one. Released with lights_free. */
typedef struct {
    Emitters emitters; /* those of the runs, and then the distant ones */
    EmitterRuns runs;
    LightTree tree;
    Buffer buffers[LIGHTS_BUFFER_COUNT];
} Lights;

typedef struct {
    bool has_new_geometry; /* so nothing can be kept */
    bool has_regrouped;    /* an instance or a light may have the number that another had */
    bool may_graft;        /* see TreeUpdate */
} LightsUpdate;

/* Makes the emitters anew that have changed. It numbers all in the geometry's parts and instances, and uploads those
 * too. After a failure, the next update must have a new geometry. */
bool lights_update(Lights *lights, Device *device, Geometry *geometry, LightSources sources, LightsUpdate update,
                   Error *error);
/* Makes only the sun, the directional lights and the environment anew. */
bool lights_update_distant(Lights *lights, Device *device, LightSources sources, Error *error);
void lights_free(Lights *lights, Device *device);
/* Fills in the lights' part of `data`. */
void lights_describe(const Lights *lights, SceneData *data);

#endif
