/* PLY files as scenes. */
#include "fuzz/scene_fuzzing.h"

EXPORTED int LLVMFuzzerInitialize(int *count, char ***arguments) {
    fuzzing_start(*count, *arguments,
                  (const char *[]){"text.ply", "binary.ply.gz", TEST_DATA "/ply/wedge.ply",
                                   TEST_DATA "/round_trip/binary.ply", NULL});
    return 0;
}

EXPORTED int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzzing_write("input.ply", data, size);
    fuzzing_import("input.ply");
    return 0;
}
