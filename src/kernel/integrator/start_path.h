/* The first stage: a path from the camera, with the hit that intersect_camera found for it. */
#ifndef KERNEL_INTEGRATOR_START_PATH_H
#define KERNEL_INTEGRATOR_START_PATH_H

#include "kernel/integrator/hooks.h"

/* Paths are indexed in a row. A path's number is that of its sample within the wave, or of its replayed pixel from the
 * wave's first slot. */
KERNEL_FN u32 path_number(Integrator integrator, u32 index) {
    return integrator.has_list != 0u ? integrator.listed.at[index] : index;
}

KERNEL_FN PathStart start_path(Integrator integrator, u32 index) {
    u32 number = path_number(integrator, index);
    if (has_feature(HOOK_REPLAY)) return shift_start(integrator.shift, first_slot(integrator.wave) + number);
    PixelSample pixel = wave_sample(integrator.wave, number);
    PathStart start;
    start.path = path_from_camera(camera_ray(integrator.wave, pixel), pixel.points, pixel.slot);
    start.hit = integrator.camera_hits.at[pixel.slot];
    start.exists = true;
    return hook_start(integrator, start);
}

#endif
