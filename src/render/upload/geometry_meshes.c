/* The vertices, triangles and parts of meshes. */
#include "base/parallel.h"
#include "render/upload/coplanar/coplanar.h"
#include "render/upload/geometry_steps.h"

bool add_place(Geometry *geometry, const Mesh *mesh, u32 original, Error *error) {
    MeshPlace place = {.mesh = mesh,
                       .mesh_id = mesh->id,
                       .blas = NONE,
                       .owner = NONE,
                       .original = original,
                       .triangle_count = mesh->triangle_count,
                       .part_count = (u32)mesh->parts.count};
    return ARRAY_PUSH(&geometry->lifts, error, (MeshLift){}) && ARRAY_PUSH(&geometry->places, error, place);
}

static bool is_new(const Geometry *geometry, u32 place) {
    return place != NONE && geometry->places.at[place].blas == NONE && geometry->places.at[place].original == NONE;
}

/* In the present pose. Flat lights take part, since they are often set flush with a ceiling. */
bool separate_new_places(Geometry *geometry, const Scene *scene, Error *error) {
    ARRAY(Placement) placements = {};
    bool ok = true;
    for (u32 i = 0; ok && i < scene->instances.count; i++) {
        u32 place = geometry->standings.at[i].place;
        Transform *to_world = &scene->instances.at[i].to_world;
        if (is_new(geometry, place) && transform_invert(*to_world, &(Transform){}))
            ok = ARRAY_PUSH(&placements, error,
                            (Placement){*to_world, geometry->places.at[place].mesh, place, &geometry->shifts.at[i]});
    }
    for (u32 i = 0; ok && i < scene->lights.count; i++) {
        const SceneLight *light = &scene->lights.at[i];
        u32 place = shape_place(geometry, light);
        if (light_is_flat(light->type) && is_new(geometry, place) &&
            transform_invert(shape_transform(light), &(Transform){}))
            ok = ARRAY_PUSH(&placements, error,
                            (Placement){shape_transform(light), geometry->places.at[place].mesh, place, NULL});
    }
    ok = ok && coplanar_separate(scene, placements.at, (u32)placements.count, geometry->lifts.at,
                                 (u32)geometry->places.count, error);
    ARRAY_FREE(&placements);
    return ok;
}

void allot_vertices(Geometry *geometry, u32 index) {
    MeshPlace *place = &geometry->places.at[index];
    place->first_vertex = geometry->traced.vertex_count;
    place->vertex_count = place->mesh->vertex_count + geometry->lifts.at[index].copy_count;
    geometry->traced.vertex_count += place->vertex_count;
}

void allot_triangles(Geometry *geometry, MeshPlace *place) {
    TracedScene *traced = &geometry->traced;
    place->first_triangle = traced->triangle_count;
    place->first_part = traced->part_count;
    traced->triangle_count += place->triangle_count;
    traced->part_count += place->part_count;
}

void allot_blas(Geometry *geometry, MeshPlace *place) {
    place->blas = geometry->traced.blas_count++;
    geometry->blases[place->blas] =
        (TracedBlas){place->first_part, place->part_count, .deforms = place->mesh && place->mesh->deforms};
}

static u32 packed_or_none(vec3 direction) {
    vec3 unit = normalize_or(direction, vec3(0.0f));
    return dot(unit, unit) > 0 ? pack_direction(unit) : NONE;
}

