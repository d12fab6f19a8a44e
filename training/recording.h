/* A recorded frame is pictures of quads of half floats, at the render size, in this order. frames.py reads them. */
#ifndef TRAINING_RECORDING_H
#define TRAINING_RECORDING_H

#include "render/graph.h"

#include "kernel/neural/guides.h"

enum {
    RECORDED_FEATURES = 0,
    RECORDED_GUIDES = RECORDED_FEATURES + RECALLED_QUAD,
    RECORDED_LIGHTS = RECORDED_GUIDES + GUIDE_COUNT,
    RECORDED_ALBEDOS = RECORDED_LIGHTS + SIGNAL_COUNT, /* diffuse and specular */
    RECORDED_EMISSION = RECORDED_ALBEDOS + 2,
    RECORDED_PLANES
};

#endif
