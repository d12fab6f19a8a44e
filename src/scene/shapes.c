#include "scene/shapes.h"

#include <string.h>

static void set_vertex(Mesh *mesh, u32 index, vec3 position, vec3 normal, vec2 uv) {
    vec3_store(mesh->positions[index], position);
    vec3_store(mesh->normals[index], normal);
    mesh->uvs[0][index][0] = uv.x;
    mesh->uvs[0][index][1] = uv.y;
}

static void set_square(Mesh *mesh, u32 index, vec3 center, vec3 across, vec3 up) {
    u32 first = 4 * index;
    for (u32 i = 0; i < 4; i++) {
        vec2 uv = vec2(f32(i & 1), f32(i >> 1));
        set_vertex(mesh, first + i, center + across * (uv.x - 0.5f) + up * (0.5f - uv.y), cross(across, up), uv);
    }
    u32 corners[6] = {first, first + 2, first + 1, first + 1, first + 2, first + 3};
    memcpy(&mesh->triangles[2 * index], corners, sizeof corners);
}

bool shape_quad(Mesh *mesh, u32 material, Error *error) {
    if (!mesh_create(mesh, 4, 2, MESH_NORMALS | MESH_UV0, material, error)) return false;
    set_square(mesh, 0, vec3(0), vec3(1, 0, 0), vec3(0, 1, 0));
    mesh_update_bounds(mesh);
    return true;
}

bool shape_disc(Mesh *mesh, u32 corners, u32 material, Error *error) {
    if (!mesh_create(mesh, corners + 1, corners, MESH_NORMALS | MESH_UV0, material, error)) return false;
    f32 step = 2 * PI / f32(corners), radius = sqrt(step / sin(step));
    set_vertex(mesh, corners, vec3(0), vec3(0, 0, 1), vec2(0.5f));
    for (u32 i = 0; i < corners; i++) {
        vec2 corner = vec2(cos(step * f32(i)), sin(step * f32(i))) * radius;
        set_vertex(mesh, i, vec3(corner, 0), vec3(0, 0, 1), 0.5f + corner * vec2(0.5f, -0.5f));
        memcpy(mesh->triangles[i], (u32[]){corners, i, (i + 1) % corners}, sizeof *mesh->triangles);
    }
    mesh_update_bounds(mesh);
    return true;
}

bool shape_box(Mesh *mesh, u32 material, Error *error) {
    if (!mesh_create(mesh, 24, 12, MESH_NORMALS | MESH_UV0, material, error)) return false;
    for (u32 face = 0; face < 6; face++) {
        vec3 normal = vec3(0), up = face / 2 == 1 ? vec3(0, 0, 1) : vec3(0, 1, 0);
        normal[face / 2] = face & 1 ? -1 : 1;
        set_square(mesh, face, normal * 0.5f, cross(up, normal), up);
    }
    mesh_update_bounds(mesh);
    return true;
}

static void add_triangle_with_area(Mesh *mesh, u32 a, u32 b, u32 c) {
    u32 corners[3] = {a, b, c};
    for (int i = 0; i < 3; i++) {
        vec3 edge = vec3_load(mesh->positions[corners[i]]) - vec3_load(mesh->positions[corners[(i + 1) % 3]]);
        if (max_component(abs(edge)) == 0) return;
    }
    memcpy(mesh->triangles[mesh->triangle_count++], corners, sizeof corners);
}

bool shape_lathe(Mesh *mesh, const ProfilePoint *profile, u32 point_count, u32 segments, f32 turns, u32 material,
                 Error *error) {
    u32 stride = segments + 1;
    if (!mesh_create(mesh, point_count * stride, 2 * (point_count - 1) * segments, MESH_NORMALS | MESH_UV0, material,
                     error))
        return false;
    for (u32 column = 0; column < stride; column++) {
        f32 u = f32(column) / f32(segments), angle = 2 * PI * fract(u * turns);
        vec3 sweep = vec3(cos(angle), 1, sin(angle));
        for (u32 row = 0; row < point_count; row++)
            set_vertex(mesh, row * stride + column, profile[row].position.xyx * sweep, profile[row].normal.xyx * sweep,
                       vec2(u, profile[row].v));
    }
    mesh->triangle_count = 0;
    for (u32 row = 0; row + 1 < point_count; row++)
        for (u32 corner = row * stride; corner < row * stride + segments; corner++) {
            add_triangle_with_area(mesh, corner, corner + 1, corner + stride);
            add_triangle_with_area(mesh, corner + 1, corner + stride + 1, corner + stride);
        }
    mesh->parts.at[0].triangle_count = mesh->triangle_count;
    mesh_update_bounds(mesh);
    return true;
}

bool shape_sphere_band(Mesh *mesh, u32 rings, f32 from, f32 to, f32 turns, u32 material, Error *error) {
    ProfilePoint *profile = NULL;
    if (!ALLOCATE(profile, rings + 1, error)) return false;
    for (u32 i = 0; i <= rings; i++) {
        f32 v = f32(i) / f32(rings), angle = mix(from, to, v);
        vec2 point = vec2(max(sin(angle), 0.0f), cos(angle)); /* the float nearest pi has a negative sine */
        profile[i] = (ProfilePoint){point, point, v};
    }
    bool ok = shape_lathe(mesh, profile, rings + 1, 2 * rings, turns, material, error);
    free(profile);
    return ok;
}

bool shape_sphere(Mesh *mesh, u32 rings, u32 material, Error *error) {
    return shape_sphere_band(mesh, rings, 0, PI, 1, material, error);
}

bool shape_sweep(Mesh *mesh, f32 depth, f32 radius, u32 material, Error *error) {
    enum { CURVE_SEGMENTS = 32, ROWS = CURVE_SEGMENTS + 3 };
    if (!mesh_create(mesh, 2 * ROWS, 2 * (ROWS - 1), MESH_NORMALS, material, error)) return false;
    for (u32 row = 0; row < ROWS; row++) {
        f32 angle = PI / 2 * saturate((f32(row) - 1) / CURVE_SEGMENTS);
        vec3 normal = vec3(0, cos(angle), -sin(angle)), point = vec3(0, radius, depth) - normal * radius;
        if (row == 0) point.z = -1;
        if (row == ROWS - 1) point.y = 1;
        for (u32 side = 0, vertex = 2 * row; side < 2; side++, vertex++) {
            vec3_store(mesh->positions[vertex], point + vec3(side ? 1 : -1, 0, 0));
            vec3_store(mesh->normals[vertex], normal);
            if (row == ROWS - 1) continue;
            u32 *corners = mesh->triangles[vertex];
            corners[0] = vertex;
            corners[1] = vertex + 2 - side;
            corners[2] = vertex + 1 + side;
        }
    }
    mesh_update_bounds(mesh);
    return true;
}
