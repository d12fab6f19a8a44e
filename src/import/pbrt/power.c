/* The "power" of an area light. pbrt makes a light of each triangle, bilinear patch or quadric, and gives each the
 * whole power, so a small one is brighter. Those of nearly one area share a material. */
#include "import/pbrt/pbrt.h"
#include "import/triangle_ray.h"

#include <string.h>

static constexpr f32 AREA_TOLERANCE = 1.01f;

typedef struct {
    f32 area;
    u32 first_triangle;
} Piece;

vec3 radiance_for_power(const Shape *shape, f32 area) {
    f32 gain = shape->power > 0 ? ratio(shape->power, PI * area * (shape->surface.two_sided ? 2.0f : 1.0f)) : 1;
    return min(shape->surface.radiance * min(gain, 1e18f), vec3(1e18f));
}

static Piece measure_piece(const Shape *shape, u32 first_triangle, u32 triangle_count) {
    double area = 0;
    for (u32 i = 0; i < triangle_count; i++) {
        Triangle triangle = mesh_triangle(&shape->mesh, first_triangle + i);
        area += length(cross(transform_vector(shape->transform, triangle.first),
                             transform_vector(shape->transform, triangle.second))) /
                2;
    }
    return (Piece){area < FAR ? f32(area) : FAR, first_triangle};
}

static int compare_pieces(const void *left, const void *right) {
    const Piece *a = left, *b = right;
    if (a->area != b->area) return a->area < b->area ? -1 : 1;
    return a->first_triangle < b->first_triangle ? -1 : 1;
}

/* Takes pieces in the order of their areas, which is also that of the mesh's triangles. */
static bool make_parts(Pbrt *pbrt, Shape *shape, const Piece *pieces, u32 count, u32 piece_size, Error *error) {
    ImageRange image = {.mean_luminance = 1};
    if (shape->surface.emission_image != NONE &&
        !texture_measure(pbrt->importer, &pbrt->textures,
                         pbrt->textures.nodes.at[shape->surface.emission_image].binding, &image, error))
        return false;
    shape->mesh.parts.count = 0;
    for (u32 first = 0, end; first < count; first = end) {
        double area = 0;
        for (end = first; end < count && pieces[end].area <= pieces[first].area * AREA_TOLERANCE; end++)
            area += pieces[end].area;
        Surface surface = shape->surface;
        surface.radiance = radiance_for_power(shape, f32(area / (end - first)) * image.mean_luminance);
        MeshPart part = {.first_triangle = first * piece_size, .triangle_count = (end - first) * piece_size};
        if (!pbrt_surface_material(pbrt, surface, &part.material, error) ||
            !ARRAY_PUSH(&shape->mesh.parts, error, part))
            return false;
    }
    return true;
}

bool pbrt_apply_power(Pbrt *pbrt, Shape *shape, Error *error) {
    Mesh *mesh = &shape->mesh;
    u32 piece_size = shape->kind > SHAPE_PLY ? mesh->triangle_count : max(shape->patch_triangle_count, 1u);
    u32 count = mesh->triangle_count / piece_size;
    if (shape->kind == SHAPE_PLY)
        pbrt_warn(pbrt, shape->place, "Each triangle of a PLY mesh gets the \"power\", so a quad gets it twice.");
    Piece *pieces = NULL;
    uint32_t (*unsorted)[3] = memory_copy(mesh->triangles, mesh->triangle_count, sizeof *unsorted, error);
    bool ok = unsorted && ALLOCATE(pieces, count, error);
    if (ok) {
        for (u32 i = 0; i < count; i++) pieces[i] = measure_piece(shape, i * piece_size, piece_size);
        qsort(pieces, count, sizeof *pieces, compare_pieces);
        for (size_t i = 0; i < count; i++)
            memcpy(mesh->triangles[i * piece_size], unsorted[pieces[i].first_triangle], piece_size * sizeof *unsorted);
        ok = make_parts(pbrt, shape, pieces, count, piece_size, error);
    }
    free(unsorted);
    free(pieces);
    return ok;
}
