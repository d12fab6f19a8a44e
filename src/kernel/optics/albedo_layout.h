/* Tables of how much light each lobe returns after one scattering, made at build time. All three are cubes of vec4.
 *
 * table        x              y                 z                   holds
 * isotropic    sqrt(cosine)   roughness         eta_coordinate      white GGX, Schlick's weight, reflected, refracted
 * anisotropic  sqrt(cosine)   roughness along x roughness along y   white GGX at four azimuths, from x to y
 * sheen        sqrt(cosine)   roughness         (two equal slices)  the sheen lobe, in x */
#ifndef KERNEL_OPTICS_ALBEDO_LAYOUT_H
#define KERNEL_OPTICS_ALBEDO_LAYOUT_H

#include "kernel/packing.h"

CONST u32 ALBEDO_SIDE = 32u; /* entries along x and y */
CONST u32 ISOTROPIC_SLICES = 25u;
CONST u32 ANISOTROPIC_SLICES = 16u;
CONST u32 SHEEN_SLICES = 2u;
CONST u32 ANISOTROPIC_FIRST_SLICE = ISOTROPIC_SLICES;
CONST u32 SHEEN_FIRST_SLICE = ANISOTROPIC_FIRST_SLICE + ANISOTROPIC_SLICES;
CONST u32 ALBEDO_ENTRY_COUNT = (SHEEN_FIRST_SLICE + SHEEN_SLICES) * ALBEDO_SIDE * ALBEDO_SIDE;

/* The tables reach indices from 1 / 4 to 4, where (eta - 1) / (eta + 1) is this. 1.5 falls on a slice. */
CONST f32 ALBEDO_ETA_CONTRAST = 0.6f;
CONST f32 LARGEST_ETA = 4.0f;

KERNEL_FN f32 eta_coordinate(f32 eta) { return 0.5f + (0.5f / ALBEDO_ETA_CONTRAST) * (eta - 1.0f) / (eta + 1.0f); }

#endif
