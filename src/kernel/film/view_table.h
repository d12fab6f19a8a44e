/* The one table of debug views. Their ids and keys are part of the interface: only append. */
#ifndef KERNEL_FILM_VIEW_TABLE_H
#define KERNEL_FILM_VIEW_TABLE_H

#include "math/lang.h"

/* Where a view's values come from. */
CONST u32 SOURCE_PATH = 0u;    /* the path tracer, in any profile */
CONST u32 SOURCE_SURFACE = 1u; /* the first surface that a camera ray meets, in any profile */
CONST u32 SOURCE_FRAME = 2u;   /* the buffers of an interactive frame */

/* How raw values become a picture. A linear file holds the raw values. */
CONST u32 SHOW_RADIANCE = 0u; /* exposed and tone-mapped */
CONST u32 SHOW_COLOR = 1u;    /* a linear reflectance, shown with the sRGB curve */
CONST u32 SHOW_UNIT = 2u;     /* 0 to 1, shown as it is */
CONST u32 SHOW_SIGNED = 3u;   /* -1 to 1 */
CONST u32 SHOW_DISTANCE = 4u; /* scene units */
CONST u32 SHOW_COUNT = 5u;    /* frames, samples or bounces, on a colour ramp */
CONST u32 SHOW_WEIGHT = 6u;   /* any positive number, on a logarithmic colour ramp */
CONST u32 SHOW_MOTION = 7u;   /* fractions of the picture, grey at rest */

