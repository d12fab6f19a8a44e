/* The pbrt-v4 reader. It works in two passes: directives are run in order and only record shapes, materials and
 * textures; then meshes and images are read on all cores, and what was recorded becomes the scene. */
#ifndef IMPORT_PBRT_PBRT_H
#define IMPORT_PBRT_PBRT_H

#include "import/importer.h"
#include "import/pbrt/statement.h"
#include "import/spectrum.h"
#include "import/textures/texture.h"

/* All that decides the SceneMaterial of a shape. */
typedef struct {
    u32 material;        /* NONE for pbrt's default */
    u32 inside, outside; /* media, or NONE */
    u32 alpha;           /* a texture, or NONE */
    u32 emission_image;  /* a texture, or NONE */
    vec3 radiance;
    bool emits, two_sided;
} Surface;

/* What AttributeBegin saves. */
typedef struct {
    Transform transform;
    Transform to_rec709; /* from the colour space of RGB values */
    bool reversed;
    bool transform_frozen; /* transforms apply only to the end of the shutter time */
    Surface surface;
    f32 power;            /* of the area light, for each of its triangles or other shapes; 0 if it gives its radiance */
    size_t default_count; /* of Pbrt.defaults */
    bool opens_object;
} GraphicsState;

typedef enum { SHAPE_MESH, SHAPE_PLY, SHAPE_SPHERE, SHAPE_DISK, SHAPE_CYLINDER } ShapeKind;

typedef struct {
    ShapeKind kind;
    Place place;
    Transform transform;
    bool reversed;
    Surface surface;
    f32 power;
    char *path;       /* of a PLY file */
    f32 inner_radius; /* a quadric is kept with a radius of 1, and its transform scales it */
    f32 low, high;    /* its extent along z */
    f32 turns;        /* and round z, from 0 to 1 */
    Mesh mesh;
    u32 level_count;          /* of Loop subdivision */
    u32 displacement;         /* a texture, or NONE */
    f32 edge_length;          /* that displaced triangles aim for, in the world */
    u32 patch_triangle_count; /* of each patch of a bilinear mesh; else 0 */
    u32 object;               /* that it is part of, or NONE */
    u32 owner;                /* the first shape with the same geometry and material, which alone has a mesh */
    u32 material;             /* in the scene */
    u32 scene_mesh;           /* NONE if it has no triangles */
} Shape;

typedef struct {
    const char *name; /* owned by Pbrt.kept */
    u32 first_shape, shape_count;
} Object;

typedef struct {
    u32 object;
    Transform transform;
} ObjectUse;

/* A material, medium or object may be named before it is defined. */
typedef struct {
    Place first_use;
    bool defined;
} Definition;

typedef struct {
    Names indices;
    ARRAY(Definition) definitions;
} Namespace;

/* The texture of each of a material's slots, or NONE. Constants are textures too. */
typedef struct {
    u32 textures[SLOT_COUNT];
    u32 mix_depth;
    Place place;
} Recipe;

/* A parameter that an Attribute directive gave to later directives. */
typedef struct {
    const char *target;
    Parameter parameter;
} DefaultParameter;

typedef struct {
    Bytes text;
    Lexer lexer;
    bool scoped; /* an Import, whose changes to the graphics state end with it */
} OpenFile;

typedef struct {
    Importer *importer;
    Scene *scene;
    ARRAY(OpenFile) files;
    ARRAY(void *)kept; /* texts that others point into */
    Names included, warned;

    bool in_world;
    GraphicsState state;
    ARRAY(GraphicsState) stack;
    ARRAY(DefaultParameter) defaults;
    Names system_names;
    ARRAY(Transform) systems;

    Camera camera;     /* its angle and height are those of the shorter side, until the film is known */
    f32 window_aspect; /* of a screen window, which fixes them as vertical; else 0 */
    Place window_place;
    f32 shutter_time, sensitivity; /* the film's, 1 at ISO 100. Both scale the picture, and so every light. */

    Textures textures;
    Names texture_names[2]; /* of spectrum and of float textures */
    Namespace materials, media, object_names; /* their indices are those of the scene, and of `objects` */
    ARRAY(Recipe) recipes;         /* for each of the scene's materials */
    Names surfaces; /* materials made for surfaces */
    ARRAY(Shape) shapes;
    ARRAY(Object) objects;
    ARRAY(ObjectUse) object_uses;
    u32 open_object; /* or NONE */
} Pbrt;

