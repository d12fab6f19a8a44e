/* What is delivered: studios, alpha, variants, spins, animated WebP, and layers for compositing. */
#include "cli/program.h"

#include "base/memory.h"
#include "image/exr.h"

#include <webp/demux.h>

#define STUDIO "lookdev render two.gltf --device cpu --size 24x16 "

/* Two tetrahedra, "Left" of "Red" and "Right" of "Green", and a variant "Sea/blue" that swaps the first's material. */
static int write_model(void **) {
    scratch_file(
        "two.gltf",
        "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0,1]}],\"nodes\":[{\"name\":\"Left\",\"mesh\":0,"
        "\"translation\":[-1.2,0,0]},{\"name\":\"Right\",\"mesh\":1}],\"meshes\":[{\"primitives\":[{\"attributes\":{"
        "\"POSITION\":0},\"indices\":1,\"material\":0,\"extensions\":{\"KHR_materials_variants\":{\"mappings\":[{"
        "\"material\":1,\"variants\":[1]}]}}}]},{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"indices\":1,"
        "\"material\":1}]}],\"materials\":[{\"name\":\"Red\",\"pbrMetallicRoughness\":{\"baseColorFactor\":[1,0,0,1],"
        "\"metallicFactor\":0}},{\"name\":\"Green\",\"pbrMetallicRoughness\":{\"baseColorFactor\":[0,1,0,1],"
        "\"metallicFactor\":0}}],\"extensions\":{\"KHR_materials_variants\":{\"variants\":[{\"name\":\"Plain\"},{"
        "\"name\":\"Sea/"
        "blue\"}]}},\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":4,\"type\":\"VEC3\"},"
        "{\"bufferView\":0,\"byteOffset\":48,\"componentType\":5121,\"count\":12,\"type\":\"SCALAR\"}],\"bufferViews\":"
        "[{"
        "\"buffer\":0,\"byteLength\":60}],\"buffers\":[{\"byteLength\":60,\"uri\":\"data:application/"
        "octet-stream;base64,"
        "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/AAIBAAEDAAMCAQID\"}]}");
    return 0;
}

static Bytes read_bytes(const char *name) {
    Error error;
    Bytes file;
    assert_ok(file_read_output(scratch_path(name), IMAGE_FILE_LIMIT, &file, &error), &error);
    return file;
}

static Image read_layer(const char *name, const char *layer, const char *channels) {
    Error error;
    Bytes file = read_bytes(name);
    ExrLayer wanted = {layer, channels, .image = {}};
    assert_ok(exr_decode_layers(file, name, &wanted, 1, &error), &error);
    assert_non_null(wanted.image.pixels);
    free(file.at);
    return wanted.image;
}

static void a_bare_model_is_staged_and_denoised(void **) {
    expect(0, STUDIO "--spp 4 --json -o shot.png");
    assert_string_equal(json_string_value(printed("denoiser")), "oidn");
    expect(0, STUDIO "--spp 4 --json --studio none -o plain.png");
    assert_string_equal(json_string_value(printed("denoiser")), "off");
    expect(0,
           STUDIO "--spp 4 --environment 1,1,1 -o a.pfm; " STUDIO "--spp 4 --environment 1,1,1 --studio none -o b.pfm");
    assert_near(compare_files("a.pfm", "b.pfm").rmse, 0, 0);
    expect(0, STUDIO "--spp 4 --studio white -o white.png; " STUDIO "--spp 4 --studio white --transparent -o cut.png");
    Image white = read_picture("white.png"), cut = read_picture("cut.png");
    for (size_t x = 0; x < white.width; x++) {
        assert_near(length(image_pixel(&white, x) - 1), 0, 0);
        assert_near(image_pixel(&cut, x).w, 0, 0);
    }
    image_free(&white);
    image_free(&cut);
    expect(0,
           STUDIO "--spp 1 --transparent -o cut.png -o cut.jpg >said 2>&1 && grep -q 'cut.jpg holds no alpha' said && "
                  "grep -q 'Wrote cut.png, cut.jpg:' said && ! grep -q 'cut.png holds' said");
}

static void every_variant_gets_a_file(void **) {
    expect(0, STUDIO "--spp 2 --variant all -o v.pfm -o 'shots/{variant}.png' && test -s shots/Plain.png");
    expect(0, STUDIO "--spp 2 --variant Sea/blue -o one.pfm");
    assert_near(compare_files("v_Sea_blue.pfm", "one.pfm").rmse, 0, 1e-6);
    assert_true(compare_files("v_Plain.pfm", "one.pfm").rmse > 0.05);
    expect_message(2, "no variants", RENDER "--variant all -o none.png");
}

/* Under light that is the same from all sides, turning the model one way is turning the camera the other. */
static void a_spin_turns_the_model(void **) {
#define VIEW STUDIO "--spp 16 --environment 1,1,1 --eye -0.1,1.5,-4 --target -0.1,0.5,-0.5 "
    expect(0, VIEW "--spin 4 -o s#.pfm -o s.webp --fps 10; " VIEW "--turntable 4 -o t#.pfm");
    assert_true(compare_files("s1.pfm", "t3.pfm").rmse < 0.2 * compare_files("s1.pfm", "t1.pfm").rmse);
    Bytes file = read_bytes("s.webp");
    WebPDemuxer *animation = WebPDemux(&(WebPData){file.at, file.size});
    WebPIterator frame;
    assert_int_equal(WebPDemuxGetI(animation, WEBP_FF_FRAME_COUNT), 4);
    assert_true(WebPDemuxGetFrame(animation, 4, &frame) && frame.duration == 100);
    WebPDemuxDelete(animation);
    free(file.at);
    expect(0, STUDIO "--spp 2 --environment t0.pfm --spin-environment 2 -o e#.pfm; " STUDIO
                     "--spp 2 --environment t0.pfm --set lighting.environmentRotation=3.14159 -o half.pfm");
    assert_near(compare_files("e1.pfm", "half.pfm").rmse, 0, 1e-3);
}

