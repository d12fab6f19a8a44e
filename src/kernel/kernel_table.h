/* The one table of kernels. The build reads this file to know what to compile, for the CPU and for Vulkan.
 *
 * X(name, function, the type of its arguments, header, grid, group width, group height, needs)
 *
 *     grid     function(arguments, ...) runs          and takes
 *     PIXELS   once for each pixel                    x, y
 *     TILES    once for each group, on all its threads  the left and top of the group's tile
 *     LIST     once for each entry of a list or queue the entry's number
 *     BATCHES  once for up to RAY_BATCH entries       the first one's number, and their count
 *
 *     needs
 *     IMAGES   no scene feature, so that one compiled form serves all scenes
 *     SHADES   a form for each set of features, but for HOOK_REPLAY
 *     PLAIN    the same, but it never meets a layered material
 *     REPLAYS  a form for each set of features
 *     TRACES   the same, and a tracer
 *     RAYS     a tracer, and a form for each set of scene features, which serves every hook */
#ifndef KERNEL_KERNEL_TABLE_H
#define KERNEL_KERNEL_TABLE_H

#include "kernel/features.h"

/* clang-format off */
#define KERNELS(X) \
    X(intersect_camera, intersect_camera, IntersectCamera, "integrator/intersect_camera.h", BATCHES, 64, 1, TRACES) \
    X(trace_paths, trace_paths, Integrator, "integrator/trace_paths.h", BATCHES, 64, 1, TRACES) \
    X(sort_paths, sort_paths, Wavefront, "integrator/wavefront.h", LIST, 64, 1, SHADES) \
    X(shade_plain, shade_paths, Wavefront, "integrator/wavefront.h", LIST, 64, 1, PLAIN) \
    X(shade_layered, shade_paths, Wavefront, "integrator/wavefront.h", LIST, 64, 1, SHADES) \
    X(shade_replayed, shade_paths, Wavefront, "integrator/wavefront.h", LIST, 64, 1, REPLAYS) \
    X(walk_paths, walk_paths, Wavefront, "integrator/walk_paths.h", LIST, 64, 1, TRACES) \
    X(intersect_closest, intersect_closest, IntersectClosest, "integrator/intersect.h", LIST, 64, 1, RAYS) \
    X(intersect_shadow, intersect_shadow, IntersectShadow, "integrator/intersect.h", LIST, 64, 1, RAYS) \
    X(filter_shadow, filter_shadow, FilterShadow, "integrator/intersect.h", LIST, 64, 1, RAYS) \
    X(mark_opacity, mark_opacity, MarkOpacity, "geometry/primitive.h", LIST, 64, 1, IMAGES) \
    X(tally_paths, tally_paths, TallyPaths, "guiding/train.h", LIST, 64, 1, IMAGES) \
    X(build_guiding_field, build_guiding_field, BuildGuidingField, "guiding/train.h", TILES, 16, 8, IMAGES) \
    X(tally_radiance, tally_radiance, TallyRadiance, "cache/train.h", LIST, 64, 1, IMAGES) \
    X(update_cache, update_cache, UpdateCache, "cache/train.h", LIST, 64, 1, IMAGES) \
    X(split_cells, split_cells, SplitCells, "cache/train.h", LIST, 64, 1, IMAGES) \
    X(clear_probes, clear_probes, ClearProbes, "cache/gradient.h", LIST, 64, 1, IMAGES) \
    X(find_gradients, find_gradients, FindGradients, "cache/gradient.h", PIXELS, 8, 8, IMAGES) \
    X(accumulate_samples, accumulate_samples, AccumulateSamples, "film/accumulate.h", LIST, 64, 1, IMAGES) \
    X(accumulate_layers, accumulate_layers, AccumulateLayers, "film/layers.h", LIST, 64, 1, SHADES) \
    X(find_materials, find_materials, FindMaterials, "film/layers.h", LIST, 64, 1, IMAGES) \
    X(sum_noise, sum_noise, SumNoise, "film/noise.h", LIST, 64, 1, IMAGES) \
    X(rank_pixels, rank_pixels, RankPixels, "film/noise.h", PIXELS, 8, 8, IMAGES) \
    X(list_pixels, list_pixels, ListPixels, "film/noise.h", LIST, 64, 1, IMAGES) \
    X(show_still, show_still, ShowStill, "film/accumulate.h", PIXELS, 8, 8, IMAGES) \
    X(catch_shadows, catch_shadows, CatchShadows, "backdrop/catch_shadows.h", LIST, 64, 1, TRACES) \
    X(accumulate_backdrop, accumulate_backdrop, AccumulateBackdrop, "film/backdrop_still.h", LIST, 64, 1, IMAGES) \
    X(show_backdrop, show_backdrop, ShowBackdrop, "film/backdrop_still.h", PIXELS, 8, 8, IMAGES) \
    X(catch_frame_shadows, catch_frame_shadows, CatchFrameShadows, "film/backdrop_frame.h", PIXELS, 8, 8, TRACES) \
    X(show_frame_backdrop, show_frame_backdrop, ShowFrameBackdrop, "film/backdrop_frame.h", PIXELS, 8, 8, IMAGES) \
    X(accumulate_light_groups, accumulate_light_groups, AccumulateLightGroups, "film/compositing.h", LIST, 64, 1, IMAGES) \
    X(tally_mattes, tally_mattes, TallyMattes, "film/compositing.h", LIST, 64, 1, IMAGES) \
    X(view_surfaces, view_surfaces, ViewSurfaces, "debug/surface_views.h", LIST, 64, 1, SHADES) \
    X(trace_view, trace_view, ViewSurfaces, "debug/surface_views.h", LIST, 64, 1, TRACES) \
    X(probe_surface, probe_surface, ProbeSurface, "debug/surface_views.h", LIST, 64, 1, SHADES) \
    X(fill_gbuffer, fill_gbuffer, FillGBuffer, "gbuffer/fill.h", PIXELS, 8, 8, SHADES) \
    X(replace_surfaces, replace_surfaces, FillGBuffer, "gbuffer/fill.h", BATCHES, 64, 1, TRACES) \
    X(plan_pixels, plan_pixels, PlanPixels, "gbuffer/plan.h", PIXELS, 8, 8, IMAGES) \
    X(list_extra_paths, list_extra_paths, ListExtraPaths, "gbuffer/plan.h", LIST, 64, 1, IMAGES) \
    X(direct_initial, direct_initial, DirectInitial, "restir/direct.h", PIXELS, 8, 8, SHADES) \
    X(direct_temporal, direct_temporal, DirectTemporal, "restir/direct.h", PIXELS, 8, 8, SHADES) \
    X(direct_shift, direct_shift, DirectShift, "restir/direct.h", PIXELS, 8, 8, SHADES) \
    X(direct_spatial, direct_spatial, DirectSpatial, "restir/direct.h", PIXELS, 8, 8, SHADES) \
    X(indirect_initial, indirect_initial, IndirectInitial, "restir/indirect.h", PIXELS, 8, 8, IMAGES) \
    X(indirect_temporal, indirect_temporal, IndirectTemporal, "restir/indirect.h", PIXELS, 8, 8, IMAGES) \
    X(indirect_spatial, indirect_spatial, IndirectSpatial, "restir/indirect.h", PIXELS, 8, 8, IMAGES) \
    X(shift_samples, shift_samples, ShiftSamples, "restir/shift.h", PIXELS, 8, 8, SHADES) \
    X(occlude_frame, occlude_frame, OccludeFrame, "denoise/signals.h", PIXELS, 8, 8, TRACES) \
    X(prepare_signals, prepare_signals, PrepareSignals, "denoise/prepare.h", TILES, 16, 8, IMAGES) \
    X(denoise_temporal, denoise_temporal, DenoiseTemporal, "denoise/temporal.h", PIXELS, 8, 8, IMAGES) \
    X(fix_history, fix_history, FixHistory, "denoise/history_fix.h", TILES, 16, 8, IMAGES) \
    X(denoise_wavelet, denoise_wavelet, DenoiseSpatial, "denoise/spatial.h", PIXELS, 8, 8, IMAGES) \
    X(denoise_disk, denoise_disk, DenoiseSpatial, "denoise/spatial.h", PIXELS, 8, 8, IMAGES) \
    X(taa_gather, taa_gather, TaaGather, "film/taa.h", TILES, 16, 8, IMAGES) \
    X(taa_resolve, taa_resolve, TaaResolve, "film/taa.h", PIXELS, 8, 8, IMAGES) \
    X(sum_levels, sum_levels, SumLevels, "neural/guides.h", PIXELS, 8, 8, IMAGES) \
    X(guide_networks, guide_networks, GuideNetworks, "neural/guides.h", PIXELS, 8, 8, IMAGES) \
    X(recall_light, recall_light, RecallLight, "neural/filter.h", PIXELS, 8, 8, IMAGES) \
    X(convolve, convolve, Convolve, "neural/convolve.h", PIXELS, 8, 8, IMAGES) \
    X(refresh_light, refresh_light, RefreshLight, "neural/filter.h", PIXELS, 8, 8, IMAGES) \
    X(exchange_light, exchange_light, ExchangeLight, "neural/filter.h", PIXELS, 8, 8, IMAGES) \
    X(remodulate_light, remodulate_light, RemodulateLight, "neural/blend.h", PIXELS, 8, 8, IMAGES) \
    X(describe_blend, describe_blend, DescribeBlend, "neural/blend.h", PIXELS, 8, 8, IMAGES) \
    X(blend_frame, blend_frame, BlendFrame, "neural/blend.h", PIXELS, 8, 8, IMAGES) \
    X(watch_still, watch_still, WatchStill, "film/refine.h", PIXELS, 8, 8, IMAGES) \
    X(refine_frame, refine_frame, RefineFrame, "film/refine.h", PIXELS, 8, 8, IMAGES) \
    X(show_frame, show_frame, ShowFrame, "debug/frame_views.h", PIXELS, 8, 8, IMAGES) \
    X(check_language, check_language, CheckLanguage, "debug/language_check.h", PIXELS, 8, 8, IMAGES)
