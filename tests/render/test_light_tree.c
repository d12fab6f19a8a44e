/* However the lights follow their edits, they are those of a fresh scene, and the tree holds each once. */
#include "studio.h"

#include "kernel/packing.h"
#include "kernel/sampling/sampler.h"
#include "render/state.h"

#include <string.h>

enum { MOST_EMITTERS = 6000 };

static Error error;

/* Every eighth lies where the one before it does, and every seventh is dark. */
static Emitter lamp(u32 number) {
    u32 place = number - (number % 8 == 7);
    f32 importance = number % 7 == 6 ? 0 : 1 + f32(number % 5);
    return (Emitter){
        .a = vec4(unit_float(hash(3 * place)), unit_float(hash(3 * place + 1)), unit_float(hash(3 * place + 2)), 0),
        .c = {-3, -2, 0, 0},
        .radiance = vec4(importance),
        .flags = EMITTER_POINT};
}

static void check_bounds(const LightNode *node, const Emitter *emitter) {
    bool is_triangle = (emitter->flags & EMITTER_KIND_MASK) == EMITTER_TRIANGLE;
    const vec3 corners[] = {emitter->a.xyz, emitter->b.xyz, emitter->c.xyz};
    for (u32 i = 0; i < (is_triangle ? 3 : 1); i++)
        assert_true(length(corners[i] - node->sphere.xyz) <= node->sphere.w + 1e-5f);
    if (!is_triangle) return;
    vec3 normal = normalize(cross(corners[1] - corners[0], corners[2] - corners[0])) * emitter->a.w;
    f32 cosine = dot(normal, unpack_direction(node->axis));
    bool is_two_sided = has_flag(node->link, LIGHT_NODE_TWO_SIDED);
    assert_true(is_two_sided || !has_flag(emitter->flags, EMITTER_TWO_SIDED));
    assert_true((is_two_sided ? abs(cosine) : cosine) >= node->cosine - 1e-6f);
}

/* Gives its depth. */
static u32 check_tree(const LightNode *nodes, u32 node_count, const Emitter *emitters, u32 count) {
    u32 sampled = 0, deepest = 0;
    for (u32 i = 0; i < count; i++) {
        if (emitters[i].radiance.w == 0) continue;
        sampled++;
        const LightNode *node = nodes;
        for (u32 depth = 0; !has_flag(node->link, LIGHT_NODE_LEAF); deepest = max(deepest, ++depth)) {
            check_bounds(node, &emitters[i]);
            const LightNode *children = &nodes[node->link & LIGHT_NODE_INDEX_MASK];
            assert_true(node->intensity == children[0].intensity + children[1].intensity);
            node = &children[emitters[i].bit_trail >> depth & 1];
        }
        check_bounds(node, &emitters[i]);
        assert_int_equal(node->link & LIGHT_NODE_INDEX_MASK, i);
        assert_true(node->intensity == emitters[i].radiance.w);
    }
    assert_int_equal(node_count, sampled ? 2 * sampled - 1 : 0);
    return deepest;
}

/* The lamps from `first` up to `end`, and their tree. */
typedef struct {
    LightTree tree;
    Emitter emitters[MOST_EMITTERS];
    u32 first, end;
    bool is_backwards;
} Lamps;

static u32 index_of(const Lamps *lamps, u32 number) {
    if (number < lamps->first || number >= lamps->end) return NONE;
    return lamps->is_backwards ? lamps->end - 1 - number : number - lamps->first;
}

/* Gives the tree's depth. */
static u32 change_lamps(Lamps *lamps, u32 first, u32 end, bool is_backwards, bool may_graft) {
    static Lamps old;
    static u32 successors[MOST_EMITTERS];
    old = *lamps;
    lamps->first = first;
    lamps->end = end;
    lamps->is_backwards = is_backwards;
    for (u32 i = 0; i < old.end - old.first; i++)
        successors[i] = index_of(lamps, old.is_backwards ? old.end - 1 - i : old.first + i);
    for (u32 number = first; number < end; number++)
        lamps->emitters[index_of(lamps, number)] =
            index_of(&old, number) == NONE ? lamp(number) : old.emitters[index_of(&old, number)];
    TreeUpdate update = {lamps->emitters, end - first, successors, may_graft};
    assert_ok(light_tree_update(&lamps->tree, update, &(bool){}, &error), &error);
    return check_tree(lamps->tree.nodes, lamps->tree.node_count, lamps->emitters, end - first);
}

static void grafts_keep_the_tree_whole(void **) {
    static Lamps lamps, fresh;
    static const u32 steps[][2] = {
        {0, 300}, {0, 301}, {100, 301}, {50, 3000}, {50, 3000}, {2999, 3000}, {0, 0}, {0, 1},
        {0, 2},   {0, 3},   {0, 4},     {0, 5},     {0, 6},     {0, 8},       {0, 9}, {0, MOST_EMITTERS}};
    for (size_t step = 0; step < COUNT_OF(steps); step++)
        change_lamps(&lamps, steps[step][0], steps[step][1], step % 2, true);
    assert_true(lamps.tree.is_provisional);
    change_lamps(&lamps, 0, MOST_EMITTERS, true, false);
    change_lamps(&fresh, 0, MOST_EMITTERS, true, false);
    assert_false(lamps.tree.is_provisional);
    assert_memory_equal(lamps.tree.nodes, fresh.tree.nodes, fresh.tree.node_count * sizeof(LightNode));
    light_tree_free(&lamps.tree);
    light_tree_free(&fresh.tree);
}

