/* Between linear Rec. 709 and ACEScg, by Bradford's adaptation. Greys stay exactly as they are. */
#ifndef MATH_ACESCG_H
#define MATH_ACESCG_H

#include "math/lang.h"

CONST u32 WORKING_REC709 = 0u;
CONST u32 WORKING_ACESCG = 1u;

/* Each row sums to 1, so only the differences from green need a matrix. */
KERNEL_FN vec3 acescg_from_rec709(vec3 c) {
    return c.y + vec3(0.6130974f, 0.0701937f, 0.0206156f) * (c.x - c.y) +
           vec3(0.0473795f, 0.0134524f, 0.8698146f) * (c.z - c.y);
}

KERNEL_FN vec3 rec709_from_acescg(vec3 c) {
    return c.y + vec3(1.7050510f, -0.1302564f, -0.0240034f) * (c.x - c.y) +
           vec3(-0.0832589f, -0.0105483f, 1.1529723f) * (c.z - c.y);
}

KERNEL_FN vec3 to_working_space(u32 space, vec3 rec709) {
    return space == WORKING_ACESCG ? acescg_from_rec709(rec709) : rec709;
}
KERNEL_FN vec3 from_working_space(u32 space, vec3 color) {
    return space == WORKING_ACESCG ? rec709_from_acescg(color) : color;
}

#endif