/* clang-format on */

typedef enum { GRID_PIXELS, GRID_TILES, GRID_LIST, GRID_BATCHES } GridKind;
typedef enum { NEEDS_IMAGES, NEEDS_SHADES, NEEDS_PLAIN, NEEDS_REPLAYS, NEEDS_TRACES, NEEDS_RAYS } KernelNeeds;

#define DECLARE_KERNEL_ID(name, ...) KERNEL_##name,
typedef enum { KERNELS(DECLARE_KERNEL_ID) KERNEL_COUNT } KernelId;

#define DECLARE_ARGUMENTS(name, function, Arguments, ...) typedef struct Arguments name##_arguments;
KERNELS(DECLARE_ARGUMENTS)

typedef struct {
    const char *name;
    GridKind grid;
    u32 group_width, group_height;
    KernelNeeds needs;
} KernelInfo;

static inline const KernelInfo *kernel_info(KernelId kernel) {
#define DESCRIBE_KERNEL(name, function, Arguments, header, grid, width, height, needs)                                 \
    {#name, GRID_##grid, width, height, NEEDS_##needs},
    static const KernelInfo all[] = {KERNELS(DESCRIBE_KERNEL)};
    return &all[kernel];
}

/* The COMPILED_FEATURES of the form that runs a kernel for these features. */
static inline u32 compiled_features(KernelId kernel, u32 features) {
    switch (kernel_info(kernel)->needs) {
    case NEEDS_IMAGES: return ALL_FEATURES;
    case NEEDS_SHADES: return features & ~HOOK_REPLAY;
    case NEEDS_PLAIN: return features & ~(HOOK_REPLAY | LAYER_FEATURES);
    case NEEDS_RAYS: return features | (ALL_FEATURES & ~(SCENE_FEATURES | HOOK_LIGHT_GROUPS));
    default: return features;
    }
}

#endif
