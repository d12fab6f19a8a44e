/* The two tables of the material model: its closures, and their parameters. docs/materials.md has the equations. */
#ifndef KERNEL_CLOSURE_TABLE_H
#define KERNEL_CLOSURE_TABLE_H

#include "math/lang.h"

/* clang-format off */

/* The layers of a surface, from the top down. Each is one file, kernel/closure/NAME.h, that keeps the contract of
 * kernel/closure/closure.h. X(name, type, constant, index, the scene features that it needs or 0) */
#define SURFACE_CLOSURES(X) \
    X(fuzz, FuzzClosure, CLOSURE_FUZZ, 6u, FEATURE_OPENPBR) \
    X(coat, CoatClosure, CLOSURE_COAT, 3u, FEATURE_LAYERS) \
    X(sheen, SheenClosure, CLOSURE_SHEEN, 4u, FEATURE_RARE_LAYERS) \
    X(microfacet, MicrofacetClosure, CLOSURE_MICROFACET, 1u, 0u) \
    X(translucent, TranslucentClosure, CLOSURE_TRANSLUCENT, 5u, FEATURE_LAYERS) \
    X(subsurface, SubsurfaceClosure, CLOSURE_SUBSURFACE, 7u, FEATURE_SUBSURFACE) \
    X(diffuse, DiffuseClosure, CLOSURE_DIFFUSE, 0u, 0u)

#define CLOSURES(X) \
    SURFACE_CLOSURES(X) \
    X(phase, PhaseClosure, CLOSURE_PHASE, 2u, FEATURE_RARE_LAYERS)

/* Each row is a member of SceneMaterial and of MaterialLayers, a key in projects and actions, and a row of the
 * viewer's inspector. The range limits what a file may hold too, unless it reaches below zero.
 * COLOR or NUMBER(member, key, initial value, least, greatest, unit, section, label, help) */

/* These keys lie under "gltfExtensions". */
#define GLTF_PARAMETERS(COLOR, NUMBER) \
    COLOR(specular_color, "specularColorFactor", 1, 0, 100, UNIT_NONE, "Specular", "Color", \
        "Tints the reflection of a non-metal.") \
    NUMBER(transmission, "transmissionFactor", 0, 0, 1, UNIT_NONE, "Transmission", "Weight", \
        "The fraction of light that passes through.") \
    NUMBER(dispersion, "dispersion", 0, 0, 20, UNIT_NONE, "Transmission", "Dispersion", \
        "20 over the Abbe number: glass 0.33, diamond 0.36.") \
    NUMBER(clearcoat, "clearcoatFactor", 0, 0, 1, UNIT_NONE, "Coat", "Weight", \
        "The strength of a clear layer on top.") \
    NUMBER(clearcoat_roughness, "clearcoatRoughnessFactor", 0, 0, 1, UNIT_NONE, "Coat", "Roughness", \
        "That layer's roughness.") \
    NUMBER(clearcoat_normal_scale, "clearcoatNormalScale", 1, -2, 2, UNIT_NONE, "Coat", "Normal strength", \
        "Scales that layer's normal map.") \
    NUMBER(clearcoat_ior, "clearcoatIor", 1.5, 1, 3, UNIT_NONE, "Coat", "IOR", \
        "That layer's index of refraction.") \
    COLOR(sheen_color, "sheenColorFactor", 0, 0, 1, UNIT_NONE, "Sheen", "Color", \
        "The colour of a cloth's sheen; black is none.") \
    NUMBER(sheen_roughness, "sheenRoughnessFactor", 0, 0, 1, UNIT_NONE, "Sheen", "Roughness", \
        "How far the sheen spreads.") \
    NUMBER(anisotropy, "anisotropyStrength", 0, 0, 1, UNIT_NONE, "Specular", "Anisotropy", \
        "Stretches highlights, as on brushed metal.") \
    NUMBER(anisotropy_rotation, "anisotropyRotation", 0, -6.2832, 6.2832, UNIT_RADIANS, "Specular", "Rotation", \
        "Their direction, in radians.") \
    NUMBER(iridescence, "iridescenceFactor", 0, 0, 1, UNIT_NONE, "Thin film", "Weight", \
        "The strength of a thin film's colours.") \
    NUMBER(iridescence_ior, "iridescenceIor", 1.3, 1, 3, UNIT_NONE, "Thin film", "IOR", \
        "The film's index of refraction.") \
    NUMBER(diffuse_transmission, "diffuseTransmissionFactor", 0, 0, 1, UNIT_NONE, "Translucency", "Weight", \
        "Light that scatters through, as in a leaf.") \
    COLOR(diffuse_transmission_color, "diffuseTransmissionColorFactor", 1, 0, 1, UNIT_NONE, "Translucency", "Color", \
        "Tints that light.")

