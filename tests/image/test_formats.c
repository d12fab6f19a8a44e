#include "support.h"

#include "base/memory.h"
#include "image/exr.h"
#include "math/lang.h"
#include "samples.h"

#include <string.h>

static Sample find_sample(const char *name) {
    Sample sample;
    for (size_t i = 0; make_sample(i, &sample); i++)
        if (strcmp(sample.name, name) == 0) return sample;
    abort();
}

static void each_sample_gives_its_pixels(void **) {
    Sample sample;
    for (size_t i = 0; make_sample(i, &sample); i++) {
        Error error;
        Image image, values;
        assert_ok(image_decode(sample.bytes, sample.size, sample.name, &image, &error), &error);
        assert_ok(image_to_float(&image, false, &values, &error), &error);
        assert_true(image.width == sample.width && image.height == sample.height);
        f32 scale = image.format == PIXEL_RGBA32F ? 4.0f : 255.0f;
        const uint8_t *expected = (const uint8_t *)sample.expected;
        for (size_t k = 0; k < 16 && k < 4 * image_pixel_count(&image); k++)
            check_near(((f32 *)values.pixels)[k] * scale, expected[k], 0.04, sample.name, __FILE__, __LINE__);
        image_free(&image);
        image_free(&values);
    }
}

/* Each copy is of its exact size, so that a read past the end is caught. */
static bool decodes(const Sample *sample, size_t size, Error *error) {
    uint8_t *copy = memory_copy(sample->bytes, size, 1, error);
    Image image;
    bool ok = image_decode(copy, size, sample->name, &image, error);
    assert_true(ok ? image.pixels != NULL : !image.pixels && strstr(error->message, sample->name));
    image_free(&image);
    free(copy);
    return ok;
}

static void files_that_are_cut_short_are_refused(void **) {
    Sample sample;
    Error error;
    for (size_t i = 0; make_sample(i, &sample); i++) {
        size_t trailer = path_has_suffix(sample.name, ".png") ? 16 : path_has_suffix(sample.name, ".webp") ? 2 : 0;
        for (size_t size = 0; size + trailer < sample.size; size++)
            if (decodes(&sample, size, &error)) fail_msg("%s was read from %zu bytes", sample.name, size);
    }
}

static void damaged_files_do_no_harm(void **) {
    Sample sample;
    Error error;
    uint32_t state = 1;
    size_t refused = 0;
    for (size_t i = 0; make_sample(i, &sample); i++) {
        for (size_t place = 0; place < sample.size; place++) {
            Sample damaged = sample;
            damaged.bytes[place] ^= (uint8_t)(next_random(&state) % 15 + 1);
            refused += !decodes(&damaged, damaged.size, &error);
        }
    }
    assert_true(refused > 100);
}

static void limits_and_missing_codecs_are_named(void **) {
    Error error;
    Image image;
    static const char huge[] = "PF\n16385 2\n-1\n";
    assert_false(image_decode(huge, sizeof huge, "huge.pfm", &image, &error));
    assert_error(&error, ERROR_LIMIT, "huge.pfm: The image is 16385x2");
    Sample basis = find_sample("bc5.ktx2");
    basis.bytes[12] = 0;
    assert_false(decodes(&basis, basis.size, &error));
    assert_error(&error, ERROR_UNSUPPORTED, "Basis");
    assert_false(image_write(scratch_path("a.tiff"), &image, &error));
    assert_error(&error, ERROR_ARGUMENT, "a.tiff");
}

static Image gradient(uint32_t width, uint32_t height, PixelFormat format) {
    Error error;
    Image image;
    assert_ok(image_create(&image, width, height, format, &error), &error);
    for (u32 y = 0; y < height; y++) {
        for (u32 x = 0; x < width; x++) {
            vec4 color = vec4(f32(x) / f32(width), f32(y) / f32(height), 0.5f, 1.0f - f32(x) / f32(width));
            if (format == PIXEL_RGBA8)
                ((u32 *)image.pixels)[y * width + x] = packUnorm4x8(color);
            else
                ((vec4 *)image.pixels)[y * width + x] = color * 100.0f;
        }
    }
    return image;
}

