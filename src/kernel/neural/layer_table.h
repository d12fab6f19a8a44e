/* The one table of the two networks' layers. training/network.py reads it too.
 *
 * X(name, source, size, coarser, channels)
 *
 * A layer convolves its source with a kernel of size x size pixels. Size 2 has a stride of 2, and so halves the
 * picture; size 0 marks a network's features, which a kernel writes. It adds a 1 x 1 convolution of the `coarser`
 * layer, whose pixels each cover four of its own. Then comes a ReLU, except in a network's last layer. */
#ifndef KERNEL_NEURAL_LAYER_TABLE_H
#define KERNEL_NEURAL_LAYER_TABLE_H

/* clang-format off */
#define NEURAL_LAYERS(X) \
    X(FILTER_FEATURES, NO_LAYER, 0, NO_LAYER, 32) \
    X(DOWN_1, FILTER_FEATURES, 2, NO_LAYER, 32) \
    X(ENCODE_1, DOWN_1, 3, NO_LAYER, 32) \
    X(DOWN_2, ENCODE_1, 2, NO_LAYER, 48) \
    X(ENCODE_2, DOWN_2, 3, NO_LAYER, 48) \
    X(DOWN_3, ENCODE_2, 2, NO_LAYER, 64) \
    X(ENCODE_3, DOWN_3, 3, NO_LAYER, 64) \
    X(DECODE_3, ENCODE_3, 3, NO_LAYER, 64) \
    X(DECODE_2, ENCODE_2, 3, DECODE_3, 48) \
    X(DECODE_1, ENCODE_1, 3, DECODE_2, 32) \
    X(DECODE_0, FILTER_FEATURES, 1, DECODE_1, 32) \
    X(FILTER_CONTROLS, DECODE_0, 1, NO_LAYER, 32) \
    X(BLEND_FEATURES, NO_LAYER, 0, NO_LAYER, 32) \
    X(HIDDEN_1, BLEND_FEATURES, 1, NO_LAYER, 32) \
    X(HIDDEN_2, HIDDEN_1, 1, NO_LAYER, 32) \
    X(BLEND_CONTROLS, HIDDEN_2, 1, NO_LAYER, 16)
/* clang-format on */

#define DECLARE_NEURAL_LAYER(name, ...) NEURAL_##name,
typedef enum { NEURAL_LAYERS(DECLARE_NEURAL_LAYER) NEURAL_NO_LAYER } NeuralLayer;

/* The filter's network sees a picture whose sides are multiples of this, so that it can be halved at each level. */
enum { NEURAL_SIZE_STEP = 8 };

#endif
