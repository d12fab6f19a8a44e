/* Uniform directions within the solid angle of a triangle (Arvo 1995, in the form of Peters 2021). */
#ifndef KERNEL_SAMPLING_SPHERICAL_TRIANGLE_H
#define KERNEL_SAMPLING_SPHERICAL_TRIANGLE_H

#include "kernel/sampling/warp.h"

STRUCT(SphericalTriangle) {
    vec3 a, b, c; /* unit vectors */
    f32 volume;   /* that they span */
    f32 solid_angle;
};

/* From the offsets to its corners. The solid angle is 0 if it is so small that sampling its area does as well, and
 * more precisely. */
KERNEL_FN SphericalTriangle spherical_triangle(vec3 a, vec3 b, vec3 c) {
    vec3 face = cross(b - a, c - a), middle = a + b + c;
    SphericalTriangle triangle;
    triangle.a = triangle.b = triangle.c = face;
    triangle.volume = triangle.solid_angle = 0.0f;
    if (length(face) < 0.02f * dot(middle, middle)) return triangle;
    triangle.a = normalize_or(a, face);
    triangle.b = normalize_or(b, face);
    triangle.c = normalize_or(c, face);
    triangle.volume = abs(dot(triangle.a, cross(triangle.b, triangle.c)));
    f32 angle =
        2.0f * atan2(triangle.volume, 1.0f + dot(triangle.a, triangle.b) + dot(triangle.a + triangle.b, triangle.c));
    if (angle > 1e-3f && triangle.volume > 1e-4f) triangle.solid_angle = angle;
    return triangle;
}

/* u.x cuts off the part of that fraction of the solid angle, and u.y goes from `b` to where the cut meets the far side.
 */
KERNEL_FN vec3 sample_spherical_triangle(SphericalTriangle t, vec2 u) {
    vec2 turn = unit_circle(t.solid_angle * u.x * (0.25f * INVERSE_PI));
    vec3 halfway = t.a * (t.volume * turn.x - dot(t.a + t.b, t.c) * turn.y) + t.c * ((1.0f + dot(t.a, t.b)) * turn.y);
    vec3 cut = halfway * (2.0f * dot(t.a, halfway) / max(dot(halfway, halfway), 1e-30f)) - t.a;
    f32 span = dot(t.b, cut), cosine = mix(1.0f, span, u.y),
        sine_ratio = safe_sqrt(ratio(1.0f - cosine * cosine, 1.0f - span * span));
    return t.b * (cosine - sine_ratio * span) + cut * sine_ratio;
}

#endif
