/* Several models and shapes in one project: where things stand, what they look like, and that a file keeps both. */
#include "session/fixture.h"

#include "base/folders.h"
#include "project/hierarchy.h"
#include "render/state.h"

#include <stdio.h>

/* A cube from (10, 2, -1) to (12, 4, 1), whose material is "Clay". */
static void write_cube(void) {
    scratch_file("studio/cube.mtl", "newmtl Clay\nKd 0.9 0.1 0.1\nmap_Kd green.png\n");
    scratch_file("studio/cube.obj", "mtllib cube.mtl\nusemtl Clay\nvt 0 0\nv 10 2 -1\nv 12 2 -1\nv 12 4 -1\nv 10 4 -1\n"
                                    "v 10 2 1\nv 12 2 1\nv 12 4 1\nv 10 4 1\nf 4/1 3/1 2/1 1/1\nf 5/1 6/1 7/1 8/1\n"
                                    "f 1/1 2/1 6/1 5/1\nf 3/1 4/1 8/1 7/1\nf 2/1 3/1 7/1 6/1\nf 1/1 5/1 8/1 4/1\n");
}

static Bounds bounds_of(u32 object, u32 part) {
    SessionStatus status;
    session_status(session, &status);
    Bounds bounds = document_node_bounds(&status.document, (NodeId){object, part});
    session_status_free(&status);
    return bounds;
}

static void assert_bounds(Bounds bounds, vec3 low, vec3 high) {
    for (int i = 0; i < 3; i++) {
        assert_near(bounds.low[i], low[i], 1e-4);
        assert_near(bounds.high[i], high[i], 1e-4);
    }
}

static const char *material_in_middle(void) { return text_at(probe_middle(), "materialName"); }

static void assert_survives_saving(void) {
    Image before = still_now(session);
    json_t *project = project_now();
    act("save_project_as", "{'path': 'kept.lookdevpt.json'}");
    assert_int_equal(json_array_size(member(act("load_project", "{'path': 'kept.lookdevpt.json'}"), "warnings")), 0);
    assert_json_equal(member(act("get_project", "{}"), "project"), project);
    Image after = still_now(session);
    assert_images_equal(&after, &before);
    json_decref(project);
}

static void a_second_model_joins_the_first(void **) {
    write_cube();
    assert_int_equal(number_at(act("add_model", "{'path': 'cube.obj'}"), "object"), 1);
    assert_bounds(bounds_of(1, NONE), vec3(10, 2, -1), vec3(12, 4, 1));
    assert_string_equal(material_in_middle(), "Paint");
    act("set_object", "{'object': 'cube', 'translation': [-11, 0, -1.5]}");
    act("drop_to_ground", "{'objects': [1]}");
    assert_bounds(bounds_of(1, NONE), vec3(-1, 0, -2.5f), vec3(1, 2, -0.5f));
    assert_string_equal(material_in_middle(), "Clay");
    assert_string_equal(text_at(probe_middle(), "object"), "1/0");
    assert_near(number_at(probe_middle(), "baseColor.0"), 0, 1e-3); /* its own texture, which is green */
    act("set_material", "{'name': 'Clay', 'textures': {'baseColor': 'clear.png'}}");
    assert_survives_saving();
    act("set_object", "{'object': 1, 'visible': false}");
    assert_string_equal(material_in_middle(), "Paint");
    act("delete_objects", "{'objects': ['cube']}");
    assert_int_equal(json_array_size(member(act("list_materials", "{}"), "materials")), 3);
    act("undo", "{}");
    act("undo", "{}");
    assert_string_equal(material_in_middle(), "Clay");
}

