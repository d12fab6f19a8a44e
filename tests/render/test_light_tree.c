/* However the light tree follows its emitters, it holds each once, where its trail says. */
#include "support.h"

#include "kernel/sampling/sampler.h"
#include "render/upload/light_tree.h"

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

static void check_tree(const LightTree *tree, const Emitter *emitters, u32 count) {
    u32 sampled = 0;
    double intensity = 0;
    for (u32 i = 0; i < count; i++) {
        if (emitters[i].radiance.w == 0) continue;
        sampled++;
        intensity += emitters[i].radiance.w;
        const LightNode *node = tree->nodes.at;
        for (u32 trail = emitters[i].bit_trail; !has_flag(node->link, LIGHT_NODE_LEAF); trail >>= 1) {
            assert_true(length(emitters[i].a.xyz - node->sphere.xyz) <= node->sphere.w + 1e-5f);
            node = &tree->nodes.at[(node->link & LIGHT_NODE_INDEX_MASK) + (trail & 1)];
        }
        assert_int_equal(node->link & LIGHT_NODE_INDEX_MASK, i);
    }
    assert_int_equal(tree->nodes.count, sampled ? 2 * sampled - 1 : 0);
    if (sampled) assert_near(tree->nodes.at->intensity / intensity, 1, 1e-5);
}

static void grafts_keep_the_tree_whole(void **) {
    static Emitter emitters[MOST_EMITTERS];
    /* The first and the last lamp of each step. Odd steps number them backwards. */
    static const u32 steps[][2] = {
        {0, 300}, {0, 301}, {100, 301}, {50, 3000}, {50, 3000}, {2999, 3000}, {0, 0}, {0, 1},
        {0, 2},   {0, 3},   {0, 4},     {0, 5},     {0, 6},     {0, 8},       {0, 9}, {0, MOST_EMITTERS}};
    LightTree tree = {};
    u32 most_grafts = 0;
    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        u32 count = steps[step][1] - steps[step][0];
        for (u32 i = 0; i < count; i++) emitters[step % 2 ? count - 1 - i : i] = lamp(steps[step][0] + i);
        assert_ok(light_tree_update(&tree, emitters, count, TREE_GRAFT, &error), &error);
        check_tree(&tree, emitters, count);
        most_grafts = max(most_grafts, tree.graft_count);
    }
    assert_uint_in_range(most_grafts, 2, 8);
    assert_ok(light_tree_update(&tree, emitters, MOST_EMITTERS, TREE_REFIT_OR_BUILD, &error), &error);
    check_tree(&tree, emitters, MOST_EMITTERS);
    assert_int_equal(tree.graft_count, 0);
    ARRAY_FREE(&tree.nodes);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(grafts_keep_the_tree_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
