/* The two tables of the material model: its closures, and their parameters. docs/materials.md has the equations. */
#ifndef KERNEL_CLOSURE_TABLE_H
#define KERNEL_CLOSURE_TABLE_H

#include "math/lang.h"

/* clang-format off */

/* The layers of a surface, from the top down. Each is one file, kernel/closure/NAME.h, that keeps the contract of
 * kernel/closure/closure.h. X(name, type, constant, index, the scene features that it needs or 0) */
#define SURFACE_CLOSURES(X) \
    X(coat, CoatClosure, CLOSURE_COAT, 3u, FEATURE_LAYERS) \
    X(sheen, SheenClosure, CLOSURE_SHEEN, 4u, FEATURE_RARE_LAYERS) \
    X(microfacet, MicrofacetClosure, CLOSURE_MICROFACET, 1u, 0u) \
    X(translucent, TranslucentClosure, CLOSURE_TRANSLUCENT, 5u, FEATURE_LAYERS) \
    X(diffuse, DiffuseClosure, CLOSURE_DIFFUSE, 0u, 0u)

#define CLOSURES(X) \
    SURFACE_CLOSURES(X) \
    X(phase, PhaseClosure, CLOSURE_PHASE, 2u, FEATURE_RARE_LAYERS)

/* Each row is a member of SceneMaterial and of MaterialLayers, and a key under "gltfExtensions" in projects and
 * actions. The range limits what a file may hold too, unless it reaches below zero.
 * COLOR or NUMBER(member, key, initial value, least, greatest, help) */
#define LAYER_PARAMETERS(COLOR, NUMBER) \
    COLOR(specular_color, "specularColorFactor", 1, 0, 100, "Tints the reflection of a non-metal.") \
    NUMBER(transmission, "transmissionFactor", 0, 0, 1, "The fraction of light that passes through.") \
    NUMBER(dispersion, "dispersion", 0, 0, 20, "20 over the Abbe number: glass 0.33, diamond 0.36.") \
    NUMBER(clearcoat, "clearcoatFactor", 0, 0, 1, "The strength of a clear layer on top.") \
    NUMBER(clearcoat_roughness, "clearcoatRoughnessFactor", 0, 0, 1, "That layer's roughness.") \
    NUMBER(clearcoat_normal_scale, "clearcoatNormalScale", 1, -2, 2, "Scales that layer's normal map.") \
    NUMBER(clearcoat_ior, "clearcoatIor", 1.5, 1, 3, "That layer's index of refraction.") \
    COLOR(sheen_color, "sheenColorFactor", 0, 0, 1, "The colour of a cloth's sheen; black is none.") \
    NUMBER(sheen_roughness, "sheenRoughnessFactor", 0, 0, 1, "How far the sheen spreads.") \
    NUMBER(anisotropy, "anisotropyStrength", 0, 0, 1, "Stretches highlights, as on brushed metal.") \
    NUMBER(anisotropy_rotation, "anisotropyRotation", 0, -6.2832, 6.2832, "Their direction, in radians.") \
    NUMBER(iridescence, "iridescenceFactor", 0, 0, 1, "The strength of a thin film's colours.") \
    NUMBER(iridescence_ior, "iridescenceIor", 1.3, 1, 3, "The film's index of refraction.") \
    NUMBER(diffuse_transmission, "diffuseTransmissionFactor", 0, 0, 1, "Light that scatters through, as in a leaf.") \
    COLOR(diffuse_transmission_color, "diffuseTransmissionColorFactor", 1, 0, 1, "Tints that light.")

/* clang-format on */

#define SKIP_PARAMETER(member, key, initial, low, high, help)

#define DECLARE_CLOSURE(name, Type, constant, index, features) CONST u32 constant = 1u << index;
CLOSURES(DECLARE_CLOSURE)

#endif
