#include "rendering.h"

#include "base/folders.h"
#include "base/parallel.h"
#include "scene/animation.h"

#define STAGE(metadata, body) "#usda 1.0\n(\nmetersPerUnit = 1\n" metadata "\n)\n" body
#define SQUARE                                                                                                         \
    "int[] faceVertexCounts = [4]\nint[] faceVertexIndices = [0, 1, 2, 3]\nuniform token subdivisionScheme = 'none'\n" \
    "point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]\n"
#define CUBE                                                                                                           \
    "int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]\n"                                                                    \
    "int[] faceVertexIndices = [0,4,6,2, 0,1,5,4, 4,5,7,6, 3,7,5,1, 6,7,3,2, 2,3,1,0]\n"                               \
    "point3f[] points = [(-1,-1,-1), (1,-1,-1), (-1,1,-1), (1,1,-1), (-1,-1,1), (1,-1,1), (-1,1,1), (1,1,1)]\n"
#define MOVED(x, y, z)                                                                                                 \
    "double3 xformOp:translate = (" #x "," #y "," #z ")\nuniform token[] xformOpOrder = ['xformOp:translate']\n"
#define PREVIEW(name, inputs)                                                                                          \
    "def Material '" name "' {\ntoken outputs:surface.connect = </" name "/s.outputs:surface>\ndef Shader 's' {\n"     \
    "uniform token info:id = 'UsdPreviewSurface'\ntoken outputs:surface\n" inputs "\n}\n}\n"

static Scene *import_stage(const char *text) { return must_import(sample_file("case.usda", text)); }

static Bounds bounds_at(Scene *scene, f32 seconds) {
    Error error;
    assert_ok(scene_pose(scene, 0, seconds, NULL, &error), &error);
    return scene_bounds(scene);
}

static void the_scene_is_in_metres_with_y_up(void **) {
    Scene *scene = import_stage("\xef\xbb\xbf#usda 1.0\r\n(upAxis = 'Z')\r\ndef Cone 'a' {\ndouble height = 4\n" MOVED(
        10, 20,
        30) "}\n"
            "def Cube 'b' {\nuniform token purpose = 'proxy'\n}\ndef Cube 'c' {\ntoken visibility = 'invisible'\n}\n"
            "def BasisCurves 'hair' {}\n");
    assert_vector(scene_bounds(scene).low, 0.09f, 0.28f, 0.19f, 1e-6);
    assert_vector(scene_bounds(scene).high, 0.11f, 0.32f, 0.21f, 1e-6);
    assert_warnings(scene, (const char *[]){"/hair: This BasisCurves"}, 1);
    scene_free(scene);
    scene = import_stage(STAGE("", "def Cube 'a' {}\n")); /* the same file, which OpenUSD must not have kept */
    assert_vector(scene_bounds(scene).high, 1, 1, 1, 0);
    scene_free(scene);
}

static void instances_share_a_mesh(void **) {
    Scene *scene = import_stage(STAGE("", "class 'p' {\ndef Mesh 'm' {\n" SQUARE "}\n}\n"
                                          "def Xform 'a' (\ninstanceable = true\nreferences = </p>\n) {}\n"
                                          "def PointInstancer 'b' {\nrel prototypes = </b/p>\nint[] protoIndices = [0, "
                                          "0, 0]\nint64[] invisibleIds = [2]\n"
                                          "point3f[] positions.timeSamples = {0: [(5, 0, 0), (0, 7, 0), (99, 0, 0)], "
                                          "24: [(9, 0, 0), (0, 7, 0), (99, 0, 0)]}\n"
                                          "def Xform 'p' (references = </p>) {}\n}\n"));
    assert_true(scene->meshes.count == 1 && scene->instances.count == 3);
    assert_vector(scene_bounds(scene).high, 6, 8, 0, 1e-6);
    assert_vector(bounds_at(scene, 0.5f).high, 8, 8, 0, 1e-5);
    scene_free(scene);
}