static void many_grafts_leave_the_tree_shallow(void **) {
    enum { BUILT = 200, ADDED = 128, ADDED_LEVELS = 7 };
    static Lamps lamps;
    u32 built_depth = change_lamps(&lamps, 0, BUILT, false, false);
    for (u32 added = 1; added <= ADDED; added++) {
        assert_uint_in_range(change_lamps(&lamps, 0, BUILT + added, false, true), 0, built_depth + ADDED_LEVELS);
        assert_true(lamps.tree.is_provisional);
    }
    light_tree_free(&lamps.tree);
}

enum { LARGE_BALL = 1, DARK_BALL = 2, DEFORMING_BALL = 3, OBJECT_COUNT = 8 };

/* It is large enough to be patched, and each object has the mesh and the material of its own number. */
static Studio showroom(void) {
    Studio studio = studio_open(16, 16);
    add_floor(&studio, matte(0.5f), 12);
    add_ball(&studio, matte(0.5f), vec3(0, 1, 4), 1, 46);
    for (u32 i = DARK_BALL; i < OBJECT_COUNT; i++)
        add_ball(&studio, i % 2 ? glowing(2) : matte(0.5f), vec3(f32(i) - 4.5f, 1.5f, f32(i % 3)), 0.4f, 3 + i);
    assert_ok(scene_add_instance(studio.scene, NULL, OBJECT_COUNT - 1, transform_shift(vec3(-3, 2, -2)), &error),
              &error);
    look(&studio, vec3(0, 6, -6), vec3(0.0f), 50);
    return studio;
}

static void edit_at_random(Studio *studio, u32 seed) {
    static const u32 types[] = {LIGHT_POINT, LIGHT_SPOT, LIGHT_RECTANGLE, LIGHT_SPHERE};
    Scene *scene = studio->scene;
    u32 object = 1 + hash_pair(seed, 1) % (OBJECT_COUNT - 1), choice = hash_pair(seed, 2);
    f32 amount = unit_float(hash_pair(seed, 3));
    SceneLight *light = scene->lights.count ? &scene->lights.at[choice % scene->lights.count] : NULL;
    SceneMaterial *material = &scene->materials.at[object];
    SceneChange change = CHANGED_LIGHTS;
    switch (hash(seed) % 8) {
    case 0:
        vec3_store(material->emissive, vec3(choice % 3 ? 1 + amount : 0));
        material->emissive[3] = 1;
        material->double_sided = choice % 2;
        change = CHANGED_MATERIAL;
        break;
    case 1:
        scene->instances.at[object].to_world =
            transform_multiply(transform_turn(vec3(0, 1, 0), amount), scene->instances.at[object].to_world);
        change = CHANGED_TRANSFORM;
        break;
    case 2:
        object = DEFORMING_BALL;
        for (u32 v = 0; v < scene->meshes.at[object].vertex_count; v++)
            scene->meshes.at[object].positions[v][1] += 0.3f * amount;
        change = CHANGED_VERTICES;
        break;
    case 3:
    case 4:
        add_light(studio, (SceneLight){.type = types[choice % COUNT_OF(types)],
                                       .position = {4 * amount - 2, 3 + amount, 0},
                                       .direction = {0, -1, 0},
                                       .intensity = 2,
                                       .outer_angle = 0.8f,
                                       .radius = 0.2f,
                                       .size = {0.5f, 0.5f}});
        break;
    case 5:
        if (!light) break;
        free(light->name);
        memmove(light, light + 1, (size_t)(scene->lights.at + --scene->lights.count - light) * sizeof *light);
        break;
    case 6:
        if (light) light->position[2] += amount - 0.5f;
        break;
    default:
        if (light) light->intensity = choice % 5 ? 1 + amount : 0;
    }
    renderer_invalidate(studio->renderer, change, object);
}

/* The caller frees it. */
static void *read_buffer(const Studio *studio, Buffer buffer) {
    char *content;
    assert_ok(ALLOCATE(content, buffer_size(buffer), &error) &&
                  device_read(studio->renderer->device, buffer.buffer, 0, content, buffer_size(buffer), &error),
              &error);
    return content;
}

