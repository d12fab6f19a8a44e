/* FBX files, as text and binary. */
#include "fuzz/scene_fuzzing.h"

EXPORTED int LLVMFuzzerInitialize(int *count, char ***arguments) {
    fuzzing_start(
        *count, *arguments,
        (const char *[]){TEST_DATA "/fbx/features.fbx", TEST_DATA "/fbx/shape.fbx", TEST_DATA "/fbx/tile.fbx", NULL});
    return 0;
}

EXPORTED int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzzing_write("input.fbx", data, size);
    fuzzing_import("input.fbx");
    return 0;
}
