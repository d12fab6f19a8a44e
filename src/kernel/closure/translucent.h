/* Lambert's transmission, as in a leaf: KHR_materials_diffuse_transmission. It takes its weight from the diffuse base.
 */
#ifndef KERNEL_CLOSURE_TRANSLUCENT_H
#define KERNEL_CLOSURE_TRANSLUCENT_H

#include "kernel/closure/closure.h"

STRUCT(TranslucentClosure) {
    Lobe lobe;
    f32 radiance_scale;
};

KERNEL_FN bool translucent_is_present(MaterialLayers layers) { return layers.diffuse_transmission > 0.0f; }

KERNEL_FN TranslucentClosure translucent_setup(MaterialPoint point, UNUSED ShadingFrame frame, vec3 weight) {
    TexturePoint texels = layer_point(point.surface.point);
    vec3 amount = weight * LAYERS(point).diffuse_transmission * saturate(slot_value(texels, SLOT_DIFFUSE_TRANSMISSION));
    vec3 color = layer_color(LAYERS(point).diffuse_transmission_color, texels, SLOT_DIFFUSE_TRANSMISSION_COLOR);
    TranslucentClosure translucent;
    translucent.lobe = lobe_of(color * amount, weight - amount, vec2(1.0f), LOBE_TRANSMITS);
    /* Radiance is denser inside a solid that refracts, whichever lobe it crosses by. Else a path that entered by this
     * lobe and left by refraction would gain energy. */
    translucent.radiance_scale = material_refracts(point) ? 1.0f / square(relative_ior(point)) : 1.0f;
    return translucent;
}

KERNEL_FN vec4 translucent_evaluate(TranslucentClosure translucent, UNUSED ShadingFrame frame, vec3 wi) {
    return vec4(translucent.lobe.albedo * translucent.radiance_scale, 1.0f) * cosine_pdf(-wi.z);
}

KERNEL_FN ClosureSample translucent_sample(UNUSED TranslucentClosure translucent, UNUSED ShadingFrame frame, vec2 u,
                                           UNUSED f32 choice) {
    return direction_sample(sample_cosine(u) * vec3(1.0f, 1.0f, -1.0f), true);
}

#endif