static void fill_vertices(Vertex *vertices, const Mesh *mesh, MeshLift *lift, Transform to_world) {
    lift_update(lift, mesh);
    Transform to_object = transform_identity();
    transform_invert(to_world, &to_object);
    f32 size = cbrtf(transform_determinant(to_world));
    for (u32 index = 0; index < mesh->vertex_count + lift->copy_count; index++) {
        u32 i = lift_original(lift, mesh, index);
        u32 normal =
            mesh->normals ? packed_or_none(transform_normal(to_object, vec3_load(mesh->normals[i])) * abs(size)) : NONE;
        vec3 position = vec3_load(mesh->positions[i]);
        if (lift->offsets) position += lift->offsets[lift->leaders[index]];
        position = clamp(transform_point(to_world, position), -GEOMETRY_REACH, GEOMETRY_REACH);
        Vertex vertex = {pack_vector(position, normal), .tangent = NONE, .color = NONE};
        if (mesh->uvs[0]) vertex.uv = vec2(mesh->uvs[0][i][0], mesh->uvs[0][i][1]);
        if (mesh->tangents) vertex.tangent = packed_or_none(transform_vector(to_world, vec3_load(mesh->tangents[i])));
        if (mesh->tangents && vertex.tangent != NONE)
            vertex.tangent = (vertex.tangent & ~1u) | (mesh->tangents[i][3] * size < 0);
        if (mesh->colors)
            vertex.color = packUnorm4x8(sqrt(clamp(vec4(vec3_load(mesh->colors[i]), mesh->colors[i][3]), 0.0f, 1.0f)));
        vertices[index] = vertex;
    }
}

typedef struct {
    Geometry *geometry;
    const TracedScene *before;
    vec2 *second_uvs; /* of the new vertices */
} Filling;

static bool is_unfilled(const Filling *filling, const MeshPlace *place) {
    return place->blas != NONE && place->first_part >= filling->before->part_count;
}

static void fill_mesh(void *context, size_t index) {
    const Filling *filling = context;
    Geometry *geometry = filling->geometry;
    MeshPlace place = geometry->places.at[index];
    if (!is_unfilled(filling, &place) || place.original != NONE) return;
    const Mesh *mesh = place.mesh;
    MeshLift *lift = &geometry->lifts.at[index];
    Transform to_world = place.is_baked ? place.baked : transform_identity();
    bool mirrors = transform_determinant(to_world) < 0;
    fill_vertices(geometry->vertices + place.first_vertex, mesh, lift, to_world);
    for (u32 i = 0; filling->second_uvs && i < place.vertex_count; i++) {
        const f32 *uv = mesh->uvs[1] ? mesh->uvs[1][lift_original(lift, mesh, i)] : NULL;
        filling->second_uvs[place.first_vertex - filling->before->vertex_count + i] =
            uv ? vec2(uv[0], uv[1]) : geometry->vertices[place.first_vertex + i].uv;
    }
    for (u32 p = 0; p < mesh->parts.count; p++) {
        MeshPart part = mesh->parts.at[p];
        u32 first = place.first_triangle + part.first_triangle;
        geometry->parts[place.first_part + p] =
            (Part){part.material, first, NONE, place.owner != NONE ? place.owner : 0,
                   .clearance = lift->clearances ? lift->clearances[p] : 0};
        geometry->traced_parts[place.first_part + p] = (TracedPart){first, part.triangle_count, .opaque = true};
        for (u32 i = 0; i < part.triangle_count; i++) {
            const u32 *corners = (lift->triangles ? lift->triangles : mesh->triangles)[part.first_triangle + i];
            uvec4 triangle =
                uvec4(corners[0], corners[mirrors ? 2 : 1], corners[mirrors ? 1 : 2], 0) + place.first_vertex;
            triangle.w = place.first_part + p;
            geometry->triangles[first + i] = triangle;
        }
    }
}

/* A triangle names its part, so a mesh with other materials needs triangles of its own. */
static void fill_copy(Geometry *geometry, const MeshPlace *place) {
    const MeshPlace *original = &geometry->places.at[place->original];
    for (u32 i = 0; i < place->triangle_count; i++)
        geometry->triangles[place->first_triangle + i] = geometry->triangles[original->first_triangle + i] +
                                                         uvec4(0, 0, 0, place->first_part - original->first_part);
    for (u32 p = 0; p < place->part_count; p++) {
        Part *part = &geometry->parts[place->first_part + p];
        *part = geometry->parts[original->first_part + p];
        part->first_triangle += place->first_triangle - original->first_triangle;
        geometry->traced_parts[place->first_part + p] =
            (TracedPart){part->first_triangle, place->mesh->parts.at[p].triangle_count, .opaque = true};
    }
}

