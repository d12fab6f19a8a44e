#include "scenes.h"

#include "base/parallel.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define GLTF(members) "{'asset':{'version':'2.0'}," members "}"
#define ONE_MESH(primitive, accessors)                                                                                 \
    GLTF("'buffers':[{'uri':'data.bin'}],'bufferViews':[{'buffer':0,'byteLength':264}],'nodes':[{'mesh':0}],"          \
         "'meshes':[{'primitives':[{'attributes':{'POSITION':0}" primitive "}]}],'accessors':[" accessors "]")
#define VECTORS(count) "{'componentType':5126,'type':'VEC3','count':" #count
#define PLY(vertices)                                                                                                  \
    "ply\nformat ascii 1.0\nelement vertex " #vertices "\nproperty float x\nproperty float y\nproperty float z\n"      \
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"

static const struct {
    const char *name, *text;
    ErrorId id;
    const char *words;
} faults[] = {
    {"a.abc", "", ERROR_UNSUPPORTED, ".gltf, .glb, .usd"},
    {"a.gltf", "{\n'asset' 1", ERROR_FORMAT, "a.gltf:2:9"},
    {"a.glb", "glTF", ERROR_FORMAT, "cut short"},
    {"a.gltf", "{'asset':{'version':'1.0'}}", ERROR_UNSUPPORTED, "glTF 1.0"},
    {"a.gltf", GLTF("'extensionsRequired':['EXT_future']"), ERROR_UNSUPPORTED, "EXT_future"},
    {"a.gltf", GLTF("'nodes':[{'children':[1]},{'children':[0]}]"), ERROR_FORMAT, "cycle"},
    {"a.gltf", GLTF("'nodes':[{'children':[1,1]},{}]"), ERROR_FORMAT, "already has a parent"},
    {"a.gltf", GLTF("'nodes':[{'mesh':3}]"), ERROR_FORMAT, "nodes[0]: \"mesh\" has the index 3"},
    {"a.gltf", GLTF("'nodes':[{'scale':[1,'2',3]}]"), ERROR_FORMAT, "\"scale\" must be"},
    {"a.gltf", GLTF("'buffers':[{'uri':'gone.bin'}]"), ERROR_FILE, "gone.bin"},
    {"a.gltf", GLTF("'buffers':[{'uri':'pipe'}]"), ERROR_FILE, "not a regular file"},
    {"a.gltf", GLTF("'buffers':[{'uri':'scheme://a.bin'}]"), ERROR_FORBIDDEN, "network"},
    {"a.gltf", GLTF("'buffers':[{'uri':'data.bin','byteLength':999}]"), ERROR_FORMAT, "data.bin is cut short"},
    {"a.gltf", GLTF("'bufferViews':[{'extensions':{'EXT_meshopt_compression':{'count':1e9,'byteStride':8}}}]"),
     ERROR_LIMIT, "expand"},
    {"a.gltf", ONE_MESH("", VECTORS(23) ",'bufferView':0}"), ERROR_FORMAT, "accessors[0]: It ends at byte 276"},
    {"a.gltf", ONE_MESH("", VECTORS(2e9) "}"), ERROR_LIMIT, "triangles"},
    {"a.gltf",
     ONE_MESH(",'indices':1",
              VECTORS(3) "},{'bufferView':0,'byteOffset':112,'componentType':5121,'type':'SCALAR','count':6}"),
     ERROR_FORMAT, "primitives[0]: The index 3 is out of range"},
    {"a.gltf", ONE_MESH(",'extensions':{'KHR_draco_mesh_compression':{'bufferView':0}}", VECTORS(3) "}"), ERROR_FORMAT,
     "Draco"},
    {"a.gltf",
     GLTF("'meshes':[{}],'accessors':[" VECTORS(
         1e8) "}],'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'SCALE':0}}}}]"),
     ERROR_LIMIT, "instances"},
    {"a.pbrt", "", ERROR_FORMAT, "no WorldBegin"},
    {"a.pbrt", "WorldBegin\n  Shap 'disk'", ERROR_FORMAT, "a.pbrt:2:3: \"Shap\" is not a directive"},
    {"a.pbrt", "Translate 1 2,5 3", ERROR_FORMAT, "a.pbrt:1:13: \"2,5\" is not a finite number"},
    {"a.pbrt", "WorldBegin Shape 'disk'\n 'rgb radius' [1 1 1]", ERROR_FORMAT,
     "a.pbrt:2:2: \"radius\" must have the type float"},
    {"a.pbrt", "WorldBegin Shape 'disk' 'float radius' [1", ERROR_FORMAT, "ends within"},
    {"a.pbrt", "WorldBegin AttributeBegin", ERROR_FORMAT, "cut short"},
    {"a.pbrt", "WorldBegin AttributeEnd", ERROR_FORMAT, "no open attribute block"},
    {"a.pbrt", "WorldBegin\nNamedMaterial 'x'", ERROR_FORMAT, "a.pbrt:2:1: The material \"x\" is not defined"},
    {"a.pbrt", "WorldBegin Material 'matte'", ERROR_UNSUPPORTED, "--upgrade"},
    {"a.pbrt", "WorldBegin MakeNamedMaterial 'm' 'string type' 'mix' 'string materials' ['m' 'm']", ERROR_FORMAT,
     "not defined"},
    {"a.pbrt", "WorldBegin Shape 'trianglemesh' 'point3 P' [0 0 0] 'integer indices' [0 0 -1]", ERROR_FORMAT,
     "out of range"},
    {"a.pbrt", "WorldBegin Shape 'plymesh' 'string filename' 'bomb.ply.gz'", ERROR_FORMAT,
     "bomb.ply.gz: The gzip data"},
    {"a.pbrt", "Include 'a.pbrt'", ERROR_FORMAT, "cycle"},
    {"a.pbrt", "Include 'level0.pbrt'", ERROR_LIMIT, "already read"},
    {"a.pbrt", "Film 'rgb' 'integer xresolution' 99999", ERROR_LIMIT, "16384"},
    {"a.ply", PLY(2000000000), ERROR_FORMAT, "too short"},
    {"a.ply", PLY(3) "0 0 0\n1 0 0\n", ERROR_FORMAT, "at vertex 2"},
    {"a.ply", PLY(3) "0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n", ERROR_FORMAT, "index 7"},
    {"a.obj", "", ERROR_FORMAT, "empty"},
    {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", ERROR_FORMAT, "out of range"},
    {"a.fbx", "Kaydara FBX Binary  ", ERROR_FORMAT, "cannot be parsed"},
    {"a.fbx", "Objects: { Model: 1, '{' Model: 2, 'b' } Connections: { C: 'OO',1,0 C: 'OO',2,1 C: 'OO',1,2 }",
     ERROR_LIMIT, "models"},
};

static void each_fault_is_named_with_its_file_and_place(void **) {
    assert_int_equal(mkfifo(sample_path("pipe"), 0600), 0);
    sample_file("bomb.ply.gz", "\x1f\x8b\x08 claims to hold \xff\xff\xff\xff");
    for (int level = 0; level <= 30; level++) {
        char name[40], text[100] = "";
        snprintf(name, sizeof name, "level%d.pbrt", level);
        if (level < 30)
            snprintf(text, sizeof text, "Include 'level%d.pbrt' Include 'level%d.pbrt'", level + 1, level + 1);
        sample_file(name, text);
    }
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_refused(sample_file(faults[i].name, faults[i].text), faults[i].id, faults[i].words);
}

static void files_outside_the_roots_are_not_read(void **) {
    Error error;
    const char *buffer = sample_file("root/a.gltf", GLTF("'buffers':[{'uri':'../data.bin'}]"));
    const char *include = sample_file("root/a.pbrt", "WorldBegin Include '../more.pbrt'");
    const char *library =
        sample_file("root/a.obj", "mtllib ../sample.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Paint\nf 1 2 3\n");
    const char *texture =
        sample_file("root/b.pbrt", "WorldBegin Texture 't' 'float' 'imagemap' 'string filename' '../colour.png'");
    char *root = path_resolve(sample_path("root"), &error);
    ImportOptions options = {.roots = &(Roots){&root, 1}};
    assert_null(import_scene(buffer, options, &error));
    assert_error(&error, ERROR_FORBIDDEN, "data.bin");
    assert_null(import_scene(include, options, &error));
    assert_error(&error, ERROR_FORBIDDEN, "more.pbrt");
    for (int i = 0; i < 2; i++) {
        Scene *scene = import_scene(i ? library : texture, options, &error);
        assert_ok(scene, &error);
        assert_true(has_warning(scene, "outside the allowed folders") &&
                    (!scene->images.count || !scene->images.at[0].image.pixels));
        scene_free(scene);
    }
    free(root);
}

static bool stop_half_way(void *, float fraction) { return fraction < 0.5f; }

static void an_import_can_be_cancelled(void **) {
    Error error;
    assert_null(import_scene(sample_path("sample.glb"), (ImportOptions){.progress = stop_half_way}, &error));
    assert_error(&error, ERROR_CANCELLED, "sample.glb");
}

/* The sanitizers find what a failure leaks or leaves dangling. */
static void each_failed_allocation_is_an_error_or_changes_nothing(void **) {
    const char *paths[] = {sample_path("sample.gltf"),    sample_path("sample.obj"),  sample_path("sample.pbrt"),
                           TEST_DATA "/fbx/features.fbx", TEST_DATA "/ply/wedge.ply", TEST_DATA "/round_trip/text.stl"};
    parallel_set_thread_count(1);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Scene *whole = must_import(paths[i]);
        bool fired = true;
        for (long countdown = 0; fired; countdown++) {
            Error error;
            memory_inject_failure(countdown);
            Scene *scene = import_scene(paths[i], (ImportOptions){}, &error);
            fired = memory_inject_failure(-1) < 0;
            if (scene)
                assert_true(count_triangles(scene) == count_triangles(whole) &&
                            scene->warnings.count == whole->warnings.count);
            else
                assert_error(&error, ERROR_OUT_OF_MEMORY, "memory");
            scene_free(scene);
        }
        scene_free(whole);
    }
    parallel_set_thread_count(0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_is_named_with_its_file_and_place),
        cmocka_unit_test(files_outside_the_roots_are_not_read),
        cmocka_unit_test(an_import_can_be_cancelled),
        cmocka_unit_test(each_failed_allocation_is_an_error_or_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
