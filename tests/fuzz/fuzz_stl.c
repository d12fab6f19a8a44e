/* STL files, as text and binary. */
#include "fuzz/scene_fuzzing.h"

EXPORTED int LLVMFuzzerInitialize(int *count, char ***arguments) {
    fuzzing_start(*count, *arguments,
                  (const char *[]){TEST_DATA "/round_trip/text.stl", TEST_DATA "/round_trip/binary.stl", NULL});
    return 0;
}

EXPORTED int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzzing_write("input.stl", data, size);
    fuzzing_import("input.stl");
    return 0;
}
