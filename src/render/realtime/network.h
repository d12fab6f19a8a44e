/* Runs the networks of kernel/neural/layer_table.h, with the weights that are built in. */
#ifndef RENDER_REALTIME_NETWORK_H
#define RENDER_REALTIME_NETWORK_H

#include "render/graph.h"

#include "kernel/neural/layer_table.h"
#include "kernel/neural/tensor.h"

/* One layer's values, in scratch memory. */
typedef struct {
    NeuralLayer layer;
    TensorShape shape;
    Resource values;
} LayerImage;

#define READ_TENSOR(image) {(image).shape, READ((image).values)}
#define WRITE_TENSOR(image) {(image).shape, WRITE((image).values)}

/* They are history, and are uploaded whenever some history is new. */
Resource network_weights(Graph *graph);
LayerImage layer_image(Graph *graph, NeuralLayer layer, u32 width, u32 height);
/* Runs the layers that follow these features, and gives the last one. */
LayerImage network_run(Graph *graph, Resource weights, LayerImage features);

#endif
