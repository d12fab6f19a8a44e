/* Right-handed affine maps in double precision, which FBX's transforms need far from the origin. */
#ifndef IMPORT_FBX_MATRIX_H
#define IMPORT_FBX_MATRIX_H

#include "import/polygons/polygons.h"

/* Rows, each with the translation last. */
typedef struct {
    double at[3][4];
} Matrix;

static inline Point point_scale(Point a, Point b) {
    return (Point){{a.at[0] * b.at[0], a.at[1] * b.at[1], a.at[2] * b.at[2]}};
}
static inline Point point_negate(Point a) { return (Point){{-a.at[0], -a.at[1], -a.at[2]}}; }

Matrix matrix_scaling(Point scale);
Matrix matrix_translation(Point offset);
/* Turns by so many degrees about each axis. `order` is FBX's: XYZ, XZY, YZX, YXZ, ZXY or ZYX, from 0. */
Matrix matrix_rotation(Point degrees, u32 order);
/* The inverse of a rotation. */
Matrix matrix_transpose(Matrix rotation);
/* From 16 numbers, column by column. */
Matrix matrix_from_columns(const double *numbers);
/* The map that applies `inner`, then `outer`. */
Matrix matrix_multiply(Matrix outer, Matrix inner);
Point matrix_apply(Matrix matrix, Point point);
/* In the scene's space. One that floats cannot hold becomes zero, which hides what it places. */
Transform matrix_to_transform(Matrix matrix);

#endif
