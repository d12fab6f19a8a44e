/* The glTF 2.0 reader. Its files add the place to each error, as in "meshes[2]: primitives[0]: ...". */
#ifndef IMPORT_GLTF_GLTF_H
#define IMPORT_GLTF_GLTF_H

#include "import/handedness.h"
#include "import/importer.h"

#include <jansson.h>

typedef struct {
    const uint8_t *at; /* NULL for a buffer that is only a fallback for compressed data */
    size_t size;
    void *owned; /* what to free, if anything */
} GltfSpan;

typedef struct {
    u32 parent;     /* in the file, or NONE */
    u32 rig_node;   /* into Rig.nodes */
    bool in_scene;  /* it lies below a root of the scene that is shown */
    bool visible;   /* and KHR_node_visibility does not hide it */
    bool morphs;    /* a channel sets its weights */
    u32 mesh_build; /* into Gltf.builds, or NONE */
} GltfNode;

/* A Mesh to be made. Nodes share one, unless they deform it in their own way. */
typedef struct {
    u32 source; /* into the file's meshes */
    u32 node;   /* the first that uses it */
    Mesh mesh;
    RigDeformer deformer;
    Indices primitives; /* the one that each part came from */
    u32 scene_mesh;     /* NONE if it has no triangles */
    bool skinned;
} GltfBuild;

typedef struct {
    Importer *importer;
    Scene *scene;
    Bytes file;
    json_t *root;
    GltfSpan binary_chunk;
    ARRAY(GltfSpan) buffers, views;
    u32 *images; /* for each of the file's, its index in the scene plus 1; 0 until a material uses it */
    u32 default_material;
    ARRAY(GltfNode) nodes;
    ARRAY(GltfBuild) builds;
} Gltf;

/* gltf.c: says whether the extension is read, and warns if it is not. */
bool gltf_check_extension(Gltf *gltf, const char *name);
/* omissions.c */
void gltf_warn_of_omissions(Gltf *gltf);

/* members.c. A member that is absent leaves its result as it was, unless said otherwise; a NULL object has none. */

const json_t *gltf_extension(const json_t *object, const char *name);
/* "" if it is absent. */
const char *gltf_text(const json_t *object, const char *key);
/* One of the file's top-level lists, such as "nodes", and an element of it. */
const json_t *gltf_list(const Gltf *gltf, const char *list);
const json_t *gltf_element(const Gltf *gltf, const char *list, size_t index);
/* A finite number if `count` is 1, else an array of that many. */
bool gltf_numbers(const json_t *object, const char *key, size_t count, f32 *numbers, Error *error);
/* A whole number that is not negative. */
bool gltf_size(const json_t *object, const char *key, size_t *size, Error *error);
/* Takes `value`, which messages call `what`, as an index into `list`. */
bool gltf_index_into(const json_t *value, const char *what, const json_t *list, u32 *index, Error *error);
/* An index into a top-level list; NONE if it is absent. */
bool gltf_index(const Gltf *gltf, const json_t *object, const char *key, const char *list, u32 *index, Error *error);
bool gltf_required_index(const Gltf *gltf, const json_t *object, const char *key, const char *list, u32 *index,
                         Error *error);

/* buffers.c */

bool gltf_read_buffers(Gltf *gltf, Error *error);
/* Gives the content of a data URI, else the path of the file that the URI names. Both are released with free(). */
bool gltf_resolve_uri(const Gltf *gltf, const char *uri, Bytes *data, char **path, Error *error);
/* The view that the object's "bufferView" names. */
bool gltf_view(const Gltf *gltf, const json_t *object, GltfSpan *view, Error *error);

/* materials.c, textures.c */

bool gltf_read_materials(Gltf *gltf, Error *error);
/* Whether a factor or a texture of that key, or of any key if it is NULL, is read from a group: "" for the material
 * itself, else the name of a member or an extension. */
bool gltf_material_reads(const char *group, const char *key);
/* For primitives that name none; its index is `default_material`. */
bool gltf_add_default_material(Gltf *gltf, Error *error);
/* Turns glossiness maps into roughness maps, once the images are decoded. */
bool gltf_bake_glossiness(Gltf *gltf, Error *error);
bool gltf_read_texture(Gltf *gltf, const json_t *info, TextureBinding *binding, Error *error);

/* nodes.c, objects.c, meshes.c, animations.c, in the order that they run. */

bool gltf_read_nodes(Gltf *gltf, Error *error);
bool gltf_read_animations(Gltf *gltf, Error *error);
bool gltf_read_meshes(Gltf *gltf, Error *error);
/* Instances, lights and cameras. */
bool gltf_read_objects(Gltf *gltf, Error *error);

#endif
