#include "render/realtime/network.h"

#include "kernel/neural/convolve.h"

/* Each layer's in turn, as kernel/neural/convolve.h reads them. training/train.py writes the file. */
static const unsigned char built_in_weights[] = {
#embed "network_weights.bin"
};

typedef struct {
    NeuralLayer source, coarser;
    u32 size, channels;
} LayerRow;

#define DESCRIBE_LAYER(name, source, size, coarser, channels) {NEURAL_##source, NEURAL_##coarser, size, channels},
static const LayerRow rows[] = {NEURAL_LAYERS(DESCRIBE_LAYER){}};

#define DECLARE_CHANNELS(name, source, size, coarser, channels) CHANNELS_##name = (channels),
enum { NEURAL_LAYERS(DECLARE_CHANNELS) CHANNELS_NO_LAYER = 0 };

#define WEIGHT_BYTES(name, source, size, coarser, channels)                                                            \
    (sizeof(_Float16) * ((size) ? (channels) * (1 + (size) * (size) * CHANNELS_##source + CHANNELS_##coarser) : 0))
#define LIST_WEIGHT_BYTES(...) WEIGHT_BYTES(__VA_ARGS__),
#define ADD_WEIGHT_BYTES(...) WEIGHT_BYTES(__VA_ARGS__) + /* NOLINT(bugprone-macro-parentheses) */
static const size_t weight_bytes[] = {NEURAL_LAYERS(LIST_WEIGHT_BYTES)};
static_assert(NEURAL_LAYERS(ADD_WEIGHT_BYTES) 0 == sizeof built_in_weights, "The weights are for other layers.");

Resource network_weights(Graph *graph) {
    Resource weights = graph_history(graph, "network weights", sizeof built_in_weights);
    if (graph->history_is_new) graph_upload(graph, weights, built_in_weights);
    return weights;
}

LayerImage layer_image(Graph *graph, NeuralLayer layer, u32 width, u32 height) {
    TensorShape shape = tensor_shape(width, height, rows[layer].channels);
    return (LayerImage){layer, shape, graph_scratch(graph, sizeof(_Float16) * SLAB_CHANNELS * tensor_length(shape))};
}

static size_t weights_start(NeuralLayer layer) {
    size_t offset = 0;
    for (u32 i = 0; i < layer; i++) offset += weight_bytes[i];
    return offset;
}

/* Whether the next layer can run in this one's pass, since nothing else reads this one. */
static bool has_follower(NeuralLayer layer) {
    LayerRow next = rows[layer + 1];
    for (const LayerRow *later = &rows[layer + 2]; next.size && later->size; later++)
        if (later->source == layer || later->coarser == layer) return false;
    return next.size == 1 && next.source == layer && next.coarser == NEURAL_NO_LAYER &&
           rows[layer].channels == FOLLOWED_SLABS * SLAB_CHANNELS && next.channels <= rows[layer].channels;
}

LayerImage network_run(Graph *graph, Resource weights, LayerImage features) {
    LayerImage images[COUNT_OF(rows)] = {};
    NeuralLayer layer = features.layer;
    images[layer] = features;
    while (rows[layer + 1].size) {
        NeuralLayer first = ++layer;
        while (device_info(graph->device)->uses_matrices && has_follower(layer)) layer++;
        LayerRow row = rows[first];
        Resource own_weights =
            resource_part(weights, weights_start(first), weights_start(layer + 1) - weights_start(first));
        LayerImage source = images[row.source], coarser = images[row.coarser];
        u32 stride = row.size == 2 ? 2 : 1;
        images[layer] = layer_image(graph, layer, source.shape.width / stride, source.shape.height / stride);
        TensorShape shape = images[layer].shape;
        Grid grid = over_pixels((shape.width + THREAD_PIXELS - 1) / THREAD_PIXELS, shape.height * shape.slab_count);
        GRAPH_PASS(graph, convolve, grid, .source_shape = source.shape, .coarser_shape = coarser.shape, .shape = shape,
                   .source = READ(source.values), .coarser = READ(coarser.values), .weights = READ(own_weights),
                   .result = WRITE(images[layer].values), .size = row.size, .is_last = !rows[layer + 1].size,
                   .follower_count = layer - first);
    }
    return images[layer];
}