/* parser.c */

bool pbrt_parse(Pbrt *pbrt, Error *error);
bool pbrt_fail_at(Place place, Error *error);
/* Each text is given once, with the first place that it applies to. */
PRINTF_LIKE(3) void pbrt_warn(Pbrt *pbrt, Place place, const char *format, ...);
/* The path of a file that the scene refers to. Released with free(). */
char *pbrt_locate(const Pbrt *pbrt, const char *reference, Error *error);
/* A copy of the text that lasts until the import ends. */
const char *pbrt_keep(Pbrt *pbrt, const char *text, Error *error);

/* state.c */

/* The index of a name, which is the next free one if the name is new. A NULL name is always new. */
bool namespace_use(Namespace *space, const char *name, Place place, u32 *index, Error *error);
bool namespace_define(Namespace *space, const char *name, Place place, u32 *index, Error *error);
bool pbrt_push_state(Pbrt *pbrt, Error *error);
bool pbrt_pop_state(Pbrt *pbrt, Error *error);
/* Ends the Attribute parameters past the first `count`, and warns of those that nothing used. */
void pbrt_drop_defaults(Pbrt *pbrt, size_t count);
bool pbrt_name_system(Pbrt *pbrt, const char *name, Transform transform, Error *error);

/* The one table of directives: X(name, function, strings, numbers, takes parameters, where it may stand, the target by
 * which Attribute gives it parameters) */
#define PBRT_DIRECTIVES(X)                                                                                             \
    X(Shape, pbrt_shape, 1, 0, true, IN_WORLD, "shape")                                                                \
    X(AttributeBegin, pbrt_attribute_begin, 0, 0, false, ANYWHERE, "")                                                 \
    X(AttributeEnd, pbrt_attribute_end, 0, 0, false, ANYWHERE, "")                                                     \
    X(TransformBegin, pbrt_attribute_begin, 0, 0, false, ANYWHERE, "")                                                 \
    X(TransformEnd, pbrt_attribute_end, 0, 0, false, ANYWHERE, "")                                                     \
    X(Attribute, pbrt_attribute, 1, 0, true, ANYWHERE, "")                                                             \
    X(Identity, pbrt_identity, 0, 0, false, ANYWHERE, "")                                                              \
    X(Translate, pbrt_translate, 0, 3, false, ANYWHERE, "")                                                            \
    X(Scale, pbrt_scale, 0, 3, false, ANYWHERE, "")                                                                    \
    X(Rotate, pbrt_rotate, 0, 4, false, ANYWHERE, "")                                                                  \
    X(LookAt, pbrt_look_at, 0, 9, false, ANYWHERE, "")                                                                 \
    X(Transform, pbrt_transform, 0, 16, false, ANYWHERE, "")                                                           \
    X(ConcatTransform, pbrt_concat_transform, 0, 16, false, ANYWHERE, "")                                              \
    X(CoordinateSystem, pbrt_coordinate_system, 1, 0, false, ANYWHERE, "")                                             \
    X(CoordSysTransform, pbrt_use_coordinate_system, 1, 0, false, ANYWHERE, "")                                        \
    X(ActiveTransform, pbrt_active_transform, 0, 0, false, ANYWHERE, "")                                               \
    X(TransformTimes, pbrt_ignore, 0, 2, false, ANYWHERE, "")                                                          \
    X(ReverseOrientation, pbrt_reverse_orientation, 0, 0, false, ANYWHERE, "")                                         \
    X(ObjectBegin, pbrt_object_begin, 1, 0, false, IN_WORLD, "")                                                       \
    X(ObjectEnd, pbrt_object_end, 0, 0, false, IN_WORLD, "")                                                           \
    X(ObjectInstance, pbrt_object_instance, 1, 0, false, IN_WORLD, "")                                                 \
    X(Material, pbrt_material, 1, 0, true, IN_WORLD, "material")                                                       \
    X(MakeNamedMaterial, pbrt_make_named_material, 1, 0, true, IN_WORLD, "material")                                   \
    X(NamedMaterial, pbrt_named_material, 1, 0, false, IN_WORLD, "")                                                   \
    X(Texture, pbrt_texture, 3, 0, true, IN_WORLD, "texture")                                                          \
    X(LightSource, pbrt_light_source, 1, 0, true, IN_WORLD, "light")                                                   \
    X(AreaLightSource, pbrt_area_light_source, 1, 0, true, IN_WORLD, "light")                                          \
    X(MakeNamedMedium, pbrt_make_named_medium, 1, 0, true, ANYWHERE, "medium")                                         \
    X(MediumInterface, pbrt_medium_interface, 1, 0, false, ANYWHERE, "")                                               \
    X(Camera, pbrt_camera, 1, 0, true, BEFORE_WORLD, "")                                                               \
    X(Film, pbrt_film, 1, 0, true, BEFORE_WORLD, "")                                                                   \
    X(Integrator, pbrt_integrator, 1, 0, true, BEFORE_WORLD, "")                                                       \
    X(Sampler, pbrt_ignore, 1, 0, true, BEFORE_WORLD, "")                                                              \
    X(PixelFilter, pbrt_ignore, 1, 0, true, BEFORE_WORLD, "")                                                          \
    X(Accelerator, pbrt_ignore, 1, 0, true, BEFORE_WORLD, "")                                                          \
    X(Option, pbrt_option, 0, 0, true, ANYWHERE, "")                                                                   \
    X(ColorSpace, pbrt_color_space, 1, 0, false, ANYWHERE, "")                                                         \
    X(WorldBegin, pbrt_world_begin, 0, 0, false, BEFORE_WORLD, "")                                                     \
    X(WorldEnd, pbrt_ignore, 0, 0, false, IN_WORLD, "")                                                                \
    X(Include, pbrt_include, 1, 0, false, ANYWHERE, "")                                                                \
    X(Import, pbrt_import_file, 1, 0, false, ANYWHERE, "")