/* A cube's corner has its limit at 1/2 (Halstead, Kass and DeRose 1993); a regular tetrahedron's, in Loop's scheme, at
 * 1/5. */
static void subdivision_ends_on_the_limit_surface(void **) {
    Scene *scene = import_stage(STAGE("", "def Mesh 'a' {\n" CUBE "}\n"));
    assert_near(distance_to_a_vertex(scene, vec3(0.5f)), 0, 1e-6);
    scene_free(scene);
    scene = import_stage(STAGE(
        "", "def Mesh 'a' {\n" CUBE
            "int[] creaseIndices = [4, 5, 7, 6, 4]\nint[] creaseLengths = [5]\nfloat[] creaseSharpnesses = [10]\n}\n"));
    assert_near(distance_to_a_vertex(scene, vec3(2.0f / 3, 2.0f / 3, -1)), 0, 1e-6);
    scene_free(scene);
#define TETRAHEDRON(levels)                                                                                            \
    "WorldBegin Shape 'loopsubdiv' 'integer levels' " #levels " 'point3 P' [1 1 1  1 -1 -1  -1 1 -1  -1 -1 1] "        \
    "'integer indices' [0 1 2  0 3 1  0 2 3  1 3 2]"
    scene = must_import(sample_file("loop.pbrt", TETRAHEDRON(2)));
    assert_int_equal(count_triangles(scene), 64);
    assert_near(distance_to_a_vertex(scene, vec3(0.2f)), 0, 1e-6);
    scene_free(scene);
    assert_refused(sample_file("loop.pbrt", TETRAHEDRON(30)), ERROR_LIMIT, "levels");
}

static void displacement_moves_points_along_their_normals(void **) {
    sample_file("ramp.mtlx",
                "<materialx version='1.39'><ramplr name='r' type='float'><input name='valuer' type='float' "
                "value='0.5'/></ramplr>"
                "<displacement name='d' type='displacementshader'><input name='displacement' type='float' "
                "nodename='r'/></displacement>"
                "<open_pbr_surface name='s' type='surfaceshader'/><surfacematerial name='M' type='material'>"
                "<input name='surfaceshader' nodename='s'/><input name='displacementshader' "
                "nodename='d'/></surfacematerial></materialx>");
    Scene *scene = import_stage(STAGE("", "def 'looks' (references = @RAMP.mtlx@</MaterialX/Materials>) {\nover 'M' "
                                          "{\nfloat inputs:base_metalness = 0.75\n}\n}\n"
                                          "def Mesh 'a' {\n" SQUARE
                                          "rel material:binding = </looks/M>\ntexCoord2f[] primvars:st = [(0, 0), (1, "
                                          "0), (1, 1), (0, 1)] (interpolation = 'vertex')\n}\n"));
    assert_near(distance_to_a_vertex(scene, vec3(0.5f, 0.25f, -0.375f)), 0, 1e-6);
    assert_true(material_named(scene, "M")->metallic == 0.75f);
    scene_free(scene);
    sample_file("flat.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty "
                            "float z\nproperty float u\nproperty float v\n"
                            "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0 0 0\n1 0 0 1 "
                            "0\n0 1 0 0 1\n3 0 1 2\n");
    scene = must_import(
        sample_file("raised.pbrt",
                    "WorldBegin Texture 'h' 'float' 'constant' 'float value' 0.25 "
                    "Shape 'plymesh' 'string filename' 'flat.ply' 'texture displacement' 'h' 'float edgelength' 0.5"));
    assert_near(distance_to_a_vertex(scene, vec3(0.25f, 0, 0.25f)), 0, 1e-6);
    scene_free(scene);
}

