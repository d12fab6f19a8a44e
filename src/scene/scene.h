/* A scene as plain data, in left-handed space with +Y up. Importers fill it, the editor changes it, the renderer
 * reads it. It owns all that it points to. */
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "base/memory.h"
#include "scene/camera.h"
#include "scene/image.h"
#include "scene/material.h"

/* A run of triangles with one material. */
typedef struct {
    u32 first_triangle, triangle_count;
    u32 material;
} MeshPart;

/* The front of a triangle (a, b, c) is the side that cross(b - a, c - a) points to, in the mesh's own space; an
 * instance that mirrors keeps that side. Positions are finite and indices are in range. */
typedef struct {
    char *name;
    u32 vertex_count, triangle_count;
    float (*positions)[3];
    float (*normals)[3];  /* NULL, or a zero normal, means flat shading */
    float (*tangents)[4]; /* NULL, or w = 0, means none; cross(normal, xyz) * w points the way that v falls */
    float (*uvs[2])[2];   /* each may be NULL */
    float (*colors)[4];   /* linear RGBA from 0 to 1; may be NULL */
    uint32_t (*triangles)[3];
    ARRAY(MeshPart) parts;       /* in order, covering every triangle once */
    Bounds bounds;
    uint64_t id;  /* from mesh_new_id; meshes that have one id differ only in their parts' materials */
    bool deforms; /* a skin or morph target rewrites its positions, normals and tangents */
} Mesh;

typedef struct {
    char *name; /* may be NULL */
    u32 mesh;
    Transform to_world; /* one that is singular hides the instance */
    bool moves;         /* an animation or an edit may change `to_world` */
    bool hidden;        /* only a variant shows it */
    bool is_ground;     /* the studio's, which counts for nothing in the scene's bounds */
    bool only_catches;  /* a ground that shows only the shadows on it */
} SceneInstance;

typedef enum { LIGHT_POINT, LIGHT_SPOT, LIGHT_DIRECTIONAL, LIGHT_RECTANGLE, LIGHT_SPHERE, LIGHT_DISC } LightType;

enum { LIGHT_GROUP_LIMIT = 8 };

typedef struct {
    char *name;
    LightType type;
    f32 position[3];
    f32 direction[3]; /* the way that light travels; a rectangle's normal */
    f32 color[3];
    f32 intensity;                /* point and spot: candela; directional: irradiance; the others: radiance */
    f32 range;                    /* point and spot: glTF's distance at which the light fades out; 0 for none */
    f32 inner_angle, outer_angle; /* spot: radians from the axis */
    bool smooth_falloff;          /* spot: pbrt's smoothstep between the angles, not glTF's square */
    f32 radius;                   /* sphere and disc */
    f32 size[2];                  /* rectangle: width and height */
    f32 roll;                     /* radians about `direction`; at 0 its width is level */
    bool hidden;                  /* only a variant shows it */
    bool hidden_from_camera;      /* rectangle and sphere: camera rays pass through it */
    u32 group;                    /* its light group, counted from 1; 0 for none */
    /* Point and spot: an IES profile about `direction`, which multiplies the intensity. Rectangle and disc: a texture.
     */
    bool has_image;
    u32 image;       /* into Scene.images */
    u32 color_space; /* of a texture, as TextureBinding.color_space */
} SceneLight;

static inline bool light_takes_profile(LightType type) { return type == LIGHT_POINT || type == LIGHT_SPOT; }
static inline bool light_is_flat(LightType type) { return type == LIGHT_RECTANGLE || type == LIGHT_DISC; }

/* Splits a colour into an intensity and a tint. It borrows the name. */
SceneLight light_of_color(LightType type, const char *name, vec3 color);

/* The unit vector along the width of a rectangle that faces this way. */
vec3 light_width_axis(vec3 normal, f32 roll);
/* The light as a map carries it along. Its intensity stays. */
SceneLight light_transform(SceneLight light, Transform transform);

