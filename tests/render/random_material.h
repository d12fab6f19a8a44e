/* Materials for property tests. */
#ifndef TESTS_RENDER_RANDOM_MATERIAL_H
#define TESTS_RENDER_RANDOM_MATERIAL_H

#include "scene/material.h"

/* Each parameter is either left alone or drawn from all of its range. */
SceneMaterial random_material(u32 seed);

#endif
