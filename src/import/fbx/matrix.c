#include "import/fbx/matrix.h"

#include "import/handedness.h"

Matrix matrix_scaling(Point scale) { return (Matrix){{{scale.at[0]}, {0, scale.at[1]}, {0, 0, scale.at[2]}}}; }

Matrix matrix_translation(Point offset) {
    return (Matrix){{{1, 0, 0, offset.at[0]}, {0, 1, 0, offset.at[1]}, {0, 0, 1, offset.at[2]}}};
}

static Matrix rotation_about(int axis, double degrees) {
    double sine, cosine;
    sincos(degrees * (M_PI / 180), &sine, &cosine);
    if (fmod(degrees, 90) == 0) sine = round(sine), cosine = round(cosine);
    Matrix matrix = {};
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    matrix.at[axis][axis] = 1;
    matrix.at[u][u] = matrix.at[v][v] = cosine;
    matrix.at[v][u] = sine;
    matrix.at[u][v] = -sine;
    return matrix;
}

Matrix matrix_rotation(Point degrees, u32 order) {
    static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
    Matrix matrix = matrix_translation((Point){});
    for (int i = 0; i < 3; i++) {
        int axis = orders[order < COUNT_OF(orders) ? order : 0][i];
        if (degrees.at[axis] != 0) matrix = matrix_multiply(rotation_about(axis, degrees.at[axis]), matrix);
    }
    return matrix;
}

Matrix matrix_transpose(Matrix rotation) {
    Matrix matrix = {};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) matrix.at[row][column] = rotation.at[column][row];
    return matrix;
}

Matrix matrix_from_columns(const double *numbers) {
    Matrix matrix;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) matrix.at[row][column] = numbers[4 * column + row];
    return matrix;
}

Matrix matrix_multiply(Matrix outer, Matrix inner) {
    Matrix product = {};
    for (int row = 0; row < 3; row++) {
        product.at[row][3] = outer.at[row][3];
        for (int k = 0; k < 3; k++)
            for (int column = 0; column < 4; column++)
                product.at[row][column] += outer.at[row][k] * inner.at[k][column];
    }
    return product;
}

Point matrix_apply(Matrix matrix, Point point) {
    Matrix moved = matrix_multiply(matrix, matrix_translation(point));
    return (Point){{moved.at[0][3], moved.at[1][3], moved.at[2][3]}};
}

Transform matrix_to_transform(Matrix matrix) {
    f32 columns[16] = {};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) columns[4 * column + row] = f32(matrix.at[row][column]);
    Transform transform = left_handed_matrix(columns);
    return transform_is_finite(transform) ? transform : (Transform){};
}
