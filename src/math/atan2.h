/* The processor's atan2, in the kernel language. Include math/lang.h instead. */

/* Abramowitz and Stegun 4.4.49, as exact as a float and several times quicker than the library's. */
KERNEL_FN f32 polynomial_atan2(f32 y, f32 x) {
    f32 larger = max(abs(x), abs(y)), t = larger > 0.0f ? min(abs(x), abs(y)) / larger : 0.0f, s = t * t, s2 = s * s;
    f32 low = (1.0f - 0.3333314528f * s) + s2 * (0.1999355085f - 0.1420889944f * s);
    f32 high = (0.1065626393f - 0.0752896400f * s) + s2 * (0.0429096138f - 0.0161657367f * s + 0.0028662257f * s2);
    f32 angle = t * (low + s2 * s2 * high);
    if (abs(y) > abs(x)) angle = 1.57079632679f - angle;
    if (x < 0.0f) angle = 3.14159265359f - angle;
    return uintBitsToFloat(floatBitsToUint(angle) | (floatBitsToUint(y) & 0x80000000u));
}
