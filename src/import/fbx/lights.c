/* Lights. An intensity of 100 is one of Blender's watts, or in other programs what lights a white surface fully. */
#include "import/fbx/fbx.h"

enum { TYPE_POINT, TYPE_DIRECTIONAL, TYPE_SPOT, TYPE_AREA, TYPE_VOLUME };
enum { DECAY_NONE, DECAY_QUADRATIC = 2, DECAY_CUBIC };
static constexpr double FULL_INTENSITY = 100, CENTIMETRES_IN_A_METRE = 100, INTENSITY_LIMIT = 1e18;

/* A spot's angles are those of the whole cone. */
static f32 half_angle(double degrees) { return clamp(f32(degrees) * (PI / 360), 0.0f, PI); }

/* What turns the file's intensity into candela. Light always falls with the square of the distance here, so one with
 * another decay is made to agree with it at the scene's centre. */
static double candela_scale(const Fbx *fbx, const FbxNode *node, const FbxObject *attribute, double type,
                            Bounds bounds) {
    const FbxObjects *objects = &fbx->objects;
    if (fbx->from_blender) {
        double metre = CENTIMETRES_IN_A_METRE / fbx_number(objects, objects->all.at, "UnitScaleFactor", 1);
        return metre * metre / (type == TYPE_AREA ? M_PI : 4 * M_PI);
    }
    double decay = fmin(fmax(fbx_number(objects, attribute, "DecayType", DECAY_NONE), DECAY_NONE), DECAY_CUBIC);
    double start = fmax(fbx_number(objects, attribute, "DecayStart", 0), 1), distance = 1;
    if (!bounds_are_empty(bounds)) {
        vec3 position = transform_column(matrix_to_transform(matrix_multiply(fbx->shift, node->to_world)), 3);
        distance = max(length(position - (bounds.low + bounds.high) / 2), length(bounds.high - bounds.low) / 4);
    }
    if (decay != DECAY_QUADRATIC)
        fbx_warn(fbx, "The DecayType of the light \"%s\" is replaced by the inverse square.", node->model->name);
    return M_PI * distance * distance * powf(f32(start / distance), f32(decay));
}

bool fbx_add_light(Fbx *fbx, u32 index, const FbxObject *attribute, Bounds bounds, Error *error) {
    const FbxObjects *objects = &fbx->objects;
    const FbxNode *node = &fbx->nodes.at[index];
    if (node->hidden || fbx_number(objects, attribute, "CastLightOnObject", 1) == 0) return true;
    double type = fbx_number(objects, attribute, "LightType", TYPE_POINT);
    double intensity = fbx_number(objects, attribute, "Intensity", FULL_INTENSITY) / FULL_INTENSITY *
                       exp2f(f32(fbx_number(objects, attribute, "Exposure", 0)));
    SceneLight light = {.name = (char *)node->model->name, .type = LIGHT_POINT, .smooth_falloff = true};
    vec3_store(light.color, max(vec3_from_numbers(fbx_vector(objects, attribute, "Color", 1).at), vec3(0)));
    if (type == TYPE_DIRECTIONAL) {
        light.type = LIGHT_DIRECTIONAL;
        intensity *= fbx->from_blender ? 1 : M_PI;
    } else {
        intensity *= candela_scale(fbx, node, attribute, type, bounds);
    }
    if (type == TYPE_SPOT) {
        light.type = LIGHT_SPOT;
        light.outer_angle =
            half_angle(fbx_number(objects, attribute, "OuterAngle", fbx_number(objects, attribute, "Cone angle", 45)));
        light.inner_angle =
            min(half_angle(fbx_number(objects, attribute, "InnerAngle", fbx_number(objects, attribute, "HotSpot", 0))),
                light.outer_angle);
    } else if (type == TYPE_AREA) {
        light.type = LIGHT_SPOT;
        light.outer_angle = PI / 2;
        fbx_warn(fbx, "The area light \"%s\" is shown as a wide spot, since the format gives it no size.", light.name);
    } else if (type == TYPE_VOLUME) {
        fbx_warn(fbx, "The volume light \"%s\" is shown as a point.", light.name);
    }
    if (intensity < 0) fbx_warn(fbx, "The light \"%s\" is dark, since its Intensity is negative.", light.name);
    light.intensity = intensity > 0 ? f32(fmin(intensity, INTENSITY_LIMIT)) : 0;
    if (fbx_number(objects, attribute, "CastShadows", 1) == 0)
        fbx_warn(fbx, "CastShadows is ignored: every light casts them.");
    return fbx_attach(fbx, ATTACHED_LIGHT, fbx->scene->lights.count, index, vec3(0, -1, 0), vec3(0, 0, 1), error) &&
           scene_add_light(fbx->scene, light, error);
}
