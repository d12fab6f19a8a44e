/* The light from far away on the device: the scene's image or the sky, with its importance map. */
#ifndef RENDER_UPLOAD_ENVIRONMENT_H
#define RENDER_UPLOAD_ENVIRONMENT_H

#include "render/buffer.h"
#include "render/settings.h"
#include "scene/scene.h"

enum { ENVIRONMENT_TEXELS, ENVIRONMENT_DENSITIES, ENVIRONMENT_ALIASES, ENVIRONMENT_BUFFER_COUNT };

/* Zero is an empty one. Released with environment_free. */
typedef struct {
    u32 working_space; /* set before an update */
    bool is_image;     /* else the sky, which may be black */
    uvec2 size, cell_counts;
    u32 peak_count;
    f32 peak_share;
    vec3 above, below; /* the mean radiance of each hemisphere */
    vec3 irradiance;   /* on a surface that faces up */
    Buffer buffers[ENVIRONMENT_BUFFER_COUNT];
} Environment;

/* Uploads the sky, or the scene's image unless it is there already and `image_changed` is false. */
bool environment_update(Environment *environment, Device *device, const Scene *scene, const LightingSettings *lighting,
                        bool image_changed, Warnings *warnings, Error *error);
void environment_free(Environment *environment, Device *device);
/* Fills in the environment's part of `data`. */
void environment_describe(const Environment *environment, const LightingSettings *lighting, SceneData *data);

#endif
