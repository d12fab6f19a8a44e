/* The built-in scene: a material ball on a plinth, with four samples of other materials, in a photographer's cove. */
#include "import/import.h"
#include "scene/shapes.h"

#include <stdio.h>

enum { SHELL, CORE, PLINTH, STAGE, GLASS, GOLD, VELVET, CERAMIC, MATERIAL_COUNT };
enum { SEGMENTS = 128, PROFILE_LIMIT = 160 };

static SceneMaterial plain(const char *name, vec3 color, f32 roughness, f32 metallic) {
    SceneMaterial material = material_default();
    material.name = (char *)name;
    vec3_store(material.base_color, color);
    material.roughness = roughness;
    material.metallic = metallic;
    return material;
}

static bool add_materials(Scene *scene, Error *error) {
    SceneMaterial materials[MATERIAL_COUNT] = {
        [SHELL] = plain("Shell", vec3(0.72f, 0.085f, 0.02f), 0.42f, 0.35f),
        [CORE] = plain("Core", vec3(0.92f, 0.92f, 0.94f), 0.28f, 1),
        [PLINTH] = plain("Plinth", vec3(0.025f, 0.027f, 0.032f), 0.38f, 0),
        [STAGE] = plain("Stage", vec3(0.14f, 0.16f, 0.19f), 0.55f, 0),
        [GLASS] = plain("Glass", vec3(1), 0, 0),
        [GOLD] = plain("Brushed Gold", vec3(1, 0.74f, 0.32f), 0.24f, 1),
        [VELVET] = plain("Velvet", vec3(0.012f, 0.035f, 0.2f), 0.9f, 0),
        [CERAMIC] = plain("Ceramic", vec3(0.82f, 0.8f, 0.75f), 0.1f, 0),
    };
    materials[SHELL].clearcoat = 1;
    materials[SHELL].clearcoat_roughness = 0.04f;
    materials[GLASS].transmission = materials[GLASS].thickness = materials[GLASS].attenuation_distance = 1;
    vec3_store(materials[GLASS].attenuation_color, vec3(0.55f, 0.9f, 0.82f));
    materials[GOLD].anisotropy = 0.45f;
    materials[VELVET].specular = 0;
    materials[VELVET].sheen_roughness = 0.45f;
    vec3_store(materials[VELVET].sheen_color, vec3(0.25f, 0.45f, 1));
    for (int i = 0; i < MATERIAL_COUNT; i++) {
        char source_id[32];
        snprintf(source_id, sizeof source_id, "preview:material/%d", i);
        materials[i].source_id = source_id;
        if (!scene_add_material(scene, materials[i], error)) return false;
    }
    return true;
}

typedef struct {
    ProfilePoint at[PROFILE_LIMIT];
    u32 count;
} Profile;

/* Angles are radians from the axis. A negative radius gives the concave side of the arc opposite. */
static void add_arc(Profile *profile, vec2 center, f32 radius, f32 from, f32 to, u32 steps) {
    for (u32 i = 0; i <= steps; i++) {
        f32 angle = mix(from, to, ratio(f32(i), f32(steps)));
        vec2 normal = vec2(sin(angle), cos(angle));
        profile->at[profile->count++] = (ProfilePoint){center + normal * radius, normal, 0};
    }
}

static bool add_turned(Scene *scene, const char *name, Profile *profile, f32 turns, u32 material, Transform to_world,
                       Error *error) {
    for (u32 i = 0; i < profile->count; i++) profile->at[i].v = f32(i) / f32(profile->count - 1);
    Mesh mesh;
    return shape_lathe(&mesh, profile->at, profile->count, SEGMENTS, turns, material, error) &&
           scene_add_object(scene, name, &mesh, to_world, error);
}

/* A band of a hollow unit sphere, between two angles from its axis, with rounded lips. */
static bool add_shell_band(Scene *scene, const char *name, f32 from, f32 to, Transform to_world, Error *error) {
    const f32 lip = 0.055f, middle = 1 - lip;
    Profile profile = {};
    add_arc(&profile, vec2(sin(from), cos(from)) * middle, lip, from - PI, from, 12);
    profile.count--;
    add_arc(&profile, vec2(0), 1, from, to, 48);
    profile.count--;
    add_arc(&profile, vec2(sin(to), cos(to)) * middle, lip, to, to + PI, 12);
    profile.count--;
    add_arc(&profile, vec2(0), lip - middle, to + PI, from + PI, 24);
    return add_turned(scene, name, &profile, 1, SHELL, to_world, error);
}

static bool add_sphere(Scene *scene, const char *name, vec3 center, f32 radius, u32 material, Error *error) {
    Mesh mesh;
    if (!shape_sphere(&mesh, SEGMENTS / 2, material, error)) return false;
    bool ok = mesh_make_tangents(&mesh, scene->materials.at, NULL, error) &&
              scene_add_object(scene, name, &mesh, transform_compose(center, vec4(0, 0, 0, 1), vec3(radius)), error);
    mesh_free(&mesh);
    return ok;
}