/* A directive's function leaves the place out of its error; the parser adds it. */
typedef bool DirectiveFunction(Pbrt *pbrt, Statement *statement, Error *error);
#define X(name, function, ...) DirectiveFunction function;
PBRT_DIRECTIVES(X)
#undef X

/* spectra.c */

/* As linear Rec. 709. A float is taken as a constant spectrum. */
vec3 get_spectrum(Pbrt *pbrt, Statement *statement, const char *name, SpectrumUse use, vec3 fallback);
bool find_named_spectrum(const char *name, vec3 *rgb);

/* refine.c. Both replace the mesh, which is checked and has v running up. */
bool pbrt_subdivide(Importer *importer, Mesh *mesh, u32 level_count, Error *error);
bool pbrt_displace(const Pbrt *pbrt, Shape *shape, Error *error);

/* textures.c */

/* The texture that a parameter names, or a new one for its value or the fallback. */
u32 get_color_texture(Pbrt *pbrt, Statement *statement, const char *name, f32 fallback);
u32 get_scalar_texture(Pbrt *pbrt, Statement *statement, const char *name, f32 fallback);
/* A texture for the image file that a string parameter names; NONE if it is absent. */
u32 get_image_texture(Pbrt *pbrt, Statement *statement, const char *name, bool linear);
/* Adds a texture, or the constant that it comes to. A failure is recorded in the statement, and gives texture 0. */
u32 make_texture(Pbrt *pbrt, Statement *statement, TextureNode node);

/* The second pass: surfaces.c, geometry.c, power.c, environment.c, options.c */

/* Appends to the scene and to the recipes. A NULL name gives it a number. */
bool pbrt_add_material(Pbrt *pbrt, const char *name, SceneMaterial material, Recipe recipe, Error *error);
Recipe recipe_empty(void);
bool pbrt_surface_material(Pbrt *pbrt, Surface surface, u32 *material, Error *error);
/* Gives each material its factors and bindings, once the images are decoded. */
bool pbrt_bind_textures(Pbrt *pbrt, Error *error);
/* Whether anything in the material varies with u and v, or follows their directions. */
bool pbrt_material_needs_uvs(const Pbrt *pbrt, u32 material);
/* What a glowing shape, or a piece of one, of that area emits. */
vec3 radiance_for_power(const Shape *shape, f32 area);
/* Gives a shape's finished mesh the materials that emit its power. */
bool pbrt_apply_power(Pbrt *pbrt, Shape *shape, Error *error);
bool pbrt_build_geometry(Pbrt *pbrt, Error *error);
bool pbrt_add_camera(Pbrt *pbrt, Error *error);
/* Of an Image that is an equal-area map in PIXEL_RGBA32F. */
vec3 equal_area_read(const void *image, vec3 direction);
/* The luminous flux that an equal-area map sends through a unit area that faces +Z. */
f32 environment_illuminance(const Image *square);

#endif