/* What OpenPBR has beyond those. The initial values leave a glTF material as it is. */
#define OPENPBR_PARAMETERS(COLOR, NUMBER) \
    NUMBER(diffuse_roughness, "diffuseRoughness", 0, 0, 1, UNIT_NONE, "Base", "Diffuse roughness", \
        "Flattens the shading of a non-metal, as on clay or dust.") \
    COLOR(metal_edge_color, "metalEdgeColor", 1, 0, 1, UNIT_NONE, "Base", "Metal edge color", \
        "Tints a metal's reflection at 82 degrees.") \
    COLOR(transmission_color, "transmissionColor", 1, 0, 1, UNIT_NONE, "Transmission", "Color", \
        "Tints the light that passes, at the surface.") \
    COLOR(transmission_scatter, "transmissionScatter", 0, 0, 1, UNIT_NONE, "Transmission", "Scatter", \
        "The light that a solid scatters over its attenuation distance.") \
    NUMBER(transmission_scatter_anisotropy, "transmissionScatterAnisotropy", 0, -1, 1, UNIT_NONE, "Transmission", "Scatter anisotropy", \
        "Above 0 it scatters forward, and below 0 back.") \
    NUMBER(subsurface, "subsurfaceWeight", 0, 0, 1, UNIT_NONE, "Subsurface", "Weight", \
        "Light that scatters below the surface, as in skin, in place of the diffuse base.") \
    COLOR(subsurface_color, "subsurfaceColor", 0.8, 0, 1, UNIT_NONE, "Subsurface", "Color", \
        "The colour that a thick piece shows.") \
    NUMBER(subsurface_radius, "subsurfaceRadius", 0.01, 0, 1e6, UNIT_LENGTH, "Subsurface", "Radius", \
        "The mean free path, in scene units.") \
    COLOR(subsurface_radius_scale, "subsurfaceRadiusScale", 1, 0, 100, UNIT_NONE, "Subsurface", "Radius scale", \
        "Multiplies it for red, green and blue.") \
    NUMBER(subsurface_anisotropy, "subsurfaceAnisotropy", 0, -1, 1, UNIT_NONE, "Subsurface", "Anisotropy", \
        "Above 0 it scatters forward, and below 0 back.") \
    COLOR(coat_color, "coatColor", 1, 0, 1, UNIT_NONE, "Coat", "Color", \
        "What the coat makes of a white base, seen head on.") \
    NUMBER(coat_darkening, "coatDarkening", 0, 0, 1, UNIT_NONE, "Coat", "Darkening", \
        "At 1, reflections inside the coat darken the base as a real varnish does.") \
    NUMBER(coat_anisotropy, "coatAnisotropy", 0, 0, 1, UNIT_NONE, "Coat", "Anisotropy", \
        "Stretches the coat's highlights.") \
    NUMBER(coat_rotation, "coatRotation", 0, -6.2832, 6.2832, UNIT_RADIANS, "Coat", "Rotation", \
        "Their direction, in radians.") \
    NUMBER(fuzz, "fuzzWeight", 0, 0, 1, UNIT_NONE, "Fuzz", "Weight", \
        "Fibres or dust on top of all other layers.") \
    COLOR(fuzz_color, "fuzzColor", 1, 0, 1, UNIT_NONE, "Fuzz", "Color", \
        "Their colour.") \
    NUMBER(fuzz_roughness, "fuzzRoughness", 0.5, 0, 1, UNIT_NONE, "Fuzz", "Roughness", \
        "Low is like fibres, and high like dust.")

/* Patterns that are laid out in the object's space. */
#define PROJECTION_PARAMETERS(COLOR, NUMBER) \
    NUMBER(flake_coverage, "flakeCoverage", 0, 0, 1, UNIT_NONE, "Flakes", "Coverage", \
        "The fraction of the base that is metal flakes, as in car paint.") \
    COLOR(flake_color, "flakeColor", 0.9, 0, 1, UNIT_NONE, "Flakes", "Color", \
        "Their colour.") \
    NUMBER(flake_size, "flakeSize", 0.0005, 0.000001, 1e6, UNIT_LENGTH, "Flakes", "Size", \
        "Their width, in scene units.") \
    NUMBER(flake_roughness, "flakeRoughness", 0.15, 0, 1, UNIT_NONE, "Flakes", "Roughness", \
        "The roughness of one flake.") \
    NUMBER(flake_spread, "flakeSpread", 0.4, 0, 1, UNIT_NONE, "Flakes", "Spread", \
        "How far they tilt, as the roughness that they have from afar.") \
    NUMBER(triplanar_size, "triplanarSize", 0, 0, 1e6, UNIT_LENGTH, "Triplanar", "Size", \
        "Above 0, images are projected along the object's axes, this many scene units wide, and need no UVs.") \
    NUMBER(triplanar_blend, "triplanarBlend", 0.2, 0, 1, UNIT_NONE, "Triplanar", "Blend", \
        "How softly the three projections meet.")

#define LAYER_PARAMETERS(COLOR, NUMBER) \
    GLTF_PARAMETERS(COLOR, NUMBER) OPENPBR_PARAMETERS(COLOR, NUMBER) PROJECTION_PARAMETERS(COLOR, NUMBER)

/* clang-format on */

#define SKIP_PARAMETER(member, key, initial, low, high, unit, section, label, help)

#define DECLARE_CLOSURE(name, Type, constant, index, features) CONST u32 constant = 1u << index;
CLOSURES(DECLARE_CLOSURE)

#endif
