/* What the files that turn one network into a material share. */
#ifndef IMPORT_SHADING_COMPILER_H
#define IMPORT_SHADING_COMPILER_H

#include "import/shading/formula.h"
#include "import/shading/shading.h"

/* What a vector that bends the normal was made from. */
typedef enum {
    RELIEF_NONE,
    RELIEF_NORMAL_MAP, /* the texture holds encoded tangent-space normals */
    RELIEF_HEIGHTS,
} Relief;

/* What flows along a connection. */
typedef struct {
    u32 xyz, w; /* textures; `xyz` is NONE if it could not be read, and whatever takes it then keeps its default */
    u32 uv_set; /* of the coordinates that went into it */
    const char *color_name; /* a primvar that multiplies it, or NULL */
    Relief relief;
    f32 relief_scale;
} Value;

static constexpr Value NO_VALUE = {.xyz = NONE, .w = NONE};

typedef struct {
    Shading *shading;
    Algebra algebra;
    const Network *network;
    Value *values; /* two for each node: as a colour, and as numbers */
    bool *known;
    SceneMaterial material;
    Look look;
} Compiler;

/* nodes.c */
PRINTF_LIKE(2) void compiler_warn(const Compiler *compiler, const char *format, ...);
Value compile_input(Compiler *compiler, const ShaderNode *node, const char *name);
/* A formula over the node's inputs, as a node of that type gives it. */
Value compile_formula(Compiler *compiler, const ShaderNode *node, const char *text);
/* The same for one that must come to a constant. */
vec3 compile_constant(Compiler *compiler, const ShaderNode *node, const char *text, vec3 fallback);
bool nodes_know(const char *category);

/* definitions.c: NULL if no formula defines that category. */
const char *node_definition(const char *category);
/* The formula for where an image node of that category is read; NULL for any other. */
const char *image_placement(const char *category);

/* images.c */
Value compile_coordinates(Compiler *compiler, const char *primvar);
Value compile_image(Compiler *compiler, const ShaderNode *node, bool as_numbers);
/* As an image node without an image. */
TextureNode compile_color_space(const Compiler *compiler, const char *name);

/* A surface in OpenPBR's terms, with the few further ones that models.c defines. */
typedef struct {
    Scope inputs;
    Value normal, coat_normal;
} OpenPbr;

/* models.c: takes the surface shader, which may be NULL, to layer_surface. */
void compile_surface(Compiler *compiler, const ShaderNode *node);
/* layered.c: sets the compiler's material and the textures of its look. */
void layer_surface(Compiler *compiler, OpenPbr *surface);

#endif