/* A homogeneous medium. */
typedef struct {
    f32 absorption[3], scattering[3]; /* for each scene unit */
    f32 asymmetry;                    /* Henyey and Greenstein's g */
} SceneMedium;

typedef struct {
    char *name;
    Camera camera;
} SceneCamera;

typedef struct {
    u32 mesh, part, material;
} VariantChoice;

/* One of glTF's or USD's variants: the materials that parts take under that name, and what it shows or hides. */
typedef struct {
    char *name;
    ARRAY(VariantChoice) choices;
    ARRAY(u32) toggled_instances, toggled_lights; /* whose `hidden` it reverses */
} SceneVariant;

typedef struct Rig Rig; /* nodes, skins, morph targets and animations: scene/animation.h */

/* Made by scene_create and released by scene_free. */
typedef struct {
    ARRAY(Mesh) meshes;
    ARRAY(SceneInstance) instances;
    ARRAY(SceneMaterial) materials;
    ARRAY(SceneImage) images;
    ARRAY(SceneLight) lights;
    ARRAY(SceneMedium) media;
    ARRAY(SceneCamera) cameras;
    ARRAY(SceneVariant) variants;
    ARRAY(char *)light_groups; /* the names of SceneLight.group 1 and up: a project's, and no file's */
    Rig *rig;           /* NULL if nothing is animated */

    /* Radiance from far away: PIXEL_RGBA32F, latitude and longitude with u = atan2(x, z) / 2 pi + 0.5 and
     * v = acos(y) / pi. Empty if the file has none. The renderer cleans negative and non-finite texels. */
    Image environment;
    Image backplate;   /* PIXEL_RGBA32F, or empty: a project's, and no file's */
    u32 camera_medium; /* into `media`, or NONE */

    /* What the file asks for; 0 where it does not say. */
    u32 film_width, film_height, max_bounces;
    f32 metres_per_unit;   /* 0 counts as 1 */
    f32 film_aspect;       /* width over height, from a file that gives no size */
    bool has_own_lighting; /* a pbrt scene, or one with punctual lights: no default sun and sky */
    bool relative_iors; /* a pbrt scene: each surface states the ratio of the indices on its two sides, so none nests */
    bool single_scattering; /* a pbrt scene: no energy compensation */

    ARRAY(char *)extensions_used, extensions_required, extensions_unsupported; /* glTF's */
    ARRAY(char *)source_files; /* every file that was read, to watch for changes */
    Warnings warnings;  /* all that was ignored or approximated */
} Scene;

/* A number that no mesh of this process has had. */
uint64_t mesh_new_id(void);

Scene *scene_create(Error *error);
void scene_free(Scene *scene);
static inline f32 scene_metres_per_unit(const Scene *scene) {
    return scene->metres_per_unit > 0 ? scene->metres_per_unit : 1;
}
/* Of all instances that are shown, in their present pose. */
Bounds scene_bounds(const Scene *scene);

/* Each of these appends one thing, whose index is then the array's count less 1. Names are copied and may be NULL. */

/* Takes the mesh, also on failure, and sets its bounds and its id. */
bool scene_add_mesh(Scene *scene, const char *name, Mesh *mesh, Error *error);
bool scene_add_instance(Scene *scene, const char *name, u32 mesh, Transform to_world, Error *error);
/* Both at once. */
bool scene_add_object(Scene *scene, const char *name, Mesh *mesh, Transform to_world, Error *error);
/* Copies `material.name` and `material.source_id`; each becomes "" if it is NULL. */
bool scene_add_material(Scene *scene, SceneMaterial material, Error *error);
/* Copies `light.name`. */
bool scene_add_light(Scene *scene, SceneLight light, Error *error);
bool scene_add_camera(Scene *scene, const char *name, Camera camera, Error *error);
/* Takes an image that has no file, also on failure. */
bool scene_add_image(Scene *scene, const char *name, Image *image, Error *error);

/* Gives each part the material that the variant chooses for it, and shows and hides instances and lights. */
void scene_apply_variant(Scene *scene, u32 variant);

#endif
