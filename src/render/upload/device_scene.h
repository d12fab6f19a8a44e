/* A scene on the device, kept in step with its edits. */
#ifndef RENDER_UPLOAD_DEVICE_SCENE_H
#define RENDER_UPLOAD_DEVICE_SCENE_H

#include "render/renderer.h"
#include "render/upload/backdrop.h"

typedef struct {
    const Scene *scene;
    Textures textures;
    Materials materials;
    Geometry geometry;
    Environment environment;
    Lights lights;
    Backdrop backdrop;
    SceneData data;
    f32 size; /* the diagonal of its bounds at upload; 1 if it is empty */
    Warnings warnings;

    u32 changes; /* a bit for each SceneChange that is not yet uploaded */
    ARRAY(u32) deformed; /* the meshes of CHANGED_VERTICES */
    ARRAY(u32) loosened;              /* the instances of CHANGED_TRANSFORM that the geometry holds as fixed */
    LightingSettings lighting; /* as uploaded */
    u32 texture_size_limit;
} DeviceScene;

/* Gives NULL on failure; released with device_scene_free. */
DeviceScene *device_scene_create(Device *device, const Scene *scene, const Settings *settings, Error *error);
void device_scene_free(DeviceScene *uploaded, Device *device);

void device_scene_note(DeviceScene *uploaded, SceneChange change, u32 index);

typedef struct {
    u32 spoiled_history; /* a HistoryDomain mask */
    bool moved;
} SceneNews;

typedef struct {
    bool time_passes;           /* what has not moved since the last call is at rest; else it keeps its last motion */
    bool leaves_no_patches;     /* the geometry and the light tree are made anew if edits have patched them, or would */
    Encoding backdrop_encoding; /* see backdrop_update; zero leaves the background as it is */
} UploadOptions;

/* Uploads what has changed in the scene and in the settings. After a failure, the next call uploads everything again.
 */
bool device_scene_update(DeviceScene *uploaded, Device *device, const Settings *settings, UploadOptions options,
                         SceneNews *news, Error *error);

/* Builds the BVHs, which a new scene lacks, and one whose structure has changed. */
bool device_scene_build(DeviceScene *uploaded, Device *device, Error *error);

/* Fills in the part of the stats that describes the scene. */
void device_scene_count(const DeviceScene *uploaded, RenderStats *stats);

#endif
