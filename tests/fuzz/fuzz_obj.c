/* The input is both an OBJ file and its library, each of which passes over the other's statements. */
#include "fuzz/scene_fuzzing.h"

EXPORTED int LLVMFuzzerInitialize(int *count, char ***arguments) {
    fuzzing_start(*count, *arguments,
                  (const char *[]){"sample.obj", TEST_DATA "/round_trip/pbr.obj", TEST_DATA "/round_trip/pbr.mtl",
                                   TEST_DATA "/round_trip/phong.mtl", NULL});
    return 0;
}

EXPORTED int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzzing_write("input.obj", data, size);
    fuzzing_write("input.mtl", data, size);
    fuzzing_import("input.obj");
    return 0;
}