static void models_come_in_at_their_real_size(void **) {
    write_cube();
    act("add_model", "{'path': 'cube.obj', 'unit': 'cm', 'upAxis': 'z', 'place': 'file'}");
    assert_bounds(bounds_of(1, NONE), vec3(0.1f, -0.01f, 0.02f), vec3(0.12f, 0.01f, 0.04f));
    char params[4200];
    snprintf(params, sizeof params, "{'path': '%s', 'place': 'file'}", data_path("fbx/shape.fbx"));
    act("add_model", params); /* 50 cm wide */
    assert_near(bounds_of(2, NONE).high.x - bounds_of(2, NONE).low.x, 0.5, 1e-4);
    act("add_model", "{'path': 'studio.gltf'}"); /* it would lie in the first */
    assert_true(bounds_of(3, NONE).low.x > bounds_of(0, NONE).high.x);
    assert_int_equal(number_at(act("list_lights", "{}"), "lights.1.parent"), 3);
}

static void a_small_model_stands_beside_furniture_but_in_a_room(void **) {
    scratch_file("studio/chair.obj", "v -0.4 0 -0.3\nv 0.4 0 0.3\nv 0 0.9 0\nf 1 2 3\n");
    scratch_file("studio/room.obj", "v -2 0 -2\nv 2 0 2\nv 0 2.5 0\nf 1 2 3\n");
    scratch_file("studio/shoe.obj", "v -0.1 0 -0.05\nv 0.1 0 0.05\nv 0 0.1 0\nf 1 2 3\n");
    act("set_scene", "{'path': 'chair.obj'}");
    act("add_model", "{'path': 'shoe.obj'}");
    assert_true(bounds_of(1, NONE).low.x > 0.4f);
    act("set_scene", "{'path': 'room.obj'}");
    act("add_model", "{'path': 'shoe.obj'}");
    assert_bounds(bounds_of(1, NONE), vec3(-0.1f, 0, -0.05f), vec3(0.1f, 0.1f, 0.05f));
}

static void a_model_turns_as_a_whole(void **) {
    act("set_object", "{'object': 0, 'rotation': [0, 0, 1.5707964], 'translation': [0, 0, 1]}");
    assert_bounds(bounds_of(0, 0), vec3(-2, -1, 1), vec3(0, 1, 1));
    assert_bounds(bounds_of(0, 1), vec3(0, -5, -4), vec3(0, 5, 6));
    Viewport viewport;
    Error error;
    assert_ok(session_take_viewport(session, &viewport, &error), &error);
    assert_near(length(vec3_load(viewport.scene->lights.at[0].position) - vec3(-1, 0, -1)), 0, 1e-5);
    session_release_viewport(session);
}

static void groups_keep_their_members_in_place(void **) {
    act("add_shape", "{'shape': 'box', 'translation': [3, 0, 0], 'scale': [2, 1, 1]}");
    act("group_objects", "{'objects': ['Box', 'Panel'], 'name': 'Set'}");
    act("move_objects", "{'objects': ['Set', 'Box'], 'angle': 1.5707964, 'about': [0, 0, 0], 'translate': [0, 1, 0]}");
    assert_bounds(bounds_of(1, NONE), vec3(-0.5f, 1, -4), vec3(0.5f, 2, -2));
    assert_bounds(bounds_of(0, 0), vec3(0, 1, -1), vec3(0, 3, 1));
    act("move_objects", "{'objects': ['Box'], 'scale': [1, 1, 2]}");
    assert_bounds(bounds_of(1, NONE), vec3(-0.5f, 1, -5), vec3(0.5f, 2, -1));
    assert_int_equal(number_at(act("duplicate_objects", "{'objects': ['Set'], 'translate': [5, 0, 0]}"), "objects.0"),
                     4);
    assert_bounds(bounds_of(4, NONE), vec3(4.5f, 1, -5), vec3(5.5f, 3, 1));
    assert_survives_saving();
    act("ungroup_objects", "{'objects': ['Set']}");
    assert_bounds(bounds_of(1, NONE), vec3(-0.5f, 1, -5), vec3(0.5f, 2, -1));
    act("delete_objects", "{'objects': [0, 'Box']}");
    assert_bounds(bounds_of(NONE, NONE), vec3(4.5f, 1, -5), vec3(5.5f, 3, 1));
    assert_survives_saving();
    assert_string_equal(text_at(act("list_objects", "{}"), "objects.1.name"), "Set 2");
    assert_int_equal(number_at(act("list_objects", "{}"), "objects.1.id"), 4);
}

