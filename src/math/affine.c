#include "math/affine.h"

Transform transform_from_columns(vec3 x, vec3 y, vec3 z, vec3 translation) {
    return (Transform){{x.x, y.x, z.x, translation.x}, {x.y, y.y, z.y, translation.y}, {x.z, y.z, z.z, translation.z}};
}

Transform transform_compose(vec3 translation, vec4 rotation, vec3 scale) {
    f32 twice = ratio(2, dot(rotation, rotation));
    vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++) {
        vec3 swing = cross(rotation.xyz, axes[i]) * twice;
        axes[i] = (axes[i] + swing * rotation.w + cross(rotation.xyz, swing)) * scale[i];
    }
    return transform_from_columns(axes[0], axes[1], axes[2], translation);
}

bool transform_is_finite(Transform transform) {
    for (int i = 0; i < 4; i++)
        if (!is_finite(transform.x[i]) || !is_finite(transform.y[i]) || !is_finite(transform.z[i])) return false;
    return true;
}

bool transforms_are_equal(Transform a, Transform b) {
    for (int i = 0; i < 4; i++)
        if (a.x[i] != b.x[i] || a.y[i] != b.y[i] || a.z[i] != b.z[i]) return false;
    return true;
}

vec3 transform_unit_normal(Transform transform, vec3 normal) {
    vec3 x = transform.x.xyz, y = transform.y.xyz, z = transform.z.xyz;
    f32 shrink = ratio(1, max_component(max(abs(x), max(abs(y), abs(z))))); /* keeps the cofactors in range */
    x *= shrink, y *= shrink, z *= shrink;
    vec3 moved = vec3(dot(cross(y, z), normal), dot(cross(z, x), normal), dot(cross(x, y), normal));
    return normalize_or(dot(x, cross(y, z)) < 0 ? -moved : moved, vec3(0));
}

static vec4 multiply_row(vec4 row, Transform inner) {
    return inner.x * row.x + inner.y * row.y + inner.z * row.z + vec4(0, 0, 0, row.w);
}

Transform transform_multiply(Transform outer, Transform inner) {
    return (Transform){multiply_row(outer.x, inner), multiply_row(outer.y, inner), multiply_row(outer.z, inner)};
}

/* In double precision, where a product of three floats neither overflows nor vanishes. */
bool transform_invert(Transform transform, Transform *inverse) {
    vec4 rows[3] = {transform.x, transform.y, transform.z};
    double cofactors[3][3], determinant = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            cofactors[i][j] = (double)rows[(i + 1) % 3][(j + 1) % 3] * rows[(i + 2) % 3][(j + 2) % 3] -
                              (double)rows[(i + 1) % 3][(j + 2) % 3] * rows[(i + 2) % 3][(j + 1) % 3];
    for (int j = 0; j < 3; j++) determinant += rows[0][j] * cofactors[0][j];
    if (determinant == 0) return false;
    vec4 result[3] = {};
    for (int i = 0; i < 3; i++) {
        double translation = 0;
        for (int j = 0; j < 3; j++) {
            result[i][j] = f32(cofactors[j][i] / determinant);
            translation -= cofactors[j][i] / determinant * rows[j].w;
        }
        result[i].w = f32(translation);
    }
    *inverse = (Transform){result[0], result[1], result[2]};
    return transform_is_finite(*inverse);
}

Bounds bounds_transform(Bounds bounds, Transform transform) {
    if (bounds_are_empty(bounds)) return bounds;
    Bounds moved = {transform_column(transform, 3), transform_column(transform, 3)};
    for (int i = 0; i < 3; i++) {
        vec3 a = transform_column(transform, i) * bounds.low[i], b = transform_column(transform, i) * bounds.high[i];
        moved.low += min(a, b);
        moved.high += max(a, b);
    }
    return moved;
}