static void write_elements(Geometry *geometry, Device *device, u32 buffer, const void *elements, size_t size, u32 first,
                           u32 count) {
    device_write(device, geometry->buffers[buffer].buffer, first * size, elements, count * size);
}

bool upload_meshes(Geometry *geometry, Device *device, const TracedScene *before, Error *error) {
    u32 vertex_count = geometry->traced.vertex_count - before->vertex_count,
        triangle_count = geometry->traced.triangle_count - before->triangle_count;
    Filling filling = {geometry, before, NULL};
    if (!triangle_count) return true;
    if (geometry->has_second_uvs && !ALLOCATE(filling.second_uvs, vertex_count, error)) return false;
    parallel_for(geometry->places.count, fill_mesh, &filling);
    for (const MeshPlace *place = geometry->places.at; place < geometry->places.at + geometry->places.count; place++)
        if (is_unfilled(&filling, place) && place->original != NONE) fill_copy(geometry, place);
    if (filling.second_uvs)
        write_elements(geometry, device, GEOMETRY_SECOND_UVS, filling.second_uvs, sizeof(vec2), before->vertex_count,
                       vertex_count);
    write_elements(geometry, device, GEOMETRY_VERTICES, geometry->vertices + before->vertex_count, sizeof(Vertex),
                   before->vertex_count, vertex_count);
    write_elements(geometry, device, GEOMETRY_TRIANGLES, geometry->triangles + before->triangle_count, sizeof(uvec4),
                   before->triangle_count, triangle_count);
    free(filling.second_uvs);
    return true;
}

void geometry_deform(Geometry *geometry, Device *device, u32 mesh) {
    u32 index = geometry->mesh_places.at[mesh];
    const MeshPlace *place = &geometry->places.at[index];
    if (place->blas == NONE) return;
    Vertex *vertices = geometry->vertices + place->first_vertex;
    fill_vertices(vertices, place->mesh, &geometry->lifts.at[index], transform_identity());
    write_elements(geometry, device, GEOMETRY_VERTICES, vertices, sizeof *vertices, place->first_vertex,
                   place->vertex_count);
    geometry->changes.blases[place->blas] |= BLAS_DEFORMED;
    geometry->previous_differs = true;
}

/* The parts of a mesh that is gone get the lights' material, which is always there. */
void geometry_set_materials(Geometry *geometry, const Scene *scene) {
    u32 light_material = (u32)scene->materials.count;
    for (size_t i = 0; i < COUNT_OF(geometry->light_shapes); i++)
        geometry->light_shapes[i].parts.at[0].material = light_material;
    for (const MeshPlace *place = geometry->places.at; place < geometry->places.at + geometry->places.count; place++)
        for (u32 p = 0; place->blas != NONE && p < place->part_count; p++)
            geometry->parts[place->first_part + p].material =
                place->mesh ? place->mesh->parts.at[p].material : light_material;
}

bool geometry_set_opacity(Geometry *geometry, const Material *materials, Error *error) {
    for (const MeshPlace *place = geometry->places.at; place < geometry->places.at + geometry->places.count; place++) {
        if (place->blas == NONE || !place->mesh) continue;
        for (u32 i = place->first_part; i < place->first_part + place->part_count; i++) {
            bool opaque = !has_flag(materials[geometry->parts[i].material].flags, MATERIAL_NEEDS_ANY_HIT);
            if (geometry->traced_parts[i].opaque == opaque) continue;
            geometry->traced_parts[i].opaque = opaque;
            if (!geometry->acceleration) continue;
            geometry->changes.blases[place->blas] |= BLAS_PARTS_CHANGED;
            geometry->is_patched = true;
            if (!ARRAY_PUSH(&geometry->changes.reshaded_parts, error, i)) return false;
        }
    }
    return true;
}
