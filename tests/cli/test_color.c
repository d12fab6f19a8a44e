/* Colour management and presets, from the command line. */
#include "program.h"

#include "base/file.h"

#define SKY "lookdev render scene.gltf --size 4x4 --spp 2 --eye 0,50,0 --target 0,60,1 --set view.exposure=0 "
#define QUAD "lookdev render --size 4x4 --spp 1 --eye 0,0,-1 --target 0,0,0 --view base_color "

/* It knows no space that OpenColorIO recognises. Its view halves the light by a table, and a rule reads *_double files.
 */
static const char CONFIG[] =
    "ocio_profile_version: 2\nsearch_path: luts\nroles: {scene_linear: light, default: light}\n"
    "file_rules:\n  - !<Rule> {name: twice, colorspace: double, pattern: '*_double', extension: '*'}\n"
    "  - !<Rule> {name: Default, colorspace: default}\n"
    "displays:\n  screen:\n    - !<View> {name: half, colorspace: half}\n"
    "colorspaces:\n  - !<ColorSpace>\n    name: light\n"
    "  - !<ColorSpace>\n    name: half\n    from_scene_reference: !<FileTransform> {src: half.cube}\n"
    "  - !<ColorSpace>\n    name: double\n"
    "    to_scene_reference: !<MatrixTransform> {matrix: [2,0,0,0, 0,2,0,0, 0,0,2,0, 0,0,0,1]}\n";

static void assert_picture(const char *name, vec3 expected, double tolerance) {
    Image image = read_picture(name);
    for (int i = 0; i < 3; i++) assert_near(image_pixel(&image, 5)[i], expected[i], tolerance);
    image_free(&image);
}

static void write_color(const char *name, vec3 color) {
    Error error;
    vec4 texel = vec4(color, 1);
    assert_ok(image_write(scratch_path(name), &(Image){1, 1, PIXEL_RGBA32F, 1, &texel}, &error), &error);
}

static bool file_holds(const char *name, const char *text) {
    Error error;
    Bytes bytes;
    assert_ok(file_read_output(scratch_path(name), 1 << 20, &bytes, &error), &error);
    bool found = memmem(bytes.at, bytes.size, text, strlen(text));
    free(bytes.at);
    return found;
}

/* ACES 2.0 shows 0.18 at 10 nits of 100, which is 0.349 in sRGB. */
static void aces_2_is_shown_and_files_state_their_space(void **) {
    expect(0, SKY "--environment .18,.18,.18 --ocio ocio://default --png-16 -o a.png -o a.jpg -o a.exr");
    assert_picture("a.png", vec3(0.3492f), 2e-4);
    assert_true(file_holds("a.png", "sRGB") && file_holds("a.jpg", "ICC_PROFILE") &&
                file_holds("a.exr", "lin_rec709_scene"));
    expect(0, SKY "--environment .18,.18,.18 --display 'Rec.2100-PQ - Display' -o pq.png");
    assert_true(file_holds("pq.png", "cICP\x09\x10"));
    for (int part = 0; part < 2; part++)
        expect(0, SKY "--environment .18,.18,.18 --ocio ocio://default --png-16 --part %d/2 -o p%d.exr", part, part);
    expect(0, "lookdev merge p0.exr p1.exr -o merged.png");
    assert_picture("merged.png", vec3(0.3492f), 2e-4);
}

static void the_working_space_changes_no_colour_that_is_seen_directly(void **) {
    expect(0, SKY "--environment .8,.1,.2 -o b.png");
    expect(0, SKY "--environment .8,.1,.2 --working-space acescg -o c.png -o c.exr -o c.pfm -o c.hdr");
    Image plain = read_picture("b.png");
    assert_picture("c.png", image_pixel(&plain, 5).xyz, 1e-6);
    image_free(&plain);
    assert_true(file_holds("c.exr", "lin_ap1_scene"));
    assert_picture("c.exr", vec3(0.8f, 0.1f, 0.2f), 1e-4); /* our reader follows the chromaticities */
    assert_picture("c.pfm", vec3(0.8f, 0.1f, 0.2f), 1e-4);
    assert_picture("c.hdr", vec3(0.8f, 0.1f, 0.2f), 1e-2);
}

