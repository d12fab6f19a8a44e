/* What the leaves of the bvh tracer's BVHs hold. */
#ifndef KERNEL_GEOMETRY_PRIMITIVE_H
#define KERNEL_GEOMETRY_PRIMITIVE_H

#include "kernel/buffers.h"

CONST u32 PRIMITIVE_OPAQUE = 0u;
CONST u32 PRIMITIVE_NON_OPAQUE = 1u; /* any_hit decides */
CONST u32 PRIMITIVE_INSTANCE = 2u;

/* A triangle's corners. a.w is its index or the instance's, b.w a PRIMITIVE_*, and c.w the instance that it
 * was copied from, if any, or an instance's root node. */
STRUCT(WidePrimitive) {
    uvec4 a, b, c;
};

BUFFER(WidePrimitiveBuffer, WidePrimitive, 16);
READ_BUFFER(WidePrimitiveInput, WidePrimitive, 16);

STRUCT(MarkOpacity) {
    WidePrimitiveBuffer primitives;
    Uvec4Input triangles;
    U32Input kinds; /* a PRIMITIVE_* for each part */
};

/* Kernel: gives a triangle its part's kind. */
KERNEL_FN void mark_opacity(MarkOpacity pass, u32 index) {
    u32 old = pass.primitives.at[index].b.w;
    if (old == PRIMITIVE_INSTANCE) return;
    u32 kind = pass.kinds.at[pass.triangles.at[pass.primitives.at[index].a.w].w];
    if (kind != old) pass.primitives.at[index].b.w = kind;
}

#endif
