/* Building and inverting affine maps, and boxes. */
#ifndef MATH_AFFINE_H
#define MATH_AFFINE_H

#include "math/transform.h"

static inline vec3 vec3_load(const f32 values[3]) { return vec3(values[0], values[1], values[2]); }

static inline vec3 vec3_from_numbers(const double *numbers) {
    return vec3(f32(numbers[0]), f32(numbers[1]), f32(numbers[2]));
}

static inline void vec3_store(f32 values[3], vec3 v) {
    values[0] = v.x;
    values[1] = v.y;
    values[2] = v.z;
}

static inline Transform transform_identity(void) { return (Transform){{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}; }
Transform transform_from_columns(vec3 x, vec3 y, vec3 z, vec3 translation);
/* Scales, then turns by a quaternion (x, y, z, w) of any length, then translates. */
Transform transform_compose(vec3 translation, vec4 rotation, vec3 scale);
/* A turn about a unit axis through the origin. */
static inline Transform transform_turn(vec3 axis, f32 radians) {
    return transform_compose(vec3(0), vec4(axis * sin(radians / 2), cos(radians / 2)), vec3(1));
}
static inline Transform transform_scaling(vec3 scale) { return transform_compose(vec3(0), vec4(0, 0, 0, 1), scale); }
static inline Transform transform_shift(vec3 by) { return transform_compose(by, vec4(0, 0, 0, 1), vec3(1)); }
/* Column 0, 1 or 2 is where an axis goes; column 3 is the translation. */
static inline vec3 transform_column(Transform m, int column) { return vec3(m.x[column], m.y[column], m.z[column]); }
bool transform_is_finite(Transform transform);
bool transforms_are_equal(Transform a, Transform b);
/* Takes a normal through the map, also a singular one. The result is of unit length, or zero. */
vec3 transform_unit_normal(Transform transform, vec3 normal);
/* The map that applies `inner`, then `outer`. */
Transform transform_multiply(Transform outer, Transform inner);
/* The map as it acts about `pivot` in place of the origin. */
static inline Transform transform_about(Transform transform, vec3 pivot) {
    return transform_multiply(transform_shift(pivot), transform_multiply(transform, transform_shift(-pivot)));
}
/* False if the map is singular or not finite. */
bool transform_invert(Transform transform, Transform *inverse);

/* Empty if `low` exceeds `high`. */
typedef struct {
    vec3 low, high;
} Bounds;

static inline Bounds bounds_empty(void) { return (Bounds){vec3(INFINITY), vec3(-INFINITY)}; }
static inline bool bounds_are_empty(Bounds bounds) { return !(bounds.low.x <= bounds.high.x); }
static inline Bounds bounds_join(Bounds a, Bounds b) { return (Bounds){min(a.low, b.low), max(a.high, b.high)}; }
static inline Bounds bounds_add(Bounds bounds, vec3 point) { return bounds_join(bounds, (Bounds){point, point}); }
static inline vec3 bounds_center(Bounds bounds) { return (bounds.low + bounds.high) * 0.5f; }
static inline u32 bounds_longest_axis(Bounds bounds) {
    vec3 size = bounds.high - bounds.low;
    return size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
}
/* The middle of its underside. */
static inline vec3 bounds_base(Bounds bounds) {
    return vec3(bounds_center(bounds).x, bounds.low.y, bounds_center(bounds).z);
}
Bounds bounds_transform(Bounds bounds, Transform transform);

#endif
