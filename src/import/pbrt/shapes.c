/* The Shape directive. Meshes that the file spells out are made at once; the rest waits for geometry.c. */
#include "import/pbrt/pbrt.h"

#include <string.h>

enum { PATCH_STEPS = 8 }; /* along each side of a bilinear patch that is not flat */

typedef struct {
    const Parameter *positions, *normals, *uvs, *indices;
    size_t vertex_count, corner_count;
} MeshLists;

static const Parameter *get_vertex_list(Statement *statement, const char *name, size_t width, size_t count) {
    const Parameter *list = get_list(statement, name, width == 2 ? PARAMETER_POINT2 : PARAMETER_VECTOR3, width);
    if (!list || list->numbers.count == width * count) return list;
    statement_fault(statement, list, "is for %zu vertices, but there are %zu.", list->numbers.count / width, count);
    return NULL;
}

static bool get_mesh_lists(Statement *statement, size_t sides, MeshLists *lists, Error *error) {
    lists->positions = get_list(statement, "P", PARAMETER_VECTOR3, 3);
    lists->indices = get_list(statement, "indices", PARAMETER_INTEGER, sides);
    lists->vertex_count = lists->positions ? lists->positions->numbers.count / 3 : 0;
    if (!lists->positions || (!lists->indices && lists->vertex_count != sides))
        return FAIL(error, ERROR_FORMAT, "A mesh needs \"point3 P\" and \"integer indices\".");
    lists->corner_count = lists->indices ? lists->indices->numbers.count : sides;
    lists->normals = get_vertex_list(statement, "N", 3, lists->vertex_count);
    lists->uvs = get_vertex_list(statement, find_parameter(statement, "st") ? "st" : "uv", 2, lists->vertex_count);
    for (size_t i = 0; lists->indices && i < lists->corner_count; i++) {
        double index = lists->indices->numbers.at[i];
        if (index < 0 || index >= (double)lists->vertex_count)
            statement_fault(statement, lists->indices,
                            "has the index %.0f, which is out of range: there are %zu vertices.", index,
                            lists->vertex_count);
    }
    return !statement->failed;
}

static size_t corner_vertex(const MeshLists *lists, size_t corner) {
    return lists->indices ? (size_t)lists->indices->numbers.at[corner] : corner;
}

static bool create_mesh(Pbrt *pbrt, size_t vertex_count, size_t triangle_count, unsigned attributes, Mesh *mesh,
                        Error *error) {
    return importer_spend(pbrt->importer, BUDGET_VERTICES, vertex_count, error) &&
           importer_spend(pbrt->importer, BUDGET_TRIANGLES, triangle_count, error) &&
           mesh_create(mesh, u32(vertex_count), u32(triangle_count), attributes, NONE, error);
}

static void add_vertex(const MeshLists *lists, size_t source, f32 weight, Mesh *mesh, size_t vertex) {
    for (size_t c = 0; c < 3; c++) {
        mesh->positions[vertex][c] += f32(lists->positions->numbers.at[3 * source + c]) * weight;
        if (lists->normals) mesh->normals[vertex][c] += f32(lists->normals->numbers.at[3 * source + c]) * weight;
        if (lists->uvs && c < 2) mesh->uvs[0][vertex][c] += f32(lists->uvs->numbers.at[2 * source + c]) * weight;
    }
}

static bool read_triangles(Pbrt *pbrt, Statement *statement, Mesh *mesh, Error *error) {
    MeshLists lists;
    if (!get_mesh_lists(statement, 3, &lists, error) ||
        !create_mesh(pbrt, lists.vertex_count, lists.corner_count / 3,
                     (lists.normals ? MESH_NORMALS : 0) | (lists.uvs ? MESH_UV0 : 0), mesh, error))
        return false;
    for (size_t i = 0; i < lists.vertex_count; i++) add_vertex(&lists, i, 1, mesh, i);
    for (size_t i = 0; i < lists.corner_count; i++) mesh->triangles[i / 3][i % 3] = u32(corner_vertex(&lists, i));
    return true;
}

static bool patches_are_flat(const MeshLists *lists) {
    for (size_t first = 0; first < lists->corner_count; first += 4) {
        vec3 p[4];
        for (size_t i = 0; i < 4; i++)
            p[i] = vec3_from_numbers(lists->positions->numbers.at + 3 * corner_vertex(lists, first + i));
        vec3 normal = normalize_or(cross(p[1] - p[0], p[2] - p[0]), vec3(0));
        if (abs(dot(normal, p[3] - p[0])) > 1e-3f * length(p[3] - p[0])) return false;
    }
    return true;
}

static void add_patch(const MeshLists *lists, size_t patch, u32 steps, Mesh *mesh) {
    u32 side = steps + 1, (*triangle)[3] = mesh->triangles + patch * 2 * steps * steps;
    for (u32 i = 0; i < side * side; i++) {
        u32 vertex = u32(patch) * side * side + i, column = i % side, row = i / side;
        f32 u = f32(column) / f32(steps), v = f32(row) / f32(steps);
        for (size_t corner = 0; corner < 4; corner++)
            add_vertex(lists, corner_vertex(lists, 4 * patch + corner),
                       (corner & 1 ? u : 1 - u) * (corner & 2 ? v : 1 - v), mesh, vertex);
        if (!lists->uvs) mesh->uvs[0][vertex][0] = u, mesh->uvs[0][vertex][1] = v;
        if (column == steps || row == steps) continue;
        u32 corners[6] = {vertex, vertex + 1, vertex + side + 1, vertex, vertex + side + 1, vertex + side};
        memcpy(triangle, corners, sizeof corners);
        triangle += 2;
    }
}

