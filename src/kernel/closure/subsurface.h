/* The entry of subsurface scattering. It takes its weight from the diffuse base, and sends it into the object in a
 * cosine lobe; kernel/path/subsurface_walk.h finds where and how much of it comes out. Where no walk is made, it is a
 * diffuse lobe of the colour that the walk would give. */
#ifndef KERNEL_CLOSURE_SUBSURFACE_H
#define KERNEL_CLOSURE_SUBSURFACE_H

#include "kernel/closure/closure.h"

/* A walk needs steps of this many times the rounding error of a position. */
CONST f32 LEAST_RADIUS_IN_ERRORS = 16.0f;

STRUCT(SubsurfaceClosure) {
    Lobe lobe;
    vec3 entering; /* the weight of a walk; 0 if none is made */
};

KERNEL_FN bool subsurface_is_present(MaterialLayers layers) { return layers.subsurface > 0.0f; }

KERNEL_FN f32 subsurface_weight(TexturePoint point) {
    return SCENE.material_layers.at[point.material].subsurface *
           saturate(slot_value(layer_point(point), SLOT_SUBSURFACE));
}

KERNEL_FN vec3 subsurface_color(TexturePoint point) {
    return layer_color(SCENE.material_layers.at[point.material].subsurface_color, layer_point(point),
                       SLOT_SUBSURFACE_COLOR);
}

/* The mean free path of each channel. */
KERNEL_FN vec3 subsurface_radius(TexturePoint point) {
    return SCENE.material_layers.at[point.material].subsurface_radius_scale.xyz *
           max(slot_color(layer_point(point), SLOT_SUBSURFACE_RADIUS).xyz, vec3(0.0f)) *
           SCENE.material_layers.at[point.material].subsurface_radius;
}

KERNEL_FN SubsurfaceClosure subsurface_setup(MaterialPoint point, UNUSED ShadingFrame frame, vec3 weight) {
    vec3 amount = weight * subsurface_weight(point.surface.point);
    bool walks = max_component(subsurface_radius(point.surface.point)) >
                 max(point.least_walk_radius, LEAST_RADIUS_IN_ERRORS * point.surface.error);
    SubsurfaceClosure subsurface;
    subsurface.lobe = lobe_of(amount * subsurface_color(point.surface.point), weight - amount, vec2(1.0f), 0u);
    subsurface.entering = walks ? amount : vec3(0.0f);
    return subsurface;
}

KERNEL_FN bool subsurface_walks(SubsurfaceClosure subsurface) { return max_component(subsurface.entering) > 0.0f; }

KERNEL_FN vec4 subsurface_evaluate(SubsurfaceClosure subsurface, UNUSED ShadingFrame frame, vec3 wi) {
    return subsurface_walks(subsurface) ? vec4(0.0f) : vec4(subsurface.lobe.albedo, 1.0f) * cosine_pdf(wi.z);
}

KERNEL_FN ClosureSample subsurface_sample(SubsurfaceClosure subsurface, UNUSED ShadingFrame frame, vec2 u,
                                          UNUSED f32 choice) {
    vec3 wi = sample_cosine(u);
    return subsurface_walks(subsurface) ? closure_sample(vec3(wi.xy, -wi.z), subsurface.entering, SAMPLE_STARTS_WALK)
                                        : direction_sample(wi, true);
}

#endif
