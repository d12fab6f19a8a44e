#include "fuzz/scene_fuzzing.h"

EXPORTED int LLVMFuzzerInitialize(int *count, char ***arguments) {
    fuzzing_start(*count, *arguments, (const char *[]){TEST_DATA "/materialx/sample.mtlx", NULL});
    return 0;
}

EXPORTED int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzzing_write("input.mtlx", data, size);
    fuzzing_import("input.mtlx");
    return 0;
}
