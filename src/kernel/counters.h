/* The one table of what kernels count in a frame. */
#ifndef KERNEL_COUNTERS_H
#define KERNEL_COUNTERS_H

#include "math/lang.h"

/* X(index, constant, the benchmark's name for it) */
#define COUNTERS(X)                                                                                                    \
    X(0u, COUNTER_PRIMARY_RAYS, "primary_rays_actual")                                                                 \
    X(1u, COUNTER_SECONDARY_RAYS, "secondary_rays_actual")                                                             \
    X(2u, COUNTER_SHADOW_RAYS, "shadow_rays_actual")                                                                   \
    X(3u, COUNTER_DI_VISIBILITY_RAYS, "di_visibility_rays_actual")                                                     \
    X(4u, COUNTER_GI_VISIBILITY_RAYS, "gi_visibility_rays_actual")                                                     \
    X(5u, COUNTER_PT_VISIBILITY_RAYS, "pt_visibility_rays_actual")                                                     \
    X(6u, COUNTER_NON_FINITE, "non_finite_pixels")                                                                     \
    X(7u, COUNTER_ANYHIT_INVOCATIONS, "anyhit_invocations_actual")                                                     \
    X(8u, COUNTER_HISTORY_TESTED, "surface_history_tested_pixels")                                                     \
    X(9u, COUNTER_HISTORY_ACCEPTED, "surface_history_accepted_pixels")                                                 \
    X(10u, COUNTER_HISTORY_REJECT_OOB, "surface_history_reject_oob_pixels")                                            \
    X(11u, COUNTER_HISTORY_REJECT_DEPTH, "surface_history_reject_depth_pixels")                                        \
    X(12u, COUNTER_HISTORY_REJECT_NORMAL, "surface_history_reject_normal_pixels")                                      \
    X(13u, COUNTER_HISTORY_REJECT_ROUGHNESS, "surface_history_reject_roughness_pixels")                                \
    X(14u, COUNTER_HISTORY_REJECT_IDENTITY, "surface_history_reject_identity_pixels")                                  \
    X(15u, COUNTER_HISTORY_DILATED, "surface_history_dilated_pixels")                                                  \
    X(16u, COUNTER_TAA_HISTORY_TESTED, "taa_history_tested_pixels")                                                    \
    X(17u, COUNTER_TAA_HISTORY_ACCEPTED, "taa_history_accepted_pixels")                                                \
    X(18u, COUNTER_DISOCCLUDED, "disoccluded_pixels")                                                                  \
    X(19u, COUNTER_CONTRIBUTION_CLAMPED_SAMPLES, "contribution_clamped_samples")                                       \
    X(20u, COUNTER_CONTRIBUTION_INPUT_ENERGY, "contribution_input_energy")                                             \
    X(21u, COUNTER_CONTRIBUTION_OUTPUT_ENERGY, "contribution_output_energy")                                           \
    X(22u, COUNTER_CONTRIBUTION_CLAMPED_ENERGY, "contribution_clamped_energy")

#define DECLARE_COUNTER(index, constant, name) CONST u32 constant = index;
COUNTERS(DECLARE_COUNTER)
CONST u32 COUNTER_COUNT = 23u;
CONST u32 RAY_COUNTER_COUNT = 6u;       /* the first counters are rays */
CONST u32 ALWAYS_ON_COUNTER_COUNT = 7u; /* the later ones are counted on request */

/* The last three count luminance, in steps of one over this. */
CONST f32 ENERGY_UNITS = 16.0f;

#endif