static void variants_switch_materials_geometry_and_lights(void **) {
    Scene *scene = import_stage(
        STAGE("", PREVIEW("red", "color3f inputs:diffuseColor = (1, 0, 0)")
                      PREVIEW("blue", "") "def Xform 'a' (\nvariants = {\nstring look = 'red'\n}\nvariantSets = "
                                          "'look'\n) {\ndef Mesh 'm' {\n" SQUARE "}\nvariantSet 'look' = {\n"
                                          "'red' {\nrel material:binding = </red>\ndef SphereLight 'lamp' "
                                          "{}\n}\n'lost' (references = @gone.usda@) {}\n"
                                          "'blue' {\nrel material:binding = </blue>\ndef Cube 'hat' {\n" MOVED(
                                              0, 5, 0) "}\n}\n}\n}\n"));
    assert_warning(scene, "look=lost is left out");
    assert_string_equal(scene->variants.at[0].name, "look=blue");
    assert_true(scene->meshes.count == 2 && scene_bounds(scene).high.y == 1 && !scene->lights.at[0].hidden);
    scene_apply_variant(scene, 0);
    assert_string_equal(scene->materials.at[scene->meshes.at[0].parts.at[0].material].name, "blue");
    assert_true(scene_bounds(scene).high.y == 6 && scene->lights.at[0].hidden);
    scene_free(scene);
}

static void keys_hold_whole_turns_and_skins_follow_their_joints(void **) {
    Scene *scene = import_stage(
        STAGE("startTimeCode = 10\nendTimeCode = 58",
              "def Xform 'a' {\nfloat xformOp:rotateZ.timeSamples = {10: 0, 58: 360}\n"
              "uniform token[] xformOpOrder = ['xformOp:rotateZ']\ndef Cube 'b' {\n" MOVED(5, 0, 0) "}\n}\n"));
    assert_vector(bounds_at(scene, 0.5f).high, 1, 6, 1, 1e-5);
    scene_free(scene);
    scene = import_stage(STAGE(
        "",
        "def SkelRoot 'r' {\nrel skel:skeleton = </r/s>\n" MOVED(
            0, 0,
            1) "def Mesh 'm' {\n" SQUARE "int[] primvars:skel:jointIndices = [0, 1, 1, 0] (interpolation = 'vertex')\n"
               "float[] primvars:skel:jointWeights = [1, 1, 1, 1] (interpolation = 'vertex')\n"
               "uniform token[] skel:blendShapes = ['up']\nrel skel:blendShapeTargets = </r/up>\n}\n"
               "def BlendShape 'up' {\nuniform vector3f[] offsets = [(0, 2, 0)]\nuniform int[] pointIndices = [3]\n}\n"
               "def Skeleton 's' {\nuniform token[] joints = ['a', 'a/b']\nrel skel:animationSource = </r/n>\n"
               "uniform matrix4d[] bindTransforms = [((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,0,0,1)), "
               "((1,0,0,0),(0,1,0,0),(0,0,1,0),(1,0,0,1))]\n}\n"
               "def SkelAnimation 'n' {\nuniform token[] joints = ['a/b']\nfloat3[] translations.timeSamples = {0: "
               "[(1, 0, 0)], 24: [(4, 0, 0)]}\n"
               "uniform token[] blendShapes = ['up']\nfloat[] blendShapeWeights.timeSamples = {0: [0], 24: "
               "[0.5]}\n}\n}\n"));
    assert_vector(bounds_at(scene, 1).high, 4, 2, -1, 1e-5);
    scene_free(scene);
}

