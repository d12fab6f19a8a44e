/* The one table of a material's texture slots. The first 14 indices are part of the interface. */
#ifndef KERNEL_TEXTURE_SLOTS_H
#define KERNEL_TEXTURE_SLOTS_H

#include "math/lang.h"

/* X(index, constant, key, label, what the image holds, the channel that glTF uses) */
#define TEXTURE_SLOTS(X)                                                                                               \
    X(0u, SLOT_BASE_COLOR, "baseColor", "Base Color", TEXTURE_SRGB, 0u)                                                \
    X(1u, SLOT_NORMAL, "normal", "Normal", TEXTURE_NORMAL, 0u)                                                         \
    X(2u, SLOT_ROUGHNESS, "roughness", "Roughness", TEXTURE_LINEAR, 1u)                                                \
    X(3u, SLOT_METALLIC, "metallic", "Metallic", TEXTURE_LINEAR, 2u)                                                   \
    X(4u, SLOT_OCCLUSION, "occlusion", "Occlusion", TEXTURE_LINEAR, 0u)                                                \
    X(5u, SLOT_EMISSIVE, "emissive", "Emissive", TEXTURE_SRGB, 0u)                                                     \
    X(6u, SLOT_ALPHA, "alpha", "Alpha", TEXTURE_LINEAR, 0u)                                                            \
    X(7u, SLOT_SPECULAR_COLOR, "specularColor", "Specular Color", TEXTURE_SRGB, 0u)                                    \
    X(8u, SLOT_SPECULAR, "specularFactor", "Specular Factor", TEXTURE_LINEAR, 3u)                                      \
    X(9u, SLOT_TRANSMISSION, "transmission", "Transmission", TEXTURE_LINEAR, 0u)                                       \
    X(10u, SLOT_THICKNESS, "thickness", "Thickness", TEXTURE_LINEAR, 1u)                                               \
    X(11u, SLOT_CLEARCOAT, "clearcoat", "Clearcoat", TEXTURE_LINEAR, 0u)                                               \
    X(12u, SLOT_CLEARCOAT_ROUGHNESS, "clearcoatRoughness", "Clearcoat Roughness", TEXTURE_LINEAR, 1u)                  \
    X(13u, SLOT_CLEARCOAT_NORMAL, "clearcoatNormal", "Clearcoat Normal", TEXTURE_NORMAL, 0u)                           \
    X(14u, SLOT_SHEEN_COLOR, "sheenColor", "Sheen Color", TEXTURE_SRGB, 0u)                                            \
    X(15u, SLOT_SHEEN_ROUGHNESS, "sheenRoughness", "Sheen Roughness", TEXTURE_LINEAR, 3u)                              \
    X(16u, SLOT_ANISOTROPY, "anisotropy", "Anisotropy", TEXTURE_LINEAR, 0u)                                            \
    X(17u, SLOT_IRIDESCENCE, "iridescence", "Iridescence", TEXTURE_LINEAR, 0u)                                         \
    X(18u, SLOT_IRIDESCENCE_THICKNESS, "iridescenceThickness", "Iridescence Thickness", TEXTURE_LINEAR, 1u)            \
    X(19u, SLOT_DIFFUSE_TRANSMISSION, "diffuseTransmission", "Diffuse Transmission", TEXTURE_LINEAR, 3u)               \
    X(20u, SLOT_DIFFUSE_TRANSMISSION_COLOR, "diffuseTransmissionColor", "Diffuse Transmission Color", TEXTURE_SRGB,    \
      0u)                                                                                                              \
    X(21u, SLOT_BUMP, "bump", "Bump", TEXTURE_LINEAR, 0u)                                                              \
    X(22u, SLOT_MIX, "mixAmount", "Mix Amount", TEXTURE_LINEAR, 0u)                                                    \
    X(23u, SLOT_DIFFUSE_ROUGHNESS, "diffuseRoughness", "Diffuse Roughness", TEXTURE_LINEAR, 0u)                        \
    X(24u, SLOT_METAL_EDGE_COLOR, "metalEdgeColor", "Metal Edge Color", TEXTURE_SRGB, 0u)                              \
    X(25u, SLOT_TRANSMISSION_COLOR, "transmissionColor", "Transmission Color", TEXTURE_SRGB, 0u)                       \
    X(26u, SLOT_SUBSURFACE, "subsurfaceWeight", "Subsurface Weight", TEXTURE_LINEAR, 0u)                               \
    X(27u, SLOT_SUBSURFACE_COLOR, "subsurfaceColor", "Subsurface Color", TEXTURE_SRGB, 0u)                             \
    X(28u, SLOT_SUBSURFACE_RADIUS, "subsurfaceRadiusScale", "Subsurface Radius Scale", TEXTURE_SRGB, 0u)               \
    X(29u, SLOT_COAT_COLOR, "coatColor", "Coat Color", TEXTURE_SRGB, 0u)                                               \
    X(30u, SLOT_FUZZ_COLOR, "fuzzColor", "Fuzz Color", TEXTURE_SRGB, 0u)                                               \
    X(31u, SLOT_FUZZ, "fuzzWeight", "Fuzz Weight", TEXTURE_LINEAR, 0u)

#define DECLARE_SLOT(index, constant, key, label, use, channel) CONST u32 constant = index;
TEXTURE_SLOTS(DECLARE_SLOT)
CONST u32 SLOT_COUNT = 32u; /* Material.textured has no more bits */

#endif
