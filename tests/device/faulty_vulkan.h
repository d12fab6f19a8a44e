/* A Vulkan that fails on request: the linker sends the device's calls here. All but pipelines reach the real driver.
 * A pipeline is only a note of its features, and runs nothing, so that a test can afford hundreds of sessions. */
#ifndef TESTS_DEVICE_FAULTY_VULKAN_H
#define TESTS_DEVICE_FAULTY_VULKAN_H

#include "kernel/features.h"

#include <stdatomic.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

typedef struct {
    atomic_long countdown;   /* the call that can fail so many from now runs out of memory, once; negative for none */
    atomic_long submissions; /* the device is lost, for good, after so many more; negative for never */
    atomic_bool lost;
    uint64_t memory_limit; /* bytes in all allocations; 0 for the driver's own limit, as below */
    uint64_t allocation_limit, buffer_limit, instance_limit;
    uint32_t sampler_limit;
    atomic_bool compiler_held; /* compiling waits while this is set */

    atomic_long allocations, pipelines; /* that are alive */
    bool bound[ALL_FEATURES + 1];       /* the sets of features with which a pipeline was bound */
} FaultyVulkan;

extern FaultyVulkan faulty;

#endif
