/* The parts of the kernels that can be compiled out. Kernels ask for each with has_feature(). */
#ifndef KERNEL_FEATURES_H
#define KERNEL_FEATURES_H

#include "math/lang.h"

/* What a scene may lack. */
CONST u32 FEATURE_LAYERS = 0x1u; /* a material with MATERIAL_HAS_LAYERS */
/* Sheen, iridescence, anisotropy, dispersion, a mix, a texture on any layer, or a medium that scatters. */
CONST u32 FEATURE_RARE_LAYERS = 0x2u;
CONST u32 FEATURE_MEDIA = 0x4u;       /* a solid, or any other medium */
CONST u32 FEATURE_INSTANCES = 0x8u;   /* anything outside the static batch */
CONST u32 FEATURE_ANY_HIT = 0x10u;    /* a part that is not opaque */
CONST u32 FEATURE_LIGHT_TREE = 0x20u; /* a light that is not distant */
CONST u32 FEATURE_OPENPBR = 0x40u;    /* a layer or a rule of OpenPBR that glTF lacks; comes with FEATURE_RARE_LAYERS */
CONST u32 FEATURE_SUBSURFACE = 0x80u; /* comes with FEATURE_LAYERS */
CONST u32 FEATURE_PROJECTION = 0x100u;   /* a triplanar material, or flakes */
CONST u32 FEATURE_ACESCG = 0x200u;       /* as the working space */
CONST u32 FEATURE_LIGHT_IMAGES = 0x400u; /* a light with an IES profile or a texture */
CONST u32 SCENE_FEATURES = 0x7ffu;
/* Those that only a material with MATERIAL_HAS_LAYERS needs. */
CONST u32 LAYER_FEATURES = FEATURE_LAYERS | FEATURE_RARE_LAYERS | FEATURE_OPENPBR | FEATURE_SUBSURFACE;

/* What may attach to the integrator: see kernel/integrator/hooks.h. */
CONST u32 HOOK_GUIDING = 0x10000u;
CONST u32 HOOK_REALTIME = 0x20000u; /* an interactive frame's G-buffer and ray budget */
CONST u32 HOOK_RESTIR = 0x40000u;
CONST u32 HOOK_REPLAY = 0x80000u;  /* the paths are ReSTIR PT's shifts */
CONST u32 HOOK_CACHE = 0x100000u;  /* paths end in a frame's radiance cache */
CONST u32 HOOK_BACKDROP = 0x4000u; /* a background of its own, or a shadow catcher */
CONST u32 HOOK_LIGHT_GROUPS = 0x8000u;

/* A compiled form of a kernel takes these for granted if it has them, since each test costs a GPU scalar registers. */
CONST u32 FIXED_FEATURES = SCENE_FEATURES | HOOK_REALTIME;
CONST u32 FORM_IS_GENERAL = 0x2000u; /* but this one tests them too, and so serves any subset of its features */
CONST u32 ALL_FEATURES = SCENE_FEATURES | FORM_IS_GENERAL | 0x1fc000u;

#endif