/* A matte surface of albedo 0.5 has a radiance of 0.5 under a dome of 1, and 0.5 r^2 / (r^2 + d^2) under a disk. */
static void lights_have_their_stated_radiance(void **) {
#define LIT(light)                                                                                                     \
    STAGE("", PREVIEW("matte",                                                                                         \
                      "color3f inputs:diffuseColor = (0.5, 0.5, 0.5)\nfloat inputs:ior = 1") "def Mesh 'm' {\n" SQUARE \
                                                                                             "rel material:binding = " \
                                                                                             "</matte>\n}\n" light)
    const char *stages[] = {
        LIT("def DomeLight 'l' {}\n"),
        LIT("def DistantLight 'l' {\nfloat inputs:intensity = 3.14159\nbool inputs:normalize = 1\n}\n"),
        LIT("def DiskLight 'l' {\nfloat inputs:radius = 50\nfloat inputs:exposure = 1\n" MOVED(0, 0, 50) "}\n"),
        LIT("def SphereLight 'l' {\nfloat inputs:radius = 25\nfloat inputs:intensity = 4\n" MOVED(0, 0, 50) "}\n")};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        assert_near(shot_mean((Shot){sample_file("lit.usda", stages[i]), 8, 64, .distance = 2}).x, 0.5, 0.02);
}

static void broken_stages_are_refused(void **) {
    assert_refused(sample_file("a.usda", STAGE("subLayers = [@gone.usda@]", "")), ERROR_FILE, "gone.usda");
    assert_refused(sample_file("a.usda", STAGE("subLayers = [@a.usda@]", "")), ERROR_FORMAT, "cycle");
    assert_refused(sample_file("a.usda", STAGE("", "def 'a' (references = </b>) {}\ndef 'b' (references = </a>) {}")),
                   ERROR_FORMAT, "Cycle");
    assert_refused(sample_file("a.usda", STAGE("timeCodesPerSecond = 0", "")), ERROR_FORMAT, "timeCodesPerSecond");
    assert_refused(sample_file("a.usda", STAGE("", "def Mesh {")), ERROR_FORMAT, "a.usda");
    assert_refused(sample_file("a.usda", STAGE("", "def PointInstancer 'a' {\nrel prototypes = </a>\n}")), ERROR_LIMIT,
                   "nested");
}

/* Each of 40 levels names the next twice, by each kind of arc in turn. */
static void references_that_multiply_are_refused_before_they_are_composed(void **) {
    static const char *const arcs[] = {
        "references =", "payload =", "inherits =", "specializes =", "instanceable = true\nreferences ="};
    for (size_t kind = 0; kind < COUNT_OF(arcs); kind++) {
        char text[16384] = "#usda 1.0\ndef Cube \"p40\" {}\n";
        for (int i = 0; i < 40; i++)
            snprintf(text + strlen(text), sizeof text - strlen(text),
                     "def \"p%d\" {\ndef \"a\" (\n%s </p%d>\n) {}\ndef \"b\" (\n%s </p%d>\n) {}\n}\n", i, arcs[kind],
                     i + 1, arcs[kind], i + 1);
        assert_refused(scratch_file("bomb.usda", text), ERROR_LIMIT, "multiply");
    }
    const char *path = scratch_file("layer40.usda", "#usda 1.0\ndef Cube \"p\" {}\n");
    for (int i = 39; i >= 0; i--) {
        char name[32], text[200];
        snprintf(name, sizeof name, "layer%d.usda", i);
        snprintf(text, sizeof text, "#usda 1.0\n(\nsubLayers = [@layer%d.usda@, @./layer%d.usda@]\n)\n", i + 1, i + 1);
        path = scratch_file(name, text);
    }
    assert_refused(path, ERROR_LIMIT, "multiply");
}

static void nothing_is_read_outside_the_roots(void **) {
    Error error;
    Roots roots = {};
    scratch_file("outside.usda", "#usda 1.0\ndef Cube \"a\" {}\n");
    const char *path = scratch_file("inside/a.usda", "#usda 1.0\n(subLayers = [@../outside.usda@])\n");
    assert_ok(roots_add(&roots, scratch_path("inside"), &error), &error);
    assert_null(import_scene(path, (ImportOptions){.roots = &roots}, &error));
    assert_error(&error, ERROR_FORBIDDEN, "outside.usda");
    roots_free(&roots);
}

