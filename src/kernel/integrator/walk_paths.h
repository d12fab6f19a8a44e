/* The wavefront's stage for subsurface scattering, between shading and tracing. */
#ifndef KERNEL_INTEGRATOR_WALK_PATHS_H
#define KERNEL_INTEGRATOR_WALK_PATHS_H

#include "kernel/integrator/wavefront.h"
#include "kernel/path/subsurface_walk.h"

/* Kernel, over the paths that are about to be traced. Those that walk lie together there, since one kernel shaded them.
 */
KERNEL_FN void walk_paths(Wavefront pass, u32 entry) {
    u32 index = wavefront_index(pass, entry);
    Path path = stored_path(pass, index);
    if (is_below_surface(path)) pool_store(pass.pool, index, subsurface_walk(path, pass.pool.hits.at[index]));
}

#endif
