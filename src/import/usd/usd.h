/* The USD reader. A walk over the composed stage lists objects, and is repeated for each variant. Then images and
 * meshes are made on all cores. Prims are named by their paths, which last as long as the stage. */
#ifndef IMPORT_USD_USD_H
#define IMPORT_USD_USD_H

#include "import/materialx/materialx.h"
#include "import/polygons/polygons.h"
#include "import/shading/shading.h"
#include "import/usd/module/module.h"

/* Where a prim is, in the scene's conventions. */
typedef struct {
    u32 node;           /* the nearest above it that is animated, or 0 */
    Transform local;    /* to that node's space */
    Transform to_world; /* at the start */
} Frame;

/* What a prim inherits. */
typedef struct {
    Frame frame;
    const char *colored;  /* the nearest prim with a displayColor, or NULL */
    const char *skeleton; /* or NULL */
    bool in_prototype;    /* of a point instancer; nothing there is animated */
    u32 depth;
} Context;

/* How a geometry's points move. */
typedef struct {
    RigDeformer skin; /* with influences for each point, and no targets; `node` is 0 if nothing moves */
    ARRAY(vec3 *)offsets; /* for each morph target and point */
    bool dual_quaternions;
} Deformation;

/* The faces of one material subset, or the rest. */
typedef struct {
    bool has_faces;
    u32 displacement; /* a texture, or NONE */
    Mesh mesh;        /* in the file's conventions */
    Indices sources;  /* the point of each vertex, if they move */
    u32 use_count;
} Piece;

typedef struct {
    const char *path;
    Polygons polygons; /* a face's `material` is its piece, or NONE for a hole */
    Subdivision subdivision;
    Deformation deformation;
    ARRAY(Piece) pieces;
} Geometry;

typedef struct {
    const char *path;
    u32 geometry, piece, material;
    Frame frame;
} Object;

typedef ARRAY(Object) Objects;

/* What one walk finds. */
typedef struct {
    Objects objects;
    Indices lights; /* into the scene's */
    Names bindings; /* materials by path */
    size_t prim_count;
} Walk;

typedef struct {
    const char *set, *name;
    ARRAY(const char *)prims; /* that offer it and select another */
    u32 index;         /* among the scene's, or NONE if it is left out */
    Indices materials; /* for each object, or NONE if it is hidden; later objects are hidden too */
} Variant;

typedef struct {
    u32 texture; /* or NONE */
    Transform to_light;
    vec3 radiance;
} Dome;

typedef struct {
    Importer *importer;
    Scene *scene;
    const UsdModule *module;
    UsdHost host;
    Error fault;        /* the first file that the host could not read */
    bool out_of_memory; /* in OpenUSD, whose answers are then empty */
    double start, end;  /* time codes; `end` is infinite if the stage states none */
    double rate;        /* time codes in a second */
    bool z_up;
    Frame root;

    Shading shading;
    ARRAY(MaterialX) documents;
    Walk walk;
    bool is_first_walk;
    Objects objects; /* of all walks; a `material` is NONE if the first did not find it */
    ARRAY(Geometry) geometries;
    size_t shape_count; /* of those that are basic shapes */
    ARRAY(Variant) variants;
    ARRAY(Dome) domes;
    Names known;          /* geometries, materials, lights, nodes and variants, each by a letter and a hash */
    Names material_names; /* that are taken */
} Usd;

/* stage.c */

/* Followed by usd_close if `module` is set. */
bool usd_open(Usd *usd, Error *error);
void usd_close(Usd *usd);
/* Fails if a layer is missing or damaged, or composition runs in a circle. */
bool usd_check(Usd *usd, Error *error);
PRINTF_LIKE(3) void usd_warn(const Usd *usd, const char *prim, const char *format, ...);
UsdValue usd_ask_at(Usd *usd, UsdQuery query, const char *prim, const char *name, double time);
/* All these are at the start time. */
UsdValue usd_ask(Usd *usd, UsdQuery query, const char *prim, const char *name);
UsdValue usd_metadata(Usd *usd, const char *prim, const char *name, const char *key);
/* Each gives none unless the attribute holds numbers of that width, or texts. */
UsdValue usd_numbers(Usd *usd, const char *prim, const char *name, size_t width);
UsdValue usd_texts(Usd *usd, const char *prim, const char *name);
/* A number is finite, and within what a float can be multiplied by. */
double value_number(UsdValue value, double fallback);
const char *value_text(UsdValue value, const char *fallback);
f32 usd_number(Usd *usd, const char *prim, const char *name, f32 fallback);
const char *usd_text(Usd *usd, const char *prim, const char *name, const char *fallback);
bool usd_text_is(Usd *usd, const char *prim, const char *name, const char *text);
/* NONE unless that number of the value is an index below `count`. */
u32 value_index(UsdValue value, size_t position, size_t count);
/* The position of a text in the value, or NONE. */
u32 value_find(UsdValue value, const char *text);
/* Continues a hash with where the values of the prim's attributes come from: those that place it, or the others. */
uint64_t usd_hash_attributes(Usd *usd, uint64_t hash, const char *prim, bool placing);
u32 usd_find(const Usd *usd, char kind, uint64_t hash);
bool usd_remember(Usd *usd, char kind, uint64_t hash, u32 index, Error *error);
/* Also of a file in a package. */
bool usd_add_image(Usd *usd, const char *path, u32 *image, Error *error);

