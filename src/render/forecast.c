#include "render/forecast.h"

#include "base/memory.h"
#include "render/back_ends.h"
#include "render/paths.h"

u32 frame_features(const Settings *settings, const SceneData *scene) {
    return scene->features | (settings->quality.quality_profile == PROFILE_REFERENCE_STILL ? FEATURE_CACHE : 0);
}

void forecast_kernels(Device *device, const Settings *settings, const SceneData *scene) {
    RenderStats chosen = {};
    choose_back_ends(settings, false, &chosen);
    RenderMode mode = chosen.mode;
    bool live = !needs_film(settings), denoises = chosen.denoiser != DENOISER_OFF;
    bool replays = uses_pt(mode), direct = uses_di(mode), indirect = uses_gi(mode) || replays;

    /* Every profile starts with a small still, which meters the light. */
    KernelList list = {};
    paths_list_kernels(&(Paths){.queued = settings->path_tracing.scheduler != SCHEDULER_LOOP}, scene, &list);
    const struct {
        KernelId kernel;
        bool needed;
    } others[] = {{KERNEL_trace_primary, true},
                  {KERNEL_accumulate_light, true},
                  {KERNEL_show_still, true},
                  {KERNEL_shift_by_replay, replays},
                  {KERNEL_guide_through_mirrors, live && scene->has_mirrors},
                  {KERNEL_guide_surfaces, live},
                  {KERNEL_shift_by_reconnection, indirect},
                  {KERNEL_direct_in_space, direct},
                  {KERNEL_direct_in_time, direct},
                  {KERNEL_denoise_in_time, denoises},
                  {KERNEL_denoise_in_space, denoises},
                  {KERNEL_taa_resolve, live}};
    for (size_t i = 0; i < COUNT_OF(others); i++) kernel_list_add(&list, others[i].kernel, others[i].needed);
    device_prepare(device, list.at, list.count, frame_features(settings, scene));
}
