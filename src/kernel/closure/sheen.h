/* The sheen of cloth: KHR_materials_sheen. */
#ifndef KERNEL_CLOSURE_SHEEN_H
#define KERNEL_CLOSURE_SHEEN_H

#include "kernel/closure/closure.h"
#include "kernel/optics/charlie.h"

STRUCT(SheenClosure) {
    Lobe lobe;
    vec3 color;
    f32 roughness;
};

KERNEL_FN bool sheen_is_present(MaterialLayers layers) { return max_component(layers.sheen_color.xyz) > 0.0f; }

KERNEL_FN SheenClosure sheen_setup(MaterialPoint point, ShadingFrame frame, vec3 weight) {
    SheenClosure sheen;
    sheen.roughness = LAYERS(point).sheen_roughness * saturate(slot_value(point.surface.point, SLOT_SHEEN_ROUGHNESS));
    f32 albedo = sheen_albedo(frame.wo.z, sheen.roughness); /* the model's exceeds 1 near the horizon */
    vec3 color = layer_color(LAYERS(point).sheen_color, point.surface.point, SLOT_SHEEN_COLOR) / max(albedo, 1.0f);
    sheen.color = color * weight;
    sheen.lobe =
        lobe_of(sheen.color * albedo, weight * max(1.0f - max_component(color) * albedo, 0.0f), vec2(1.0f), 0u);
    return sheen;
}

KERNEL_FN vec4 sheen_evaluate(SheenClosure sheen, ShadingFrame frame, vec3 wi) {
    return wi.z > 0.0f ? vec4(sheen.color * charlie_sheen(frame.wo, wi, sheen.roughness), cosine_pdf(wi.z))
                       : vec4(0.0f);
}

KERNEL_FN ClosureSample sheen_sample(UNUSED SheenClosure sheen, UNUSED ShadingFrame frame, vec2 u, UNUSED f32 choice) {
    return direction_sample(sample_cosine(u), true);
}

#endif
