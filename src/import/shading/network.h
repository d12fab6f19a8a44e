/* One material as a network of MaterialX's or USD's shader nodes, with all node graphs expanded. Its texts are
 * borrowed. */
#ifndef IMPORT_SHADING_NETWORK_H
#define IMPORT_SHADING_NETWORK_H

#include "import/importer.h"

enum { NETWORK_DEPTH_LIMIT = 128, NETWORK_SIZE_LIMIT = 100000 };

/* One of a connection, numbers, an image and a text. */
typedef struct {
    const char *name;
    u32 node;           /* an earlier one, or NONE */
    const char *output; /* of that node; may be empty */
    vec4 value;
    u32 width; /* of `value`; 0 if there is none */
    u32 image; /* or NONE */
    const char *text;
    const char *color_space; /* of a colour or an image; NULL if none is stated */
} ShaderInput;

typedef struct {
    char category[48]; /* MaterialX's name for it, such as "multiply" or "UsdUVTexture" */
    char type[16];     /* of its output, such as "color3" */
    const char *path;
    ARRAY(ShaderInput) inputs;
} ShaderNode;

/* The last node is a "surfacematerial". Zero is empty. Released with network_free. */
typedef ARRAY(ShaderNode) Network;

static inline ShaderInput shader_input_empty(const char *name) {
    return (ShaderInput){.name = name, .node = NONE, .output = "", .image = NONE};
}

/* Replaces one of the same name. One that holds nothing is left out. */
bool shader_set_input(ShaderNode *node, ShaderInput input, Error *error);
/* Each gives NULL, or the fallback, if the node has no such input. */
const ShaderInput *shader_input(const ShaderNode *node, const char *name);
const char *shader_text(const ShaderNode *node, const char *name, const char *fallback);

/* Takes the node, also on failure. */
bool network_add(Network *network, ShaderNode *node, u32 *index, Error *error);
/* Counts one input or connection, of `*count` so far, against the limits. */
bool network_spend(Importer *importer, u32 depth, size_t *count, Error *error);
/* The same for networks that differ only in their paths. */
uint64_t network_hash(const Network *network);
void network_free(Network *network);

#endif
