/* The spaces in which triplanar textures and flakes are laid out: SceneData.part_frames. */
#ifndef RENDER_UPLOAD_PART_FRAMES_H
#define RENDER_UPLOAD_PART_FRAMES_H

#include "render/upload/geometry.h"

/* Fills `frames` for the scene's present pose. All instances of a mesh take the scale of the first. */
bool part_frames_upload(Buffer *frames, Device *device, const Geometry *geometry, const Scene *scene, Error *error);

#endif
