#include "scenes.h"

#include <stdio.h>

static f32 next_random(u32 *state) {
    *state = *state * 1664525u + 1013904223u;
    return f32(*state >> 8) / f32(1 << 24);
}

/* Triangles cover an outline exactly if all face its way and their areas sum to its own. */
static void check_outline(const vec2 *points, int count, int axis) {
    FILE *file = fopen(sample_path("outline.obj"), "w");
    assert_non_null(file);
    double area = 0;
    for (int i = 0; i < count; i++) {
        vec2 a = points[i], b = points[(i + 1) % count];
        vec3 point = vec3(0);
        point[(axis + 1) % 3] = a.x;
        point[(axis + 2) % 3] = a.y;
        fprintf(file, "v %.9g %.9g %.9g\n", point.x, point.y, point.z);
        area += ((double)a.x * b.y - (double)a.y * b.x) / 2;
    }
    fputs("f", file);
    for (int i = 0; i < count; i++) fprintf(file, " %d", i + 1);
    assert_int_equal(fclose(file), 0);
    Scene *scene = must_import(sample_path("outline.obj"));
    assert_int_equal(count_triangles(scene), count - 2);
    assert_near(scene_area(scene) / fabs(area), 1, 1e-4);
    scene_free(scene);
}

static void concave_outlines_are_covered_exactly(void **) {
    enum { LARGEST = 2000 };
    static vec2 points[LARGEST];
    u32 state = 1;
    for (int round = 0; round < 200; round++) {
        int count = round ? 4 + round % 40 : LARGEST;
        for (int i = 0; i < count; i++) {
            f32 angle = 2 * PI * f32(round % 2 ? i : -i) / f32(count);
            points[i] = vec2(cos(angle), sin(angle)) * (0.05f + next_random(&state));
        }
        check_outline(points, count, round % 3);
    }
}

static void a_bridge_to_a_hole_and_corners_in_line_are_covered_exactly(void **) {
    const vec2 frame[] = {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}};
    const vec2 comb[] = {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 2}, {2, 2}, {2, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 1}};
    check_outline(frame, COUNT_OF(frame), 2);
    check_outline(comb, COUNT_OF(comb), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concave_outlines_are_covered_exactly),
        cmocka_unit_test(a_bridge_to_a_hole_and_corners_in_line_are_covered_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
