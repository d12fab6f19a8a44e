/* Arrays of plain numbers in device memory. A kernel can write a Buffer, and can only read an Input. */
#ifndef KERNEL_BUFFERS_H
#define KERNEL_BUFFERS_H

#include "math/lang.h"

BUFFER(U32Buffer, u32, 4);
BUFFER(F32Buffer, f32, 4);
BUFFER(Uvec2Buffer, uvec2, 8);
BUFFER(Uvec4Buffer, uvec4, 16);
BUFFER(Vec2Buffer, vec2, 8);
BUFFER(Vec4Buffer, vec4, 16);

READ_BUFFER(U32Input, u32, 4);
READ_BUFFER(F32Input, f32, 4);
READ_BUFFER(Uvec2Input, uvec2, 8);
READ_BUFFER(Uvec4Input, uvec4, 16);
READ_BUFFER(Vec4Input, vec4, 16);

#endif
