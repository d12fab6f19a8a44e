/* Finds a scene whose lights all lie outside a shell round its camera, such as a sky dome that is not emissive. Random
 * walks look for a way out among the large opaque meshes. Leaving out the small ones can only open ways. */
#include "import/importer.h"
#include "import/triangle_ray.h"

enum { WALL_LIMIT = 1 << 18, GROUP_SIZE = 64, WALK_COUNT = 512, WALK_LENGTH = 16 };
enum { LIGHT_PROBE_LIMIT = 64, PROBES_OF_A_PART = 8 };
static constexpr f32 LEAST_WALL_SIZE = 0.25f, SURFACE_OFFSET = 1e-4f; /* as shares of the scene's diagonal */

typedef struct {
    Triangle triangle; /* in the world */
    u32 instance;
    bool culls_back;
} Wall;

typedef struct {
    ARRAY(Wall) walls;
    ARRAY(Bounds) groups; /* of each GROUP_SIZE walls */
    f32 size;
} Shell;

static bool stops_light(const SceneMaterial *material) {
    return (material->kind == MATERIAL_LAYERED || material->kind == MATERIAL_UNLIT) && !material->invisible &&
           material->alpha_mode == ALPHA_OPAQUE && material->transmission + material->diffuse_transmission <= 0;
}

static Triangle world_triangle(const Scene *scene, const SceneInstance *instance, u32 index) {
    Triangle own = mesh_triangle(&scene->meshes.at[instance->mesh], index);
    Transform to_world = instance->to_world;
    bool mirrors = transform_determinant(to_world) < 0;
    return (Triangle){transform_point(to_world, own.corner),
                      transform_vector(to_world, mirrors ? own.second : own.first),
                      transform_vector(to_world, mirrors ? own.first : own.second)};
}

static vec3 front_of(Triangle triangle) { return normalize_or(cross(triangle.first, triangle.second), vec3(0, 1, 0)); }

static bool add_wall(Shell *shell, Wall wall, Error *error) {
    if (shell->walls.count % GROUP_SIZE == 0 && !ARRAY_PUSH(&shell->groups, error, bounds_empty())) return false;
    Bounds *group = &shell->groups.at[shell->groups.count - 1];
    vec3 corner = wall.triangle.corner;
    *group =
        bounds_add(bounds_add(bounds_add(*group, corner), corner + wall.triangle.first), corner + wall.triangle.second);
    return ARRAY_PUSH(&shell->walls, error, wall);
}

static bool gather_walls(const Scene *scene, Shell *shell, Error *error) {
    for (u32 i = 0; i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.at[i];
        const Mesh *mesh = &scene->meshes.at[instance->mesh];
        Bounds bounds = bounds_transform(mesh->bounds, instance->to_world);
        if (instance->hidden || !(length(bounds.high - bounds.low) >= LEAST_WALL_SIZE * shell->size) ||
            shell->walls.count + mesh->triangle_count > WALL_LIMIT)
            continue;
        for (const MeshPart *part = mesh->parts.at; part < mesh->parts.at + mesh->parts.count; part++) {
            const SceneMaterial *material = &scene->materials.at[part->material];
            for (u32 t = 0; stops_light(material) && t < part->triangle_count; t++) {
                Wall wall = {world_triangle(scene, instance, part->first_triangle + t), i,
                             material->culls_back && !material->double_sided};
                if (!add_wall(shell, wall, error)) return false;
            }
        }
    }
    return true;
}

/* The first wall on the ray, or NULL. */
static const Wall *cast(const Shell *shell, vec3 origin, vec3 direction, f32 *distance) {
    const Wall *nearest = NULL;
    f32 margin = SURFACE_OFFSET * shell->size;
    *distance = INFINITY;
    for (size_t g = 0; g < shell->groups.count; g++) {
        vec3 low = (shell->groups.at[g].low - margin - origin) / direction;
        vec3 high = (shell->groups.at[g].high + margin - origin) / direction;
        if (max(max_component(min(low, high)), 0.0f) > min(-max_component(-max(low, high)), *distance)) continue;
        for (size_t i = g * GROUP_SIZE; i < (g + 1) * GROUP_SIZE && i < shell->walls.count; i++) {
            f32 along = triangle_distance(shell->walls.at[i].triangle, origin, direction);
            if (along >= *distance) continue;
            *distance = along;
            nearest = &shell->walls.at[i];
        }
    }
    return nearest;
}

static vec3 random_direction(unsigned short seed[3]) {
    f32 height = f32(2 * erand48(seed) - 1), angle = f32(erand48(seed)) * 2 * PI;
    return vec3(vec2(cos(angle), sin(angle)) * safe_sqrt(1 - square(height)), height);
}