static void a_material_is_assigned_to_one_of_two_copies(void **) {
    act("duplicate_objects", "{'objects': ['Panel'], 'translate': [0, 0, 1]}");
    act("set_material", "{'name': 'Paint', 'roughness': 0.25}");
    assert_string_equal(text_at(act("create_material", "{'copyOf': 'Paint', 'metallic': 1}"), "name"), "Paint 2");
    act("assign_material", "{'objects': ['0/0'], 'material': 'Paint 2'}");
    assert_near(number_at(probe_middle(), "roughness"), 0.25, 0.01);
    assert_near(number_at(probe_middle(), "metallic"), 1, 0.01);
    act("set_scene_variant", "{'variant': 'Blue'}");
    assert_string_equal(material_in_middle(), "Paint 2");
    assert_survives_saving();
    act("set_animation", "{'animation': 'Slide', 'time': 0.1}");
    act("delete_objects", "{'objects': ['0/0']}");
    assert_string_equal(material_in_middle(), "Ink");
    act("set_animation", "{'time': 1}");
    assert_false(flag_at(probe_middle(), "hit"));
}

/* A rebuilt scene loses this mark, which changes nothing else. */
static bool *mark_of_geometry(void) {
    Viewport viewport;
    Error error;
    assert_ok(session_take_viewport(session, &viewport, &error), &error);
    bool *mark = &viewport.renderer->scene->geometry.light_shapes[0].deforms;
    session_release_viewport(session);
    return mark;
}

static void edits_read_and_build_no_more_than_they_must(void **) {
    write_cube();
    act("add_model", "{'path': 'cube.obj', 'translation': [-11, -2, -1.5]}");
    assert_string_equal(material_in_middle(), "Clay");
    *mark_of_geometry() = true;
    assert_int_equal(remove("cube.obj"), 0);
    act("create_material", "{'name': 'Slate'}");
    act("assign_material", "{'objects': [1], 'material': 'Slate'}");
    act("move_objects", "{'objects': [1], 'translate': [0.1, 0, 0]}");
    assert_string_equal(material_in_middle(), "Slate");
    assert_true(*mark_of_geometry());
    act("add_model", "{'path': 'cube.obj'}");
    act("create_checkpoint", "{}");
    act("restore_checkpoint", "{'checkpointId': 1}");
}

static void write_chain(const char *name, u32 depth, bool closed) {
    json_t *objects = json_array();
    for (u32 id = 1; id <= depth; id++)
        objects = json_plus(objects, id < depth || closed ? json_pack("{s:i, s:i}", "id", id, "parent", id % depth + 1)
                                                          : json_pack("{s:i}", "id", id));
    json_t *project = json_pack("{s:i, s:s, s:o}", "schemaVersion", 5, "scenePath", "studio.gltf", "objects", objects);
    assert_true(json_write_file(name, NULL, project, &(Error){}));
    json_decref(project);
}

