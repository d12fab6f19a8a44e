#include "import/shading/network.h"

#include "base/hash.h"

enum { INPUT_LIMIT = 256 };

const ShaderInput *shader_input(const ShaderNode *node, const char *name) {
    for (size_t i = 0; i < node->inputs.count; i++)
        if (strcmp(node->inputs.at[i].name, name) == 0) return &node->inputs.at[i];
    return NULL;
}

const char *shader_text(const ShaderNode *node, const char *name, const char *fallback) {
    const ShaderInput *input = shader_input(node, name);
    return input && input->text ? input->text : fallback;
}

bool shader_set_input(ShaderNode *node, ShaderInput input, Error *error) {
    if (input.node == NONE && !input.width && input.image == NONE && !(input.text && *input.text)) return true;
    const ShaderInput *held = shader_input(node, input.name);
    if (held) node->inputs.at[held - node->inputs.at] = input;
    if (!held && node->inputs.count == INPUT_LIMIT)
        return FAIL(error, ERROR_LIMIT, "The node %s is past the limit of %d inputs.", node->path, INPUT_LIMIT);
    return held || ARRAY_PUSH(&node->inputs, error, input);
}

bool network_add(Network *network, ShaderNode *node, u32 *index, Error *error) {
    *index = u32(network->count);
    bool ok = ARRAY_PUSH(network, error, *node);
    if (!ok) free(node->inputs.at);
    *node = (ShaderNode){};
    return ok;
}

bool network_spend(Importer *importer, u32 depth, size_t *count, Error *error) {
    if (depth > NETWORK_DEPTH_LIMIT)
        return FAIL(error, ERROR_LIMIT, "Its connections form a cycle, or a chain past the limit of %d.",
                    NETWORK_DEPTH_LIMIT);
    if (++*count > NETWORK_SIZE_LIMIT)
        return FAIL(error, ERROR_LIMIT, "It is past the limit of %d inputs and connections.", NETWORK_SIZE_LIMIT);
    return importer_spend(importer, BUDGET_SHADER_INPUTS, 1, error);
}

uint64_t network_hash(const Network *network) {
    uint64_t hash = 0;
    for (size_t n = 0; n < network->count; n++) {
        const ShaderNode *node = &network->at[n];
        hash = hash_text(hash_text(hash, node->category), node->type);
        for (size_t i = 0; i < node->inputs.count; i++) {
            const ShaderInput *input = &node->inputs.at[i];
            const char *texts[] = {input->name, input->output, input->text, input->color_space};
            for (size_t t = 0; t < COUNT_OF(texts); t++) hash = hash_text(hash, texts[t]);
            hash = hash_number(hash_number(hash_bytes(hash, &input->value, sizeof input->value), input->node),
                               input->image);
        }
    }
    return hash;
}

static void free_node(ShaderNode *node) { free(node->inputs.at); }
void network_free(Network *network) { ARRAY_FREE_EACH(network, free_node); }
