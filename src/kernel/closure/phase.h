/* A medium's phase function (Henyey and Greenstein 1941), under the contract of a closure. The frame's z is the
 * direction in which the ray travels. */
#ifndef KERNEL_CLOSURE_PHASE_H
#define KERNEL_CLOSURE_PHASE_H

#include "kernel/closure/closure.h"

STRUCT(PhaseClosure) {
    Lobe lobe;
    f32 asymmetry;
};

KERNEL_FN vec4 phase_evaluate(PhaseClosure phase, UNUSED ShadingFrame frame, vec3 wi) {
    return vec4(henyey_greenstein(wi.z, phase.asymmetry));
}

KERNEL_FN ClosureSample phase_sample(PhaseClosure phase, UNUSED ShadingFrame frame, vec2 u, UNUSED f32 choice) {
    return direction_sample(sample_henyey_greenstein(u, phase.asymmetry), true);
}

#endif
