/* Camera keyframes, in the format of D3D12LookDevPT's benchmark. */
#ifndef OUTPUT_CAMERA_PATH_H
#define OUTPUT_CAMERA_PATH_H

#include "base/file.h"
#include "scene/camera.h"

enum { CAMERA_PATH_BYTE_LIMIT = 16 << 20, CAMERA_PATH_KEY_LIMIT = 1000000 };

typedef struct {
    u32 frame;
    f32 position[3], yaw, pitch; /* as in Camera */
    bool cut;                    /* the pose before it is held until this frame */
} CameraKey;

/* Zero is a path with no keys, which moves no camera. Released with camera_path_free. */
typedef struct {
    CameraKey *keys; /* by rising frame */
    size_t count;
} CameraPath;

bool camera_path_read(const char *file, const Roots *roots, CameraPath *path, Error *error);
/* Messages use `name`. */
bool camera_path_parse(const void *text, size_t size, const char *name, CameraPath *path, Error *error);
void camera_path_free(CameraPath *path);

/* Sets position, yaw and pitch: linear between keys, yaw by the shorter arc, held at the ends. Says whether the frame
 * is a cut. */
bool camera_path_place(const CameraPath *path, u32 frame, Camera *camera);

#endif