/* frames.c */
Transform usd_matrix(const double numbers[16]);
Frame frame_moved(Frame frame, Transform inner);
uint64_t frame_hash(uint64_t hash, const Frame *frame);
/* From the frame of the prim's parent to its own. */
bool usd_enter(Usd *usd, const char *prim, bool may_move, Frame *frame, Error *error);
/* Adds a node that stands still in that frame. */
bool usd_add_node(Usd *usd, Frame frame, u32 *node, Error *error);
/* Adds a channel with a key at each time code, and gives its values to be filled, or NULL. */
f32 *usd_add_channel(Usd *usd, u32 node, RigProperty property, UsdValue times, Error *error);
/* Moves the frame by a matrix that differs at each time code. They lie `stride` apart. */
bool usd_animate(Usd *usd, const char *prim, UsdValue times, const Transform *matrices, size_t stride, Frame *frame,
                 Error *error);
typedef ARRAY(double) Times;
/* The samples of the attributes whose names start so, and each frame between them, in order; none if nothing varies.
 * `storage` is released with free(). */
bool usd_sample_times(Usd *usd, const char *prim, const char *prefix, Times *storage, UsdValue *times, Error *error);
bool usd_attach(Usd *usd, AttachmentKind kind, size_t index, const Frame *frame, Error *error);

/* walk.c: fills `usd->walk` anew. */
bool usd_walk(Usd *usd, Error *error);

/* geometry.c, meshes.c, shapes.c, skins.c */
typedef struct {
    const char *uvs[2], *color; /* attributes; each may be NULL */
} PrimvarChoice;

/* Adds the objects of a mesh or a basic shape. */
bool usd_add_geometry(Usd *usd, const char *prim, const char *type, const Context *context, Error *error);
/* A light's shape, which takes that material. */
bool usd_add_emitter(Usd *usd, const char *prim, const char *type, u32 material, const Context *context, Error *error);
void usd_geometry_free(Geometry *geometry);
bool usd_read_mesh(Usd *usd, const char *prim, UsdValue subsets, PrimvarChoice primvars, Geometry *geometry,
                   Error *error);
bool usd_is_shape(const char *type);
uint64_t usd_hash_shape(Usd *usd, const char *prim, const char *type);
bool usd_read_shape(Usd *usd, const char *prim, const char *type, Geometry *geometry, Error *error);
bool usd_deforms(Usd *usd, const char *prim, const Context *context);
bool usd_read_deformation(Usd *usd, const char *prim, const Context *context, Geometry *geometry, Error *error);

/* materials.c: the material that is bound to a prim or a subset, or NONE. */
bool usd_bound_material(Usd *usd, const char *prim, u32 *material, Error *error);
/* A material that has no network, of which each is added once. */
bool usd_plain_material(Usd *usd, SceneMaterial plain, u32 *material, Error *error);
/* The layer that stands for a MaterialX document. Released with free(). */
char *usd_materialx_layer(Usd *usd, const char *path, const char *text, size_t size, Error *error);

/* lights.c, cameras.c */
bool usd_add_light(Usd *usd, const char *prim, const char *type, const Context *context, Error *error);
/* Once the images are decoded. */
bool usd_build_environment(Usd *usd, Error *error);
bool usd_add_camera(Usd *usd, const char *prim, const Context *context, Error *error);

/* variants.c */
bool usd_note_variants(Usd *usd, const char *prim, Error *error);
/* Walks the stage as it is, and then with each variant. */
bool usd_walk_variants(Usd *usd, Error *error);
static inline u32 variant_material(const Variant *variant, size_t object) {
    return object < variant->materials.count ? variant->materials.at[object] : NONE;
}

/* tessellate.c: gives each piece its mesh, once the images are decoded. */
bool usd_tessellate(Usd *usd, Error *error);
/* objects.c: makes the scene's meshes, instances and variants, once the textures are bound. */
bool usd_place_objects(Usd *usd, Error *error);

#endif
