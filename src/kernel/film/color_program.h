/* A colour transform of OpenColorIO as a list of steps that a kernel can run. src/color/program.c makes it. */
#ifndef KERNEL_FILM_COLOR_PROGRAM_H
#define KERNEL_FILM_COLOR_PROGRAM_H

#include "kernel/film/aces2.h"

CONST u32 STEP_MATRIX = 0u;
CONST u32 STEP_CURVES = 1u;      /* one for each channel, over all floats */
CONST u32 STEP_TETRAHEDRAL = 2u; /* a 3D table over the unit cube, with blue changing fastest */
CONST u32 STEP_TRILINEAR = 3u;
CONST u32 STEP_ACES2 = 4u;

STRUCT(ColorStep) {
    Transform matrix;
    Aces2 aces;
    u32 kind;
    u32 first, side; /* where its table starts, and the entries along a side of a 3D one */
};

READ_BUFFER(ColorStepInput, ColorStep, 16);

STRUCT(ColorProgram) {
    ColorStepInput steps;
    Vec4Input table;
    u32 step_count;
};

/* A curve's knots are evenly spaced in the bits of |x| + CURVE_LEAST, so 256 to an octave. The negative ones follow the
 * positive ones. */
CONST f32 CURVE_LEAST = 1.0f / 1048576.0f;
CONST f32 CURVE_GREATEST = 65504.0f;
CONST u32 CURVE_SHIFT = 15u;
CONST u32 CURVE_KNOTS = 36u * 256u + 1u;

KERNEL_FN vec4 curves_at(Vec4Input table, u32 first, f32 x) {
    u32 bits = floatBitsToUint(min(abs(x), CURVE_GREATEST) + CURVE_LEAST) - floatBitsToUint(CURVE_LEAST);
    u32 knot = first + min(bits >> CURVE_SHIFT, CURVE_KNOTS - 2u) + (x < 0.0f ? CURVE_KNOTS : 0u);
    return mix(table.at[knot], table.at[knot + 1u], f32(bits & ((1u << CURVE_SHIFT) - 1u)) / f32(1u << CURVE_SHIFT));
}

KERNEL_FN vec3 cube_at(Vec4Input table, u32 first, u32 side, vec3 color, bool is_tetrahedral) {
    vec3 place = clamp(color, 0.0f, 1.0f) * f32(side - 1u), cell = min(floor(place), vec3(f32(side - 2u))),
         t = place - cell;
    u32 red = side * side, low = first + min(u32(cell.x), side - 2u) * red + min(u32(cell.y), side - 2u) * side +
                                 min(u32(cell.z), side - 2u);
    if (is_tetrahedral) { /* from the low corner to the high one, along the axes in the order of their fractions */
        f32 most = max_component(t), least = -max_component(-t), middle = t.x + t.y + t.z - most - least;
        u32 high = low + red + side + 1u, first_axis = t.x == most ? red : t.y == most ? side : 1u;
        u32 last_axis = t.z == least ? 1u : t.y == least ? side : red;
        return (table.at[low] * (1.0f - most) + table.at[low + first_axis] * (most - middle) +
                table.at[high - last_axis] * (middle - least) + table.at[high] * least)
            .xyz;
    }
    vec4 sum = vec4(0.0f);
    for (u32 i = 0u; i < 4u; i++) {
        u32 row = low + (i >> 1u) * red + (i & 1u) * side;
        sum += mix(table.at[row], table.at[row + 1u], t.z) * ((i >> 1u) == 0u ? 1.0f - t.x : t.x) *
               ((i & 1u) == 0u ? 1.0f - t.y : t.y);
    }
    return sum.xyz;
}

KERNEL_FN vec3 color_program_run(ColorProgram program, vec3 color) {
    for (u32 i = 0u; i < program.step_count; i++) {
        u32 kind = program.steps.at[i].kind, first = program.steps.at[i].first;
        if (kind == STEP_MATRIX)
            color = transform_point(program.steps.at[i].matrix, color);
        else if (kind == STEP_CURVES)
            color = vec3(curves_at(program.table, first, color.x).x, curves_at(program.table, first, color.y).y,
                         curves_at(program.table, first, color.z).z);
        else if (kind == STEP_ACES2)
            color = aces2_output(program.steps.at[i].aces, program.table, color);
        else
            color = cube_at(program.table, first, program.steps.at[i].side, color, kind == STEP_TETRAHEDRAL);
    }
    return color;
}

#endif