/* AP1's green is -0.6218, 1.1408, -0.1290 in Rec. 709. */
static void textures_and_environments_take_their_colour_space(void **) {
    const vec3 green = {-0.6218f, 1.1408f, -0.129f};
    write_color("green.pfm", vec3(0, 0.5f, 0));
    expect(0,
           SKY "--environment green.pfm --working-space acescg --set lighting.environmentColorSpace=ACEScg -o d.pfm");
    assert_picture("d.pfm", green / 2, 1e-3);
    scratch_file("quad.obj", "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    scratch_file("green.lookdevpt.json",
                 "{\"schemaVersion\": 4, \"scenePath\": \"quad.obj\", \"materials\": [{\"index\": 0, \"baseColor\": "
                 "[1, 1, 1, 1], "
                 "\"textures\": {\"baseColor\": \"green.pfm\"}, \"textureBindings\": {\"baseColor\": {\"colorSpace\": "
                 "\"ACEScg\"}}}]}");
    expect(0, QUAD "green.lookdevpt.json --working-space acescg -o e.pfm");
    assert_picture("e.pfm", green / 2, 1e-3);
}

static void a_configuration_brings_its_views_and_rules(void **) {
    scratch_file("studio/config.ocio", CONFIG);
    scratch_file("studio/luts/half.cube", "\xef\xbb\xbfLUT_1D_SIZE 2\r\n0 0 0\r\n.5 .5 .5\r\n");
    write_color("sky_double.pfm", vec3(0.4f));
    expect(0, "OCIO=studio/config.ocio " SKY "--environment sky_double.pfm -o f.png -o f.pfm");
    assert_picture("f.pfm", vec3(0.8f), 1e-5);
    assert_picture("f.png", vec3(0.4f), 0.003);
    expect(0, SKY "--environment 1,1,1 --set view.toneMapper=none --lut studio/luts/half.cube -o g.png");
    assert_picture("g.png", vec3(0.5f), 0.003);
}

static void broken_colour_files_are_refused_with_their_place(void **) {
    scratch_file("bad.ocio", "ocio_profile_version: 2\nroles: {a: b\ncolorspaces: 3\n");
    scratch_file("bad.cube", "LUT_3D_SIZE 2\n0 0 0\n1 zero 0\n");
    scratch_file("lonely/config.ocio", CONFIG);
    expect_message(1, "bad.ocio: Error: Loading the OCIO profile failed. yaml-cpp: error at line 3",
                   SKY "--ocio bad.ocio -o h.png");
    expect_message(1, "line (3)", SKY "--lut bad.cube -o h.png");
    scratch_file("nan.cube", "TITLE \"a nan\"\n# nan\nLUT_1D_SIZE 2\n0 0 0\n1 -NaN 1\n");
    expect_message(1, "nan.cube: line 5: Expected a number", SKY "--lut nan.cube -o h.png");
    expect_message(1, "half.cube", SKY "--ocio lonely/config.ocio -o h.png");
    expect_message(2, "has no display \"CRT\". It has \"sRGB - Display\"", SKY "--display CRT -o h.png");
    expect_message(2, "environmentColorSpace: ocio://default has no colour space \"Mauve\". It has \"sRGB - Display\"",
                   SKY "--set lighting.environmentColorSpace=Mauve -o h.png");
    expect_message(1, "$OCIO: Cannot open", "OCIO=gone.ocio " SKY "-o h.png");
}

static void material_applies_a_preset_or_a_file(void **) {
    scratch_file("quad.obj", "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n");
    expect(0, QUAD "quad.obj --material 0=grey_card -o i.pfm");
    assert_picture("i.pfm", vec3(0.18f), 1e-5);
    scratch_file(
        "look.mtlx",
        "<materialx version='1.39'><open_pbr_surface name='s' type='surfaceshader'>"
        "<input name='base_color' type='color3' value='0.1, 0.2, 0.3'/></open_pbr_surface>"
        "<surfacematerial name='m' type='material'><input name='surfaceshader' type='surfaceshader' nodename='s'/>"
        "</surfacematerial></materialx>");
    expect(0, QUAD "quad.obj --material 0=look.mtlx -o j.pfm");
    assert_picture("j.pfm", vec3(0.1f, 0.2f, 0.3f), 1e-5);
    expect_message(2, "no preset \"Kryptonite\"", QUAD "quad.obj --material 0=Kryptonite -o j.pfm");
    expect_message(2, "such as Candle Wax.", QUAD "quad.obj --material 0=wax -o j.pfm");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aces_2_is_shown_and_files_state_their_space),
        cmocka_unit_test(the_working_space_changes_no_colour_that_is_seen_directly),
        cmocka_unit_test(textures_and_environments_take_their_colour_space),
        cmocka_unit_test(a_configuration_brings_its_views_and_rules),
        cmocka_unit_test(broken_colour_files_are_refused_with_their_place),
        cmocka_unit_test(material_applies_a_preset_or_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
