/* The reader of camera paths, and the poses between their keys, which must be finite. */
#include "fuzz/seeds.h"
#include "output/camera_path.h"

int LLVMFuzzerInitialize(const int *argument_count, char ***arguments) {
    static const char seed[] =
        "{\"schemaVersion\": 1, \"keyframes\": [{\"frame\": 0, \"position\": [0, 1.5, -4], \"yaw\": 0, \"pitch\": "
        "-0.1}, {\"frame\": 90, \"position\": [1, 1.5, -3], \"yaw\": -3, \"pitch\": 1, \"cut\": true}]}";
    write_seed(*argument_count, *arguments, "path.json", seed, sizeof seed - 1);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    CameraPath path;
    if (!camera_path_parse(data, size, "input", &path, &error)) return 0;
    for (size_t i = 0; i < 3 * path.count; i++) {
        Camera camera = {};
        camera_path_place(&path, (u32)(path.keys[i / 3].frame + i % 3 - 1), &camera);
        if (!isfinite(camera.position[0] + camera.position[1] + camera.position[2] + camera.yaw + camera.pitch))
            abort();
    }
    camera_path_free(&path);
    return 0;
}
