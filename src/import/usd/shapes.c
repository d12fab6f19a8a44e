/* The basic shapes, and those of disk and cylinder lights. */
#include "scene/shapes.h"
#include "base/hash.h"
#include "import/usd/usd.h"

/* A stage with very many different shapes gets coarser ones. */
enum { FINE_RINGS = 48, COARSE_RINGS = 12, FINE_SHAPE_LIMIT = 256 };

typedef enum { SHAPE_CUBE, SHAPE_PLANE, SHAPE_SPHERE, SHAPE_CAPSULE, SHAPE_CYLINDER, SHAPE_DISK, SHAPE_TUBE } ShapeKind;

/* Each dimension is an attribute, or 0. */
static const struct {
    const char *type;
    ShapeKind kind;
    const char *bottom, *top, *height;
} shapes[] = {
    {"Cube", SHAPE_CUBE, "size", NULL, NULL},
    {"Plane", SHAPE_PLANE, "width", "length", NULL},
    {"Sphere", SHAPE_SPHERE, "radius", "radius", NULL},
    {"Capsule", SHAPE_CAPSULE, "radius", "radius", "height"},
    {"Capsule_1", SHAPE_CAPSULE, "radiusBottom", "radiusTop", "height"},
    {"Cylinder", SHAPE_CYLINDER, "radius", "radius", "height"},
    {"Cylinder_1", SHAPE_CYLINDER, "radiusBottom", "radiusTop", "height"},
    {"Cone", SHAPE_CYLINDER, "radius", NULL, "height"},
    /* These are of unit size, and scaled by their frames. */
    {"disk", SHAPE_DISK, NULL, NULL, NULL},
    {"tube", SHAPE_TUBE, NULL, NULL, NULL},
};

typedef struct {
    ShapeKind kind;
    f32 bottom, top, height;
    u32 axis;
} Shape;

static size_t find_shape(const char *type) {
    size_t index = 0;
    while (index < COUNT_OF(shapes) && strcmp(shapes[index].type, type) != 0) index++;
    return index;
}

bool usd_is_shape(const char *type) { return find_shape(type) < COUNT_OF(shapes); }

static f32 dimension(Usd *usd, const char *prim, const char *name) {
    return name ? abs(usd_number(usd, prim, name, 1)) : 0;
}

static Shape read_shape(Usd *usd, const char *prim, const char *type) {
    size_t index = find_shape(type);
    char axis = *usd_text(usd, prim, "axis", shapes[index].kind == SHAPE_TUBE ? "X" : "Z");
    return (Shape){shapes[index].kind, dimension(usd, prim, shapes[index].bottom),
                   dimension(usd, prim, shapes[index].top), dimension(usd, prim, shapes[index].height),
                   axis == 'X'   ? 0
                   : axis == 'Y' ? 1
                                 : 2};
}

uint64_t usd_hash_shape(Usd *usd, const char *prim, const char *type) {
    Shape shape = read_shape(usd, prim, type);
    return hash_bytes(0, &shape, sizeof shape);
}

/* Each is given from the top down, with v running up. */
static u32 capsule_profile(Shape shape, u32 rings, ProfilePoint *profile) {
    u32 count = 0;
    for (u32 half = 0; half < 2; half++)
        for (u32 ring = half && shape.height == 0; ring <= rings / 2; ring++) {
            f32 turn = f32(half) / 2 + f32(ring) / f32(rings);
            vec2 normal = vec2(turn == 0 || turn == 1 ? 0 : sin(turn * PI), cos(turn * PI));
            vec2 position = normal * (half ? shape.bottom : shape.top) + vec2(0, half ? -0.5f : 0.5f) * shape.height;
            profile[count++] = (ProfilePoint){position, normal, 1 - turn};
        }
    return count;
}

static u32 cylinder_profile(Shape shape, ProfilePoint *profile) {
    f32 half = shape.height / 2;
    vec2 side = normalize_or(vec3(shape.height, shape.bottom - shape.top, 0), vec3(1, 0, 0)).xy;
    const ProfilePoint points[] = {
        {{0, half}, {0, 1}, 1},           {{shape.top, half}, {0, 1}, 1},      {{shape.top, half}, side, 1},
        {{shape.bottom, -half}, side, 0}, {{shape.bottom, -half}, {0, -1}, 0}, {{0, -half}, {0, -1}, 0}};
    u32 first = shape.top > 0 ? 0 : 2, count = COUNT_OF(points) - first;
    memcpy(profile, points + first, count * sizeof *points);
    return count;
}

/* Round the Y axis. */
static bool make_round(Shape shape, u32 rings, Mesh *mesh, Error *error) {
    ProfilePoint profile[FINE_RINGS + 2] = {{{1, 0.5f}, {1, 0}, 1}, {{1, -0.5f}, {1, 0}, 0}};
    u32 count = 2;
    if (shape.kind == SHAPE_DISK)
        profile[0] = (ProfilePoint){{1, 0}, {0, -1}, 1}, profile[1] = (ProfilePoint){{0, 0}, {0, -1}, 0};
    if (shape.kind == SHAPE_CYLINDER) count = cylinder_profile(shape, profile);
    if (shape.kind == SHAPE_SPHERE || shape.kind == SHAPE_CAPSULE) count = capsule_profile(shape, rings, profile);
    return shape_lathe(mesh, profile, count, 2 * rings, 1, NONE, error);
}

static bool make_mesh(Shape shape, u32 rings, Mesh *mesh, Error *error) {
    const vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    vec3 up = axes[shape.axis];
    if (shape.kind != SHAPE_CUBE && shape.kind != SHAPE_PLANE) {
        if (!make_round(shape, rings, mesh, error)) return false;
        mesh_transform(mesh,
                       transform_from_columns(axes[(shape.axis + 2) % 3], up, axes[(shape.axis + 1) % 3], vec3(0)));
        return true;
    }
    if (!(shape.kind == SHAPE_CUBE ? shape_box : shape_quad)(mesh, NONE, error)) return false;
    for (u32 i = 0; i < mesh->vertex_count; i++) mesh->uvs[0][i][1] = 1 - mesh->uvs[0][i][1];
    vec3 across = shape.axis == 0 ? -axes[2] : axes[0];
    mesh_transform(mesh, shape.kind == SHAPE_CUBE ? transform_compose(vec3(0), vec4(0, 0, 0, 1), vec3(shape.bottom))
                                                  : transform_from_columns(across * shape.bottom,
                                                                           cross(up, across) * shape.top, up, vec3(0)));
    return true;
}

bool usd_read_shape(Usd *usd, const char *prim, const char *type, Geometry *geometry, Error *error) {
    Mesh mesh;
    u32 rings = usd->shape_count++ < FINE_SHAPE_LIMIT ? FINE_RINGS : COARSE_RINGS;
    if (!make_mesh(read_shape(usd, prim, type), rings, &mesh, error)) return false;
    bool ok = polygons_from_mesh(&mesh, &geometry->polygons, error);
    mesh_free(&mesh);
    return ok;
}
