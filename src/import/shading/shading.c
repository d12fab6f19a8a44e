#include "import/shading/compiler.h"

#include <string.h>

void shading_free(Shading *shading) {
    expressions_free(&shading->textures);
    ARRAY_FREE(&shading->looks);
}

static Look look_empty(void) {
    Look look = {.displacement = NONE};
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) look.textures[slot] = NONE;
    return look;
}

static bool add_material(Shading *shading, SceneMaterial material, const Look *look, Error *error) {
    return importer_spend(shading->importer, BUDGET_MATERIALS, 1, error) &&
           scene_add_material(shading->importer->scene, material, error) && ARRAY_PUSH(&shading->looks, error, *look);
}

bool shading_add_plain(Shading *shading, SceneMaterial material, Error *error) {
    Look look = look_empty();
    return add_material(shading, material, &look, error);
}

static const ShaderNode *connected_node(const Network *network, const char *name) {
    const ShaderInput *input = shader_input(&network->at[network->count - 1], name);
    return input && input->node != NONE ? &network->at[input->node] : NULL;
}

/* A UsdPreviewSurface has stated its own. */
static void compile_displacement(Compiler *compiler) {
    const Network *network = compiler->network;
    const ShaderNode *node = connected_node(network, "displacementshader");
    if (!node || strcmp(node->category, "UsdPreviewSurface") == 0) return;
    if (strcmp(node->type, "vector3") == 0) {
        compiler_warn(compiler, "The vector displacement %s is ignored.", node->path);
        return;
    }
    u32 height = compile_input(compiler, &network->at[network->count - 1], "displacementshader").xyz;
    if (height != algebra_constant(&compiler->algebra, vec3(0))) compiler->look.displacement = height;
}

bool shading_add_network(Shading *shading, const Network *network, const char *name, const char *source_id,
                         Error *error) {
    Compiler compiler = {
        shading, {&shading->textures, error, false}, network, .material = material_default(), .look = look_empty()};
    compiler.material.name = (char *)name;
    compiler.material.source_id = (char *)source_id;
    compiler.material.double_sided = true;
    bool ok =
        ALLOCATE(compiler.values, 2 * network->count, error) && ALLOCATE(compiler.known, 2 * network->count, error);
    if (ok) {
        compile_surface(&compiler, connected_node(network, "surfaceshader"));
        compile_displacement(&compiler);
        if (connected_node(network, "volumeshader")) compiler_warn(&compiler, "Its volume shader is ignored.");
    }
    free(compiler.values);
    free(compiler.known);
    return ok && !compiler.algebra.failed && add_material(shading, compiler.material, &compiler.look, error);
}