static void faults_are_named_and_lose_nothing(void **) {
    act("group_objects", "{'objects': [0], 'name': 'Inner'}");
    act("group_objects", "{'objects': ['Inner'], 'name': 'Outer'}");
    refused("set_object", "{'object': 'Outer', 'parent': 'Inner'}", ERROR_ARGUMENT, "cycle");
    refused("add_model", "{'path': 'gone.obj'}", ERROR_FILE, "gone.obj");
    refused("delete_objects", "{'objects': ['Inner', 'Nothing']}", ERROR_ARGUMENT, "no object \"Nothing\"");
    write_chain("cycle.json", 3, true);
    refused("load_project", "{'path': 'cycle.json'}", ERROR_FORMAT, "cycle");
    write_chain("deep.json", 10000, false);
    refused("load_project", "{'path': 'deep.json'}", ERROR_LIMIT, "10000 levels deep");
    write_json("lost.json",
               "{'schemaVersion': 5, 'scenePath': 'studio.gltf', 'sources': [{'id': 1, 'path': 'gone.obj'}]}");
    refused("load_project", "{'path': 'lost.json'}", ERROR_FILE, "sources[0]");
    write_chain("full.json", HIERARCHY_DEPTH_LIMIT, false);
    act("load_project", "{'path': 'full.json'}");
    refused("set_object", "{'object': 0, 'parent': 1}", ERROR_LIMIT, "257 levels deep");
}

static void lights_and_lenses_are_stated_as_in_a_studio(void **) {
    act("add_light",
        "{'name': 'Key', 'type': 'rectangle', 'position': [0, 1, -2], 'target': [0, 1, 0], 'intensity': 0}");
    act("set_light", "{'light': 'Key', 'position': [0, 3, 0], 'intensity': 2, 'temperature': 3000}");
    act("set_light", "{'light': 'Lamp', 'enabled': false}");
    Viewport viewport;
    Error error;
    assert_ok(session_take_viewport(session, &viewport, &error), &error);
    assert_int_equal(viewport.scene->lights.count, 1);
    SceneLight key = viewport.scene->lights.at[0];
    session_release_viewport(session);
    assert_near(key.direction[1], -1, 1e-6);
    assert_true(key.hidden_from_camera);
    assert_near(key.color[1] / key.color[0], 0.5, 0.04);
    assert_near(luminance(vec3_load(key.color)), 1, 1e-4);

    act("set_camera", "{'focalLength': 50, 'fStop': 2, 'focusOn': [0.5, 1, 0]}");
    act("set_camera", "{'focalLength': 100}");
    act("fit_camera_to_scene", "{}");
    Camera camera = session_settings(session).camera;
    assert_near(camera.fov_degrees, 13.686, 1e-3);
    assert_near(camera.aperture_radius, 0.025, 1e-6);
    assert_near(camera.focus_distance, -camera.position[2], 1e-3);
    assert_survives_saving();
}

static void version_4_shows_its_added_lights(void **) {
    write_json("old.json",
               "{'schemaVersion': 4, 'scenePath': 'studio.gltf', 'instances': [{'name': 'Floor', 'visible': false}],"
               "'ground': 'Stage 3',"
               "'lights': [{'added': true, 'name': 'Slab', 'type': 'rectangle', 'position': [0, 1, -1],"
               "'direction': [0, 0, -1]}]}");
    act("load_project", "{'path': 'old.json'}");
    act("save_project_as", "{'path': 'new.lookdevpt.json'}");
    act("load_project", "{'path': 'new.lookdevpt.json'}");
    assert_string_equal(text_at(act("get_project", "{}"), "project.groundOfVersion4"), "Stage 3");
    assert_string_equal(text_at(probe_middle(), "lightName"), "Slab");
    assert_bounds(bounds_of(NONE, NONE), vec3(-1, 0, 0), vec3(1, 2, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(a_second_model_joins_the_first),
        SESSION_TEST(models_come_in_at_their_real_size),
        SESSION_TEST(a_small_model_stands_beside_furniture_but_in_a_room),
        SESSION_TEST(a_model_turns_as_a_whole),
        SESSION_TEST(groups_keep_their_members_in_place),
        SESSION_TEST(a_material_is_assigned_to_one_of_two_copies),
        SESSION_TEST(edits_read_and_build_no_more_than_they_must),
        SESSION_TEST(faults_are_named_and_lose_nothing),
        SESSION_TEST(lights_and_lenses_are_stated_as_in_a_studio),
        SESSION_TEST(version_4_shows_its_added_lights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
