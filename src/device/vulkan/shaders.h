/* The SPIR-V that the build makes from the kernels and from shaders/. */
#ifndef DEVICE_VULKAN_SHADERS_H
#define DEVICE_VULKAN_SHADERS_H

#include "kernel/kernel_table.h"

#include <stddef.h>

typedef struct {
    const void *words;
    size_t size; /* in bytes; 0 if there is no such shader */
} Shader;

typedef enum {
    FORM_COMPUTE,     /* which traces with the 8-wide BVH if it traces at all */
    FORM_BVH_SHARING, /* the same, with lanes that help each other; only three kernels over queues */
    FORM_MATRICES,    /* with cooperative matrices; only the layers of the networks */
    FORM_QUERY,       /* this and the next exist for the kernels that trace */
    FORM_RAY_GENERATION,
    SHADER_FORM_COUNT
} ShaderForm;
extern const Shader kernel_shaders[KERNEL_COUNT][SHADER_FORM_COUNT];

typedef enum {
    STAGE_PATH_MISS,
    STAGE_SHADOW_MISS,
    STAGE_CLOSEST_HIT,
    STAGE_PATH_ANY_HIT,
    STAGE_SHADOW_ANY_HIT,
    RAY_STAGE_COUNT
} RayStage;
extern const Shader ray_stage_shaders[RAY_STAGE_COUNT];

#endif
