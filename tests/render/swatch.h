/* One material's BSDF as a plain value, by way of the renderer's own conversion. */
#ifndef TESTS_RENDER_SWATCH_H
#define TESTS_RENDER_SWATCH_H

#include "device/cpu/prelude.h"
#include "kernel/closure/bsdf.h"
#include "scene/material.h"

/* What kernels see in a test that uses swatches. */
extern Parameters swatch_parameters;

/* On a surface that faces along `normal`, seen from its front or from inside. It holds until the next call. */
Bsdf swatch_bsdf(SceneMaterial material, vec3 normal, vec3 wo, bool front);

#endif