static bool add_ball(Scene *scene, Error *error) {
    vec3 center = vec3(0, 1.24f, 0), opening = normalize(vec3(0.5f, 0.55f, -0.67f));
    vec3 across = normalize(cross(opening, vec3(0, 0, 1)));
    Transform to_world = transform_from_columns(across, opening, cross(across, opening), center);
    Profile plinth = {};
    add_arc(&plinth, vec2(0, 0.3f), 0, 0, 0, 0);
    add_arc(&plinth, vec2(0.5f, 0.3f), 0.07f, -PI / 2, PI / 2, 12);
    add_arc(&plinth, vec2(0.71f, 0.28f), -0.14f, PI / 2, 0, 10);
    add_arc(&plinth, vec2(0.88f, 0.1f), 0.04f, 0, PI / 2, 8);
    add_arc(&plinth, vec2(0.9f, 0.02f), 0.02f, PI / 2, PI, 4);
    return add_shell_band(scene, "Shell Front", 0.62f, 1.3f, to_world, error) &&
           add_shell_band(scene, "Shell Back", 1.55f, 3.05f, to_world, error) &&
           add_sphere(scene, "Core", center, 0.8f, CORE, error) &&
           add_turned(scene, "Plinth", &plinth, 1, PLINTH, transform_identity(), error);
}

/* A floor that curves up into a wall behind the ball. */
static bool add_stage(Scene *scene, Error *error) {
    const f32 floor_radius = 5, bend = 3;
    Profile cove = {}, front = {};
    add_arc(&cove, vec2(0), 0, 0, 0, 0);
    add_arc(&cove, vec2(floor_radius, bend), -bend, 0, -PI / 2, 32);
    add_arc(&cove, vec2(floor_radius + bend, 6), 0, -PI / 2, 0, 0);
    add_arc(&front, vec2(0), 0, 0, 0, 0);
    add_arc(&front, vec2(floor_radius + bend, 0), 0, 0, 0, 0);
    return add_turned(scene, "Cove", &cove, 0.5f, STAGE, transform_identity(), error) &&
           add_turned(scene, "Floor", &front, 0.5f, STAGE, transform_compose(vec3(0), vec4(0, 1, 0, 0), vec3(1)),
                      error);
}

static bool add_softbox(Scene *scene, const char *name, vec3 position, vec2 size, vec3 color, f32 radiance,
                        Error *error) {
    SceneLight light = {.name = (char *)name, .type = LIGHT_RECTANGLE, .intensity = radiance, .size = {size.x, size.y}};
    vec3_store(light.position, position);
    vec3_store(light.direction, normalize(vec3(0, 1, 0) - position));
    vec3_store(light.color, color);
    return scene_add_light(scene, light, error);
}

/* The room beyond the stage glows faintly, more from above, so that metal has something to reflect. */
static bool add_module_light(Scene *scene, Error *error) {
    enum { ROWS = 16 };
    if (!image_create(&scene->environment, 2 * ROWS, ROWS, PIXEL_RGBA32F, error)) return false;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < 2 * ROWS; column++)
            ((vec4 *)scene->environment.pixels)[2 * ROWS * row + column] =
                vec4(vec3(0.3f, 0.32f, 0.36f) * (1 - f32(row) / ROWS), 1);
    return true;
}

static bool add_camera(Scene *scene, Error *error) {
    vec3 eye = vec3(0, 2.5f, -7.6f), target = vec3(0, 0.95f, 0);
    Camera camera = {.fov_degrees = 24, .focus_distance = length(target - eye) - 0.7f};
    camera_look_at(&camera, eye, target);
    return scene_add_camera(scene, "Camera", camera, error);
}

Scene *import_preview_scene(Error *error) {
    Scene *scene = scene_create(error);
    if (scene && add_materials(scene, error) && add_ball(scene, error) && add_stage(scene, error) &&
        add_sphere(scene, "Glass", vec3(-1.45f, 0.4505f, -0.85f), 0.45f, GLASS, error) &&
        add_sphere(scene, "Velvet", vec3(-2.1f, 0.38f, 0.7f), 0.38f, VELVET, error) &&
        add_sphere(scene, "Brushed Gold", vec3(1.75f, 0.48f, 0.1f), 0.48f, GOLD, error) &&
        add_sphere(scene, "Ceramic", vec3(1.2f, 0.26f, -1.2f), 0.26f, CERAMIC, error) &&
        add_softbox(scene, "Key", vec3(-3.8f, 5, -3), vec2(3.6f, 2.8f), vec3(1, 0.95f, 0.88f), 15, error) &&
        add_softbox(scene, "Fill", vec3(5.5f, 2.4f, -3.6f), vec2(3, 3.6f), vec3(0.82f, 0.9f, 1), 3.5f, error) &&
        add_softbox(scene, "Rim", vec3(2.6f, 5, 3), vec2(4, 1), vec3(1), 16, error) && add_module_light(scene, error) &&
        add_camera(scene, error)) {
        scene->has_own_lighting = true;
        return scene;
    }
    scene_free(scene);
    return NULL;
}