static void a_package_holds_its_textures(void **) {
    Error error;
    Bytes bytes;
    assert_ok(file_read(corpus_path("usd/RoughnessTest/RoughnessTest.usdz"), NULL, 1 << 20, &bytes, &error) &&
                  file_write(sample_path("É x.USDZ"), bytes.at, bytes.size, &error),
              &error);
    free(bytes.at);
    Scene *scene = must_import(sample_path("É x.USDZ"));
    assert_true(scene->images.count && scene->images.at[0].embedded && scene->images.at[0].image.pixels);
    scene_free(scene);
}

/* The variant puts a black cube before a white sky. */
static void a_render_shows_only_what_its_variant_does(void **) {
    sample_file("hat.usda", STAGE("", "def Xform 'a' (variantSets = 'hat') {\nvariantSet 'hat' = {\n'on' {\ndef Cube "
                                      "'c' {\ncolor3f[] primvars:displayColor = [(0, 0, 0)]\n}\n}\n}\n}\n"));
    const char *project = sample_file("hat.lookdevpt.json", "{'scenePath': 'hat.usda', 'sceneVariant': 'hat=on'}");
    assert_near(shot_mean((Shot){sample_path("hat.usda"), 4, 16, .distance = 3, .environment = "1,1,1"}).x, 1, 1e-3);
    assert_true(shot_mean((Shot){project, 4, 16, .distance = 3, .environment = "1,1,1"}).x < 0.1f);
}

static void each_failed_allocation_is_an_error(void **) {
    sample_file(
        "plain.mtlx",
        "<materialx><image name='i' type='float'><input name='file' type='filename' value='colour.png'/></image>"
        "<invert name='j' type='float'><input name='in' nodename='i'/></invert><gltf_pbr name='M' "
        "type='surfaceshader'><input name='alpha' nodename='j'/>"
        "<input name='metallic' nodename='j'/></gltf_pbr></materialx>");
    const char *path =
        sample_file("case.usda",
                    STAGE("", "def 'looks' (references = @plain.mtlx@</MaterialX/Materials>) {}\ndef DomeLight 'l' {}\n"
                              "def Mesh 'a' (variantSets = 'look') {\n" SQUARE
                              "point3f[] points.timeSamples = {0: [(0,0,0), (1,0,0), (1,1,0), (0,1,0)], 1: [(0,0,1), "
                              "(1,0,0), (1,1,0), (0,1,0)]}\n"
                              "variantSet 'look' = {\n'm' {\nrel material:binding = </looks/M>\n}\n}\n}\n"));
    bool fired = true;
    parallel_set_thread_count(1);
    for (long countdown = 0; fired; countdown++) {
        Error error;
        memory_inject_failure(countdown);
        Scene *scene = import_scene(path, (ImportOptions){}, &error);
        fired = memory_inject_failure(-1) < 0;
        if (scene)
            assert_true(count_triangles(scene) == 2 && scene->variants.count == 1 && scene->images.count == 2);
        else
            assert_error(&error, ERROR_OUT_OF_MEMORY, "memory");
        scene_free(scene);
    }
    parallel_set_thread_count(0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scene_is_in_metres_with_y_up),
        cmocka_unit_test(instances_share_a_mesh),
        cmocka_unit_test(subdivision_ends_on_the_limit_surface),
        cmocka_unit_test(displacement_moves_points_along_their_normals),
        cmocka_unit_test(variants_switch_materials_geometry_and_lights),
        cmocka_unit_test(keys_hold_whole_turns_and_skins_follow_their_joints),
        cmocka_unit_test(lights_have_their_stated_radiance),
        cmocka_unit_test(broken_stages_are_refused),
        cmocka_unit_test(references_that_multiply_are_refused_before_they_are_composed),
        cmocka_unit_test(nothing_is_read_outside_the_roots),
        cmocka_unit_test(a_render_shows_only_what_its_variant_does),
        cmocka_unit_test(each_failed_allocation_is_an_error),
        cmocka_unit_test(a_package_holds_its_textures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
