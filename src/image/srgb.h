/* Tables between code values and linear light. */
#ifndef IMAGE_SRGB_H
#define IMAGE_SRGB_H

#include "math/lang.h"

enum { SRGB_STEPS = 16383 }; /* five to the smallest step between two codes */

typedef struct {
    float from_srgb[256];
    uint8_t to_srgb[SRGB_STEPS + 1]; /* by the linear value times SRGB_STEPS, rounded */
} CodeTables;

const CodeTables *code_tables(void);
/* The linear light of each 16-bit sRGB code value. */
const float *srgb16_table(void);

#endif