static void assert_groups_sum_to_picture(const char *name) {
    static const char *const groups[] = {"other_light", "environment_light", "light_Key",
                                         "light_Fill",  "light_Rim",         "backdrop"};
    Image rest = read_layer(name, "", "RGB");
    for (size_t g = 0; g < COUNT_OF(groups); g++) {
        Image group = read_layer(name, groups[g], "RGB");
        for (size_t i = 0; i < image_pixel_count(&rest); i++) ((vec4 *)rest.pixels)[i] -= image_pixel(&group, i);
        image_free(&group);
    }
    for (size_t i = 0; i < image_pixel_count(&rest); i++) assert_near(length(image_pixel(&rest, i).xyz), 0, 1e-4);
    image_free(&rest);
}

static void light_groups_sum_to_the_picture(void **) {
    expect(0, STUDIO "--spp 8 --light-groups -o g.exr; " STUDIO "--spp 8 --light-groups --denoiser oidn -o d.exr");
    assert_groups_sum_to_picture("g.exr");
    assert_groups_sum_to_picture("d.exr");
    expect(0, STUDIO "--spp 64 --light-groups --set pathTracing.scheduler=queues --ground off -o all.exr; " STUDIO
                     "--spp 64 --light-groups --set lighting.skyEnabled=false --ground off -o lamps.exr");
    Image with_sky = read_layer("all.exr", "light_Key", "RGB"), without = read_layer("lamps.exr", "light_Key", "RGB");
    Comparison comparison;
    assert_true(image_compare(&with_sky, &without, &comparison, NULL, &(Error){}));
    assert_near(comparison.mean_ratio, 1, 0.05);
    image_free(&with_sky);
    image_free(&without);
}

static f32 coverage_of(const Image *ranks, size_t pixel, u32 id) {
    vec4 pair = image_pixel(ranks, pixel);
    return (floatBitsToUint(pair.x) == id ? pair.y : 0) + (floatBitsToUint(pair.z) == id ? pair.w : 0);
}

/* The ids are those of the mmh3 package. */
static void cryptomatte_holds_each_objects_coverage(void **) {
    constexpr u32 LEFT = 0xa161cc11u, RIGHT = 0x3ac312aau, RED = 0x6e1a9181u;
    expect(0, STUDIO "--spp 8 --cryptomatte --transparent --ground off --half --compression piz -o c.exr");
    Image objects = read_layer("c.exr", "CryptoObject00", "RGBA"),
          materials = read_layer("c.exr", "CryptoMaterial00", "RGBA"), picture = read_layer("c.exr", "", "RGBA");
    f32 left = 0;
    for (size_t i = 0; i < image_pixel_count(&picture); i++) {
        assert_near(coverage_of(&objects, i, LEFT) + coverage_of(&objects, i, RIGHT), image_pixel(&picture, i).w, 0);
        assert_near(coverage_of(&materials, i, RED), coverage_of(&objects, i, LEFT), 0);
        left += coverage_of(&objects, i, LEFT);
    }
    assert_true(left > 10);
    image_free(&objects);
    image_free(&materials);
    image_free(&picture);
    expect(0, "grep -qa cryptomatte/3ae39a5/manifest c.exr && grep -qa worldToNDC c.exr");
    expect_message(2, "lossy", STUDIO "--cryptomatte --compression dwaa -o no.exr");
}

static void parts_of_a_studio_merge_exactly(void **) {
#define LAYERED STUDIO "--spp 8 --light-groups --cryptomatte "
    expect(0, LAYERED "-o whole.exr; " LAYERED "--part 0/2 -o p0.exr; " LAYERED "--part 1/2 -o p1.exr; "
                      "lookdev merge p0.exr p1.exr -o merged.exr && grep -qa two/Left merged.exr");
    assert_near(compare_files("merged.exr", "whole.exr").rmse, 0, 1e-5);
    assert_groups_sum_to_picture("merged.exr");
}

static void every_compression_is_read_again(void **) {
    expect(0, "for c in none zip zips piz dwaa dwab; do " STUDIO
              "--spp 1 --half --compression $c -o $c.exr || exit 1; done; " STUDIO "--spp 1 -o float.exr");
    static const char *const files[] = {"none.exr", "zip.exr", "zips.exr", "piz.exr", "dwaa.exr", "dwab.exr"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_near(compare_files(files[i], "float.exr").rmse, 0, i < 4 ? 1e-3 : 0.03);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_model_is_staged_and_denoised),
        cmocka_unit_test(every_variant_gets_a_file),
        cmocka_unit_test(a_spin_turns_the_model),
        cmocka_unit_test(light_groups_sum_to_the_picture),
        cmocka_unit_test(cryptomatte_holds_each_objects_coverage),
        cmocka_unit_test(parts_of_a_studio_merge_exactly),
        cmocka_unit_test(every_compression_is_read_again),
    };
    return cmocka_run_group_tests(tests, write_model, NULL);
}