/* X(id, constant, key, label, source, how it is shown) */
#define DEBUG_VIEWS(X)                                                                                                 \
    X(0u, VIEW_FINAL, "final", "Final", SOURCE_PATH, SHOW_RADIANCE)                                                    \
    X(1u, VIEW_BASE_COLOR, "base_color", "Base Color", SOURCE_SURFACE, SHOW_COLOR)                                     \
    X(2u, VIEW_WORLD_NORMAL, "world_normal", "World Normal", SOURCE_SURFACE, SHOW_SIGNED)                              \
    X(3u, VIEW_NORMAL_TEXTURE, "normal_texture", "Normal Texture", SOURCE_SURFACE, SHOW_UNIT)                          \
    X(4u, VIEW_ROUGHNESS, "roughness", "Roughness", SOURCE_SURFACE, SHOW_UNIT)                                         \
    X(5u, VIEW_METALLIC, "metallic", "Metallic", SOURCE_SURFACE, SHOW_UNIT)                                            \
    X(6u, VIEW_EMISSIVE, "emissive", "Emissive", SOURCE_SURFACE, SHOW_RADIANCE)                                        \
    X(7u, VIEW_HIT_DISTANCE, "hit_distance", "Hit Distance", SOURCE_SURFACE, SHOW_DISTANCE)                            \
    X(8u, VIEW_DIRECT_NEE, "direct_nee", "Direct NEE", SOURCE_PATH, SHOW_RADIANCE)                                     \
    X(9u, VIEW_INDIRECT, "indirect", "Indirect", SOURCE_PATH, SHOW_RADIANCE)                                           \
    X(10u, VIEW_BOUNCE_COUNT, "bounce_count", "Bounce Count", SOURCE_PATH, SHOW_COUNT)                                 \
    X(11u, VIEW_ACCUMULATION_SAMPLES, "accumulation_samples", "Accumulation Samples", SOURCE_FRAME, SHOW_COUNT)        \
    X(12u, VIEW_SKY, "sky", "Sky", SOURCE_PATH, SHOW_RADIANCE)                                                         \
    X(13u, VIEW_RESERVOIR_WEIGHT, "reservoir_weight", "Reservoir Weight", SOURCE_FRAME, SHOW_WEIGHT)                   \
    X(14u, VIEW_TEMPORAL_REUSE, "temporal_reuse", "Temporal Reuse", SOURCE_FRAME, SHOW_UNIT)                           \
    X(15u, VIEW_SPATIAL_REUSE, "spatial_reuse", "Spatial Reuse", SOURCE_FRAME, SHOW_UNIT)                              \
    X(16u, VIEW_CURRENT_RADIANCE, "current_radiance", "Current Radiance", SOURCE_FRAME, SHOW_RADIANCE)                 \
    X(17u, VIEW_TEMPORAL_OUTPUT, "temporal_output", "Temporal Output", SOURCE_FRAME, SHOW_RADIANCE)                    \
    X(18u, VIEW_HISTORY_LENGTH, "history_length", "History Length", SOURCE_FRAME, SHOW_COUNT)                          \
    X(19u, VIEW_VARIANCE, "variance", "Variance", SOURCE_FRAME, SHOW_WEIGHT)                                           \
    X(20u, VIEW_MOTION_VECTOR, "motion_vector", "Motion Vector", SOURCE_FRAME, SHOW_MOTION)                            \
    X(21u, VIEW_DISOCCLUSION_MASK, "disocclusion_mask", "Disocclusion Mask", SOURCE_FRAME, SHOW_UNIT)                  \
    X(22u, VIEW_DENOISED_INDIRECT, "denoised_indirect", "Denoised Indirect", SOURCE_FRAME, SHOW_RADIANCE)              \
    X(23u, VIEW_DENOISE_DELTA, "denoise_delta", "Denoise Delta", SOURCE_FRAME, SHOW_RADIANCE)                          \
    X(24u, VIEW_RESERVOIR_AGE, "reservoir_age", "Reservoir Age", SOURCE_FRAME, SHOW_COUNT)                             \
    X(25u, VIEW_RESERVOIR_VALIDITY, "reservoir_validity", "Reservoir Validity", SOURCE_FRAME, SHOW_UNIT)               \
    X(26u, VIEW_GI_RESERVOIR_WEIGHT, "gi_reservoir_weight", "GI Reservoir Weight", SOURCE_FRAME, SHOW_WEIGHT)          \
    X(27u, VIEW_DI_RESERVOIR_WEIGHT, "di_reservoir_weight", "DI Reservoir Weight", SOURCE_FRAME, SHOW_WEIGHT)          \
    X(28u, VIEW_GI_TEMPORAL_REUSE, "gi_temporal_reuse", "GI Temporal Reuse", SOURCE_FRAME, SHOW_UNIT)                  \
    X(29u, VIEW_DI_TEMPORAL_REUSE, "di_temporal_reuse", "DI Temporal Reuse", SOURCE_FRAME, SHOW_UNIT)                  \
    X(30u, VIEW_GI_SPATIAL_REUSE, "gi_spatial_reuse", "GI Spatial Reuse", SOURCE_FRAME, SHOW_UNIT)                     \
    X(31u, VIEW_DI_SPATIAL_REUSE, "di_spatial_reuse", "DI Spatial Reuse", SOURCE_FRAME, SHOW_UNIT)                     \
    X(32u, VIEW_DIFFUSE_SIGNAL, "diffuse_signal", "Diffuse Signal", SOURCE_FRAME, SHOW_RADIANCE)                       \
    X(33u, VIEW_SPECULAR_SIGNAL, "specular_signal", "Specular Signal", SOURCE_FRAME, SHOW_RADIANCE)                    \
    X(34u, VIEW_EMISSION_SKY, "emission_sky", "Emission / Sky", SOURCE_FRAME, SHOW_RADIANCE)                           \
    X(35u, VIEW_TEMPORAL_INPUT, "temporal_input", "Temporal Input", SOURCE_FRAME, SHOW_RADIANCE)                       \
    X(36u, VIEW_TEMPORAL_OUTPUT_DETAIL, "temporal_output_detail", "Temporal Output Detail", SOURCE_FRAME,              \
      SHOW_RADIANCE)                                                                                                   \
    X(37u, VIEW_A_TROUS_OUTPUT, "a_trous_output", "A-Trous Output", SOURCE_FRAME, SHOW_RADIANCE)                       \
    X(38u, VIEW_REACTIVE_MASK, "reactive_mask", "Reactive Mask", SOURCE_FRAME, SHOW_UNIT)                              \
    X(39u, VIEW_HISTORY_MATCH, "history_match", "History Match", SOURCE_FRAME, SHOW_UNIT)                              \
    X(40u, VIEW_HISTORY_CONFIDENCE, "history_confidence", "History Confidence", SOURCE_FRAME, SHOW_UNIT)               \
    X(41u, VIEW_NRD_WORLD_NORMAL, "nrd_world_normal", "NRD World Normal", SOURCE_FRAME, SHOW_SIGNED)                   \
    X(42u, VIEW_NRD_ROUGHNESS, "nrd_roughness", "NRD Roughness", SOURCE_FRAME, SHOW_UNIT)                              \
    X(43u, VIEW_NRD_LINEAR_VIEW_Z, "nrd_linear_view_z", "NRD Linear View-Z", SOURCE_FRAME, SHOW_DISTANCE)              \
    X(44u, VIEW_NRD_2_5D_MOTION, "nrd_2_5d_motion", "NRD 2.5D Motion", SOURCE_FRAME, SHOW_MOTION)                      \
    X(45u, VIEW_NRD_DISOCCLUSION_HISTORY, "nrd_disocclusion_history", "NRD Disocclusion / History", SOURCE_FRAME,      \
      SHOW_UNIT)                                                                                                       \
    X(46u, VIEW_NRD_INPUT_VALIDATION, "nrd_input_validation", "NRD Input Validation", SOURCE_FRAME, SHOW_UNIT)         \
    X(47u, VIEW_TAA_HISTORY_LENGTH, "taa_history_length", "TAA History Length", SOURCE_FRAME, SHOW_COUNT)              \
    X(48u, VIEW_TAA_HISTORY_ACCEPTANCE, "taa_history_acceptance", "TAA History Acceptance", SOURCE_FRAME, SHOW_UNIT)   \
    X(49u, VIEW_GI_WEIGHT, "gi_weight", "GI Weight", SOURCE_FRAME, SHOW_WEIGHT)                                        \
    X(50u, VIEW_GI_AGE, "gi_age", "GI Age", SOURCE_FRAME, SHOW_COUNT)                                                  \
    X(51u, VIEW_GI_VALIDITY, "gi_validity", "GI Validity", SOURCE_FRAME, SHOW_UNIT)                                    \
    X(52u, VIEW_GI_TEMPORAL_ACCEPTANCE, "gi_temporal_acceptance", "GI Temporal Acceptance", SOURCE_FRAME, SHOW_UNIT)   \
    X(53u, VIEW_GI_INITIAL_VS_RESAMPLED, "gi_initial_vs_resampled", "GI Initial vs Resampled", SOURCE_FRAME,           \
      SHOW_RADIANCE)                                                                                                   \
    X(54u, VIEW_SPECULAR_F0, "specular_f0", "Specular F0", SOURCE_SURFACE, SHOW_COLOR)                                 \
    X(55u, VIEW_TRANSMISSION, "transmission", "Transmission", SOURCE_SURFACE, SHOW_UNIT)                               \
    X(56u, VIEW_THICKNESS_ATTENUATION, "thickness_attenuation", "Thickness / Attenuation", SOURCE_SURFACE, SHOW_COLOR) \
    X(57u, VIEW_CLEARCOAT, "clearcoat", "Clearcoat", SOURCE_SURFACE, SHOW_UNIT)                                        \
    X(58u, VIEW_UV_SET, "uv_set", "UV Set", SOURCE_SURFACE, SHOW_UNIT)                                                 \
    X(59u, VIEW_AMBIENT_OCCLUSION, "ambient_occlusion", "Ambient Occlusion", SOURCE_FRAME, SHOW_UNIT)

#define DECLARE_VIEW(id, constant, key, label, source, show) CONST u32 constant = id;
DEBUG_VIEWS(DECLARE_VIEW)

#endif
