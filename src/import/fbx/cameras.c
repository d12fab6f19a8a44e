/* Cameras, and the aim that they share with lights. */
#include "import/fbx/fbx.h"

enum { APERTURE_BOTH, APERTURE_HORIZONTAL, APERTURE_VERTICAL, APERTURE_FOCAL_LENGTH };
static constexpr double MILLIMETRES_IN_AN_INCH = 25.4, DEFAULT_FOV_DEGREES = 60;
static constexpr double ORTHOGRAPHIC_WIDTH = 30; /* at an OrthoZoom of 1; for Blender it is 1 */

/* The node's own directions towards its target and towards the sky, in the rest pose. */
static void aim_at_target(const Fbx *fbx, const FbxNode *node, vec3 *forward, vec3 *up) {
    const FbxObject *target = fbx_property_child(node->model, "LookAtProperty");
    Transform to_node;
    if (!target || !fbx_is(target, "Model", NULL) || target->index == NONE ||
        !transform_invert(matrix_to_transform(matrix_multiply(fbx->shift, node->to_world)), &to_node))
        return;
    const FbxNode *goal = &fbx->nodes.at[target->index];
    vec3 place = transform_column(matrix_to_transform(matrix_multiply(fbx->shift, goal->to_world)), 3);
    *forward = normalize_or(transform_point(to_node, place), *forward);
    vec3 sky = transform_vector(to_node, vec3(0, 1, 0));
    *up = normalize_or(sky - *forward * dot(sky, *forward), *up);
    if (node->moves || goal->moves)
        fbx_warn(fbx, "\"%s\" faces its LookAtProperty only in the default pose.", node->model->name);
}

bool fbx_attach(Fbx *fbx, AttachmentKind kind, size_t index, u32 node, vec3 forward, vec3 up, Error *error) {
    aim_at_target(fbx, &fbx->nodes.at[node], &forward, &up);
    RigAttachment attachment = {kind, u32(index), fbx_rig_scaling(node),
                                transform_from_columns(cross(up, forward), up, forward, vec3(0))};
    return ARRAY_PUSH(&fbx->scene->rig->attachments, error, attachment);
}

static double slope_of(double degrees) { return tan(degrees * (M_PI / 360)); }

/* The tangent of half the vertical angle. */
static double read_slope(const FbxObjects *objects, const FbxObject *camera, double aspect) {
    double mode = fbx_number(objects, camera, "ApertureMode", APERTURE_HORIZONTAL);
    double slope = slope_of(fbx_number(objects, camera, "FieldOfView", 0));
    if (mode == APERTURE_BOTH) return slope_of(fbx_number(objects, camera, "FieldOfViewY", 0));
    if (mode == APERTURE_VERTICAL) return slope;
    double focal_length = fbx_number(objects, camera, "FocalLength", 0),
           width = fbx_number(objects, camera, "FilmWidth", 0);
    if ((mode == APERTURE_FOCAL_LENGTH || slope == 0) && focal_length > 0 && width > 0)
        slope = width * MILLIMETRES_IN_AN_INCH / (2 * focal_length);
    return slope / aspect;
}

/* 0 unless the camera itself states it. */
static f32 read_distance(const FbxObjects *objects, const FbxObject *camera, const char *name) {
    return fbx_own_property(objects, camera, name) ? f32(fmax(fbx_number(objects, camera, name, 0), 0)) : 0;
}

bool fbx_add_camera(Fbx *fbx, u32 node, const FbxObject *attribute, Error *error) {
    static const char *const ignored[] = {"UseDepthOfField", "FilmOffsetX", "FilmOffsetY", "FilmRollValue", "Roll"};
    const FbxObjects *objects = &fbx->objects;
    const char *name = fbx->nodes.at[node].model->name;
    double aspect =
        fbx_number(objects, attribute, "AspectWidth", 1) / fbx_number(objects, attribute, "AspectHeight", 1);
    if (!(aspect > 1e-3 && aspect < 1e3)) aspect = 1;
    if (!fbx->scene->cameras.count && fbx_own_property(objects, attribute, "AspectWidth"))
        fbx->scene->film_aspect = f32(aspect);
    /* Blender's film width is that of the picture's longer side. */
    f32 degrees =
        f32(atan(read_slope(objects, attribute, fbx->from_blender ? fmax(aspect, 1) : aspect)) * (360 / M_PI));
    Camera camera = {.fov_degrees = degrees > 0 && degrees < 180 ? degrees : f32(DEFAULT_FOV_DEGREES),
                     .focus_distance = read_distance(objects, attribute, "FocusDistance"),
                     .near_clip = read_distance(objects, attribute, "NearPlane"),
                     .far_clip = read_distance(objects, attribute, "FarPlane")};
    if (camera.focus_distance == 0) camera.focus_distance = 1;
    if (camera.far_clip <= camera.near_clip) camera.far_clip = 0;
    if (fbx_number(objects, attribute, "CameraProjectionType", 0) == 1) {
        const Matrix *to_world = &fbx->nodes.at[node].to_world;
        double unit = fbx->from_blender ? hypot(hypot(to_world->at[0][1], to_world->at[1][1]), to_world->at[2][1])
                                        : ORTHOGRAPHIC_WIDTH;
        camera.orthographic_height =
            f32(fmin(fabs(fbx_number(objects, attribute, "OrthoZoom", 1)) * unit / fmax(aspect, 1), 1e18));
    }
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        if (fbx_number(objects, attribute, ignored[i], 0) != 0)
            fbx_warn(fbx, "%s of the camera \"%s\" is ignored.", ignored[i], name);
    return fbx_attach(fbx, ATTACHED_CAMERA, fbx->scene->cameras.count, node, vec3(1, 0, 0), vec3(0, 1, 0), error) &&
           scene_add_camera(fbx->scene, name, camera, error);
}