static void written_files_read_back(void **) {
    static const struct {
        const char *name;
        double tolerance;
        int channels;
    } cases[] = {{"a.png", 0, 4}, {"a.JPG", 0.03, 3}, {"a.exr", 0, 4}, {"a.pfm", 0, 3}, {"a.hdr", 0.25, 3}};
    static const uint32_t sizes[][2] = {{1, 1}, {131, 37}};
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(sizes); i++) {
        Error error;
        PixelFormat format;
        const char *path = scratch_path(cases[i / 2].name);
        assert_ok(image_format_for(path, &format, &error), &error);
        Image written = gradient(sizes[i % 2][0], sizes[i % 2][1], format), read, a, b;
        assert_ok(image_write(path, &written, &error) && image_read(path, NULL, &read, &error) &&
                      image_to_float(&written, false, &a, &error) && image_to_float(&read, false, &b, &error),
                  &error);
        assert_true(a.width == b.width && a.height == b.height);
        for (size_t k = 0; k < image_pixel_count(&a); k++)
            for (int c = 0; c < cases[i / 2].channels; c++)
                assert_near(((vec4 *)b.pixels)[k][c], ((vec4 *)a.pixels)[k][c], cases[i / 2].tolerance);
        Image *all[] = {&written, &read, &a, &b};
        for (size_t k = 0; k < COUNT_OF(all); k++) image_free(all[k]);
    }
}

static void layers_and_attributes_read_back(void **) {
    Error error;
    Image image = gradient(20, 40, PIXEL_RGBA32F), picture;
    const char *path = scratch_path("layers.exr");
    ExrLayer written[] = {
        {"normal", "XYZ", .image = image}, {"View.Combined", "RGBA", .image = image}, {"depth", "Z", .image = image}};
    ExrLayer read[] = {{"depth", "Z", .image = {}}, {"absent", "RGB", .image = {}}, {"normal", "XYZ", .image = {}}};
    Bytes file;
    char *text, *absent;
    assert_ok(exr_write_layers(path, written, 3, &(ExrAttribute){"note", .text = "é \"x\""}, 1, &error) &&
                  file_read(path, NULL, 1 << 20, &file, &error) && exr_decode_layers(file, path, read, 3, &error) &&
                  exr_decode_attribute(file, path, "note", &text, &error) &&
                  exr_decode_attribute(file, path, "other", &absent, &error) &&
                  image_read(path, NULL, &picture, &error),
              &error);
    assert_string_equal(text, "é \"x\"");
    assert_true(!absent && !read[1].image.pixels);
    assert_memory_equal(picture.pixels, image.pixels, image_level_offset(&image, 1));
    vec4 truth = ((vec4 *)image.pixels)[799], depth = ((vec4 *)read[0].image.pixels)[799],
         normal = ((vec4 *)read[2].image.pixels)[799];
    assert_true(depth.x == truth.x && depth.y == 0 && depth.w == 1 && normal.y == truth.y && normal.z == truth.z);
    for (size_t i = 0; i < COUNT_OF(read); i++) image_free(&read[i].image);
    image_free(&image);
    image_free(&picture);
    free(file.at);
    free(text);
}

static void each_failed_allocation_is_reported(void **) {
    Image image = gradient(9, 20, PIXEL_RGBA32F);
    for (long countdown = 0;; countdown++) {
        Error error;
        Bytes bytes;
        Image read = {}, texture = {};
        memory_inject_failure(countdown);
        bool ok = image_encode(".exr", &image, &bytes, &error) &&
                  image_decode(bytes.at, bytes.size, "x", &read, &error) &&
                  image_make_texture(&read, (TextureOptions){.size_limit = 4}, &texture, &error);
        bool fired = memory_inject_failure(-1) < 0;
        free(bytes.at);
        image_free(&read);
        image_free(&texture);
        assert_int_equal(ok, !fired);
        if (ok) break;
        assert_error(&error, ERROR_OUT_OF_MEMORY, "memory");
    }
    image_free(&image);
}

/* The means are those that OpenEXR's C++ library reads. */
static void a_real_dwab_file_is_read(void **) {
    Error error;
    Image image;
    assert_ok(image_read(corpus_path("hdri/blender/city.exr"), NULL, &image, &error), &error);
    double red = 0;
    for (size_t i = 0; i < image_pixel_count(&image); i++) red += ((vec4 *)image.pixels)[i].x;
    assert_near(red / (1024 * 512), 1.05035, 1e-4);
    image_free(&image);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_sample_gives_its_pixels),
        cmocka_unit_test(files_that_are_cut_short_are_refused),
        cmocka_unit_test(damaged_files_do_no_harm),
        cmocka_unit_test(limits_and_missing_codecs_are_named),
        cmocka_unit_test(written_files_read_back),
        cmocka_unit_test(layers_and_attributes_read_back),
        cmocka_unit_test(each_failed_allocation_is_reported),
        cmocka_unit_test(a_real_dwab_file_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