/* A wall round the point, if no walk from it escapes; else NULL. Each step stops short of the wall that it meets. */
static const Wall *find_enclosure(const Shell *shell, vec3 point) {
    const Wall *farthest = NULL;
    f32 longest = 0, distance;
    vec3 origin = point;
    unsigned short seed[3] = {1, 2, 3};
    for (u32 step = 0; step < WALK_COUNT * WALK_LENGTH; step++) {
        if (step % WALK_LENGTH == 0) origin = point;
        vec3 direction = random_direction(seed);
        const Wall *wall = cast(shell, origin, direction, &distance);
        if (!wall) return NULL;
        if (distance > longest) longest = distance, farthest = wall;
        if (distance > SURFACE_OFFSET * shell->size) origin += direction * (0.5f * distance);
    }
    return farthest;
}

/* Without a camera, the default view looks along +Z at the middle. A camera may see into a shell through its back. */
static const Wall *find_enclosure_of_view(const Scene *scene, const Shell *shell, Bounds bounds) {
    vec3 origin = 0.5f * (bounds.low + bounds.high) - vec3(0, 0, shell->size), forward = vec3(0, 0, 1);
    if (scene->cameras.count) {
        origin = vec3_load(scene->cameras.at[0].camera.position);
        forward = camera_axes(&scene->cameras.at[0].camera).forward;
    }
    const Wall *wall = find_enclosure(shell, origin);
    if (wall) return wall;
    f32 distance;
    wall = cast(shell, origin, forward, &distance);
    if (!wall || !wall->culls_back || dot(front_of(wall->triangle), forward) < 0) return NULL;
    return find_enclosure(shell, origin + forward * (distance + SURFACE_OFFSET * shell->size));
}

/* Points at the lights that are not far away. */
typedef struct {
    vec3 at[LIGHT_PROBE_LIMIT];
    size_t count; /* may pass the limit */
} Probes;

static void add_probe(Probes *probes, vec3 point) {
    if (probes->count < LIGHT_PROBE_LIMIT) probes->at[probes->count] = point;
    probes->count++;
}

static void probe_emitters(const Scene *scene, const SceneInstance *instance, f32 offset, Probes *probes) {
    const Mesh *mesh = &scene->meshes.at[instance->mesh];
    for (const MeshPart *part = mesh->parts.at; part < mesh->parts.at + mesh->parts.count; part++) {
        const SceneMaterial *material = &scene->materials.at[part->material];
        if (!(max_component(vec3_load(material->emissive)) * material->emissive[3] > 0)) continue;
        for (u32 t = 0; t < part->triangle_count; t += 1 + part->triangle_count / PROBES_OF_A_PART) {
            Triangle triangle = world_triangle(scene, instance, part->first_triangle + t);
            vec3 center = triangle.corner + (triangle.first + triangle.second) / 3.0f;
            add_probe(probes, center + front_of(triangle) * offset);
            if (material->double_sided) add_probe(probes, center - front_of(triangle) * offset);
        }
    }
}

bool importer_warn_of_enclosure(Importer *importer, Error *error) {
    const Scene *scene = importer->scene;
    Bounds bounds = scene_bounds(scene);
    Shell shell = {.size = length(bounds.high - bounds.low)};
    Probes probes = {};
    for (size_t i = 0; i < scene->lights.count; i++)
        if (scene->lights.at[i].type != LIGHT_DIRECTIONAL) add_probe(&probes, vec3_load(scene->lights.at[i].position));
    for (size_t i = 0; i < scene->instances.count && probes.count <= LIGHT_PROBE_LIMIT; i++)
        probe_emitters(scene, &scene->instances.at[i], SURFACE_OFFSET * shell.size, &probes);
    if (!is_finite(shell.size) || probes.count > LIGHT_PROBE_LIMIT) return true;
    bool ok = gather_walls(scene, &shell, error);
    const Wall *wall = ok ? find_enclosure_of_view(scene, &shell, bounds) : NULL;
    for (size_t i = 0; wall && i < probes.count; i++)
        if (find_enclosure(&shell, probes.at[i])) wall = NULL;
    if (wall) {
        const char *name = scene->instances.at[wall->instance].name;
        importer_warn(importer,
                      "%s: No light seems to reach the camera: instance %u%s%s is a dome or a room that encloses the "
                      "view, and the sun, the sky and all lights are outside it. Hide it, or add a light within it.",
                      importer->path, wall->instance, name ? ", " : "", name ? name : "");
    }
    ARRAY_FREE(&shell.walls);
    ARRAY_FREE(&shell.groups);
    return ok;
}