static bool read_patches(Pbrt *pbrt, Statement *statement, Shape *shape, Error *error) {
    Mesh *mesh = &shape->mesh;
    MeshLists lists;
    if (!get_mesh_lists(statement, 4, &lists, error)) return false;
    size_t count = lists.corner_count / 4;
    u32 steps = patches_are_flat(&lists) ? 1 : count < 10000 ? PATCH_STEPS : 2;
    if (!create_mesh(pbrt, count * (steps + 1) * (steps + 1), count * 2 * steps * steps,
                     (lists.normals ? MESH_NORMALS : 0) | MESH_UV0, mesh, error))
        return false;
    shape->patch_triangle_count = 2 * steps * steps;
    for (size_t patch = 0; patch < count; patch++) add_patch(&lists, patch, steps, mesh);
    return true;
}

static bool read_quadric(Statement *statement, Shape *shape, Error *error) {
    f32 radius = get_number(statement, "radius", 1);
    if (!(radius > 0)) return FAIL(error, ERROR_FORMAT, "The radius must be positive.");
    shape->turns = saturate(get_number(statement, "phimax", 360) / 360);
    vec3 offset = vec3(0), scale = vec3(radius);
    if (shape->kind == SHAPE_DISK) {
        offset.z = get_number(statement, "height", 0);
        shape->inner_radius = saturate(get_number(statement, "innerradius", 0) / radius);
    } else {
        f32 reach = shape->kind == SHAPE_SPHERE ? radius : 1;
        f32 first = get_number(statement, "zmin", -reach), second = get_number(statement, "zmax", reach);
        f32 limit = shape->kind == SHAPE_SPHERE ? 1 : 1e12f;
        shape->low = clamp(min(first, second) / radius, -limit, limit);
        shape->high = clamp(max(first, second) / radius, -limit, limit);
    }
    shape->transform = transform_multiply(shape->transform, transform_compose(offset, vec4(0), scale));
    return true;
}

static bool read_geometry(Pbrt *pbrt, Statement *statement, Shape *shape, Error *error) {
    static const char *const quadrics[] = {
        [SHAPE_SPHERE] = "sphere", [SHAPE_DISK] = "disk", [SHAPE_CYLINDER] = "cylinder"};
    const char *type = statement->names[0];
    for (ShapeKind kind = SHAPE_SPHERE; kind <= SHAPE_CYLINDER; kind++) {
        if (strcmp(type, quadrics[kind]) != 0) continue;
        shape->kind = kind;
        return read_quadric(statement, shape, error);
    }
    if (strcmp(type, "plymesh") == 0) {
        const char *reference = get_string(statement, "filename", "");
        if (!*reference) return FAIL(error, ERROR_FORMAT, "A PLY mesh needs a \"string filename\".");
        shape->kind = SHAPE_PLY;
        if (find_parameter(statement, "displacement"))
            shape->displacement = get_scalar_texture(pbrt, statement, "displacement", 0);
        shape->edge_length = get_number(statement, "edgelength", 1);
        shape->path = pbrt_locate(pbrt, reference, error);
        return shape->path && importer_note_file(pbrt->importer, shape->path, error);
    }
    if (strcmp(type, "bilinearmesh") == 0) return read_patches(pbrt, statement, shape, error);
    bool is_subdivided = strcmp(type, "loopsubdiv") == 0;
    if (!is_subdivided && strcmp(type, "trianglemesh") != 0)
        return FAIL(error, ERROR_FORMAT, "\"%s\" is not a shape of pbrt-v4.", type);
    if (is_subdivided) shape->level_count = u32(clamp(get_number(statement, "levels", 3), 0.0f, f32(UINT8_MAX)));
    return read_triangles(pbrt, statement, &shape->mesh, error);
}

bool pbrt_shape(Pbrt *pbrt, Statement *statement, Error *error) {
    if (strcmp(statement->names[0], "curve") == 0) {
        pbrt_warn(pbrt, statement->place, "Curves are left out.");
        return pbrt_ignore(pbrt, statement, error);
    }
    const GraphicsState *state = &pbrt->state;
    Shape shape = {.place = statement->place,
                   .transform = state->transform,
                   .reversed = state->reversed,
                   .surface = state->surface,
                   .power = state->power,
                   .displacement = NONE,
                   .object = pbrt->open_object,
                   .scene_mesh = NONE};
    if (find_parameter(statement, "alpha")) {
        u32 alpha = get_scalar_texture(pbrt, statement, "alpha", 1);
        const TextureNode *node = &pbrt->textures.nodes.at[alpha];
        if (node->kind != NODE_CONSTANT || node->value.x < 1) shape.surface.alpha = alpha;
    }
    return (shape.object != NONE || importer_spend(pbrt->importer, BUDGET_INSTANCES, 1, error)) &&
           ARRAY_PUSH(&pbrt->shapes, error, shape) &&
           read_geometry(pbrt, statement, &pbrt->shapes.at[pbrt->shapes.count - 1], error);
}
