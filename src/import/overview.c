/* A first camera for scenes whose default view would show nothing. */
#include "import/importer.h"
#include "import/triangle_ray.h"
#include "scene/rig.h"

/* Whether the first triangle that a ray meets has its back to it. */
static bool meets_a_back(const Scene *scene, vec3 world_origin, vec3 world_direction) {
    f32 nearest = INFINITY;
    bool back = false;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const Mesh *mesh = &scene->meshes.at[scene->instances.at[i].mesh];
        Transform to_mesh;
        if (!transform_invert(scene->instances.at[i].to_world, &to_mesh)) continue;
        vec3 origin = transform_point(to_mesh, world_origin), direction = transform_vector(to_mesh, world_direction);
        for (u32 t = 0; t < mesh->triangle_count; t++) {
            Triangle triangle = mesh_triangle(mesh, t);
            f32 distance = triangle_distance(triangle, origin, direction);
            if (distance >= nearest) continue;
            nearest = distance;
            back = dot(direction, cross(triangle.first, triangle.second)) > 0;
        }
    }
    return back;
}

bool scene_buries(const Scene *scene, vec3 point, CameraAxes axes) {
    const vec3 ways[] = {axes.forward, -axes.forward, axes.up, -axes.up, axes.right, -axes.right};
    size_t open = 0; /* few meshes are quite closed */
    for (size_t i = 0; i < COUNT_OF(ways) && open < 3; i++) open += !meets_a_back(scene, point, ways[i]);
    return open < 3;
}

static bool add_first_camera(Scene *scene, f32 yaw, f32 pitch, Error *error) {
    Camera camera = {.yaw = yaw, .pitch = pitch, .fov_degrees = 60};
    camera_frame(&camera, scene_bounds(scene), 1, 1.2f);
    if (!scene_add_camera(scene, "Overview", camera, error)) return false;
    SceneCamera added = scene->cameras.at[scene->cameras.count - 1];
    for (size_t i = scene->cameras.count - 1; i > 0; i--) scene->cameras.at[i] = scene->cameras.at[i - 1];
    scene->cameras.at[0] = added;
    for (size_t i = 0; scene->rig && i < scene->rig->attachments.count; i++)
        scene->rig->attachments.at[i].index += scene->rig->attachments.at[i].kind == ATTACHED_CAMERA;
    return true;
}

bool importer_face_flat_scene(Importer *importer, Error *error) {
    if (importer->scene->cameras.count) return true;
    Bounds bounds = scene_bounds(importer->scene);
    vec3 size = bounds.high - bounds.low;
    if (bounds_are_empty(bounds) || !(min(size.x, size.y) < 1e-4f * size.z)) return true;
    return size.x < size.y ? add_first_camera(importer->scene, -PI / 2, 0, error)
                           : add_first_camera(importer->scene, 0, -PI / 4, error);
}

bool importer_replace_buried_camera(Importer *importer, Error *error) {
    Scene *scene = importer->scene;
    const Camera *first = scene->cameras.count ? &scene->cameras.at[0].camera : NULL;
    if (!first || !scene_buries(scene, vec3_load(first->position), camera_axes(first))) return true;
    importer_warn(importer, "%s: The camera \"%s\" is inside a solid, so an overview is put before it.", importer->path,
                  scene->cameras.at[0].name);
    return add_first_camera(scene, 0, -0.2f, error);
}
