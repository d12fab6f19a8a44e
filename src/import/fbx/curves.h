/* Animation curves: one number over time, with constant, linear or cubic segments. */
#ifndef IMPORT_FBX_CURVES_H
#define IMPORT_FBX_CURVES_H

#include "import/fbx/objects.h"

typedef struct {
    double seconds, value;
    u32 flags;         /* FBX's, for the segment that starts here */
    double slopes[2];  /* at that segment's start and end, for each second */
    double handles[2]; /* the shares of its length that their tangents reach */
} FbxKey;

/* Times never fall. */
typedef ARRAY(FbxKey) FbxCurve;

/* The curve is released with free(), also on failure. */
bool fbx_read_curve(const FbxDocument *document, const FbxObject *object, double ticks_per_second, FbxCurve *curve,
                    Error *error);
/* Held before the first key and after the last. There must be a key. */
double fbx_curve_value(const FbxCurve *curve, double seconds);
bool fbx_key_is_step(const FbxKey *key);
/* Whether the value stays as it is from that key to the next. */
bool fbx_segment_is_flat(const FbxKey *key);
bool fbx_curve_is_flat(const FbxCurve *curve);

#endif
