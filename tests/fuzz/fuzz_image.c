/* Every image reader, and the mip maker on whatever they give. */
#include "fuzz/seeds.h"
#include "image/image.h"
#include "image/samples.h"

#include <glob.h>

/* An image may be large within the limits; here a large allocation fails, which the reader must survive. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer looks for this name.
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

int LLVMFuzzerInitialize(const int *argument_count, char ***arguments) {
    Sample sample;
    for (size_t i = 0; make_sample(i, &sample); i++)
        write_seed(*argument_count, *arguments, sample.name, sample.bytes, sample.size);
    glob_t files = {};
    glob(TEST_DATA "/images/variants/*", 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        Bytes bytes;
        if (file_read(files.gl_pathv[i], NULL, IMAGE_FILE_LIMIT, &bytes, &(Error){}))
            write_seed(*argument_count, *arguments, path_name(files.gl_pathv[i]), bytes.at, bytes.size);
        free(bytes.at);
    }
    globfree(&files);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    Image image, texture = {}, values = {};
    if (!image_decode(data, size, "input", &image, &error)) return 0;
    if (image_pixel_count(&image) <= 1 << 14) {
        TextureOptions options = {.use = size % 3, .alpha_cutoff = size % 2 ? 0.5f : 0.0f, .size_limit = size % 5};
        if (image_make_texture(&image, options, &texture, &error)) image_to_float(&texture, true, &values, &error);
    }
    image_free(&image);
    image_free(&texture);
    image_free(&values);
    return 0;
}
