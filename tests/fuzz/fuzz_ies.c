/* The IES reader. Whatever it accepts must be a map of finite candelas that are not negative. */
#include "fuzz/seeds.h"
#include "image/image.h"

#include <string.h>

int LLVMFuzzerInitialize(const int *argument_count, char ***arguments) {
    static const char *const seeds[][2] = {
        {"c.ies",
         "IESNA:LM-63-2002\r\n[TEST] a\r\nTILT=NONE\r\n1 -1 1 3 2 1 2 0 0 0\r\n1 1 60\r\n0 45 90\n0 90\n9 5 0 8 4 0"},
        {"b.ies", "IESNA91\nTILT=NONE\n1 900 2 2 2 2 1 0 0 0\n1 1 60\n-45,45\n0,30\n1e3,10,10,10"},
        {"a.ies", "TILT=INCLUDE\n1 2 0 90 1 1\n1 -1 1 2 2 3 2 0 0 0 0.5 1 0 -9 9 -30 30 8 8 1 1"}};
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        write_seed(*argument_count, *arguments, seeds[i][0], seeds[i][1], strlen(seeds[i][1]));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Image image;
    /* With no such line it could be another kind of image. */
    if (!memmem(data, size, "TILT=", 5) || !image_decode(data, size, "input.ies", &image, &(Error){})) return 0;
    for (size_t i = 0; image.format == PIXEL_RGBA32F && i < image_pixel_count(&image); i++) {
        f32 candelas = ((const vec4 *)image.pixels)[i].x;
        if (!(candelas >= 0 && is_finite(candelas))) abort();
    }
    image_free(&image);
    return 0;
}