/* Checks the device's tree, and gives the emitters' moments, which do not depend on their order. */
static vec4 check_device(const Studio *studio) {
    const Lights *lights = &studio->renderer->scene->lights;
    Emitter *emitters = read_buffer(studio, lights->buffers[LIGHTS_EMITTERS]);
    LightNode *nodes = read_buffer(studio, lights->buffers[LIGHTS_NODES]);
    u32 count = studio->renderer->scene->data.first_distant_emitter;
    assert_memory_equal(emitters, lights->emitters.at, lights->emitters.count * sizeof(Emitter));
    check_tree(nodes, lights->tree.node_count, emitters, count);
    double sums[4] = {};
    for (u32 i = 0; i < count; i++) {
        vec4 moments =
            vec4(emitters[i].a.xyz, emitters[i].radiance.x + f32(emitters[i].flags)) * emitters[i].radiance.w;
        for (u32 k = 0; k < COUNT_OF(sums); k++) sums[k] += moments[k];
    }
    free(emitters);
    free(nodes);
    return vec4(vec3_from_numbers(sums), f32(sums[3]));
}

static void check_against_fresh(const Studio *studio) {
    Studio fresh = *studio;
    fresh.renderer = NULL;
    studio_start(&fresh, TRACER_EMBREE);
    assert_int_equal(studio->renderer->scene->lights.emitters.count, fresh.renderer->scene->lights.emitters.count);
    assert_near(length(check_device(studio) - check_device(&fresh)), 0, 0.005);
    renderer_free(fresh.renderer);
}

static void edited_lights_are_those_of_a_fresh_scene(void **) {
    enum { FRAMES = 60, FRAMES_A_PICTURE = 20, SAMPLES = 512 };
    Studio studio = showroom();
    studio.scene->meshes.at[DEFORMING_BALL].deforms = true;
    studio_start(&studio, TRACER_EMBREE);
    for (u32 frame = 0, seed = 0; frame <= FRAMES; frame++) {
        bool shows = frame && frame % FRAMES_A_PICTURE == 0;
        for (u32 i = 0; frame && i <= frame % 2; i++) edit_at_random(&studio, seed++);
        studio.request.samples = studio.settings.quality.reference_spp = shows ? SAMPLES : 1;
        studio_frames(&studio, 1);
        check_against_fresh(&studio);
        if (!shows) continue;
        assert_true(studio.renderer->scene->lights.tree.is_provisional);
        Image edited = studio_read(&studio, LAYER_BEAUTY), fresh = studio_still(&studio, TRACER_EMBREE, SAMPLES);
        assert_near(image_mean(&edited) / image_mean(&fresh), 1, 0.01);
        assert_near(worst_cell(&edited, &fresh, 4), 0, 0.04);
        image_free(&edited);
        image_free(&fresh);
    }
    studio_close(&studio);
}

static u32 made_count(const Studio *studio) {
    const EmitterRuns *runs = &studio->renderer->scene->lights.runs;
    u32 count = 0;
    for (size_t i = 0; i < runs->all.count; i++) count += runs->all.at[i].is_made ? runs->all.at[i].count : 0;
    return count;
}

static bool set_glow(Studio *studio, u32 material, f32 radiance) {
    vec3_store(studio->scene->materials.at[material].emissive, vec3(radiance));
    studio->scene->materials.at[material].emissive[3] = 1;
    renderer_invalidate(studio->renderer, CHANGED_MATERIAL, material);
    return renderer_upload_changes(studio->renderer, true, &error);
}

static void an_edit_makes_only_the_emitters_that_it_touches(void **) {
    Studio studio = showroom();
    add_light(&studio, (SceneLight){.type = LIGHT_POINT, .position = {0, 3, 0}, .intensity = 1});
    studio.request.samples = 1;
    studio_start(&studio, TRACER_EMBREE);
    studio_frames(&studio, 1);

    add_box(&studio, matte(0.5f), vec3(0, 1, -2), vec3(0.3f));
    renderer_invalidate(studio.renderer, CHANGED_OBJECTS, 0);
    studio_frames(&studio, 1);
    assert_int_equal(made_count(&studio), 0);
    assert_false(studio.renderer->scene->lights.tree.is_provisional);

    for (u32 radiance = 1; radiance <= 2; radiance++) {
        assert_ok(set_glow(&studio, LARGE_BALL, f32(radiance)), &error);
        assert_int_equal(made_count(&studio), studio.scene->meshes.at[LARGE_BALL].triangle_count);
        check_against_fresh(&studio);
    }
    studio_close(&studio);
}

static void the_lights_recover_from_each_failed_allocation(void **) {
    Studio studio = showroom();
    studio_start(&studio, TRACER_EMBREE);
    for (long countdown = 0, left = -1; left < 0; countdown++) {
        assert_ok(set_glow(&studio, DARK_BALL, 0), &error);
        check_against_fresh(&studio);
        memory_inject_failure(countdown);
        bool ok = set_glow(&studio, DARK_BALL, 1);
        left = memory_inject_failure(-1);
        assert_true(ok == (left >= 0));
    }
    studio_close(&studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grafts_keep_the_tree_whole),
        cmocka_unit_test(many_grafts_leave_the_tree_shallow),
        cmocka_unit_test(edited_lights_are_those_of_a_fresh_scene),
        cmocka_unit_test(an_edit_makes_only_the_emitters_that_it_touches),
        cmocka_unit_test(the_lights_recover_from_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}
