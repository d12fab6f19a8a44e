/* The renderer: a scene and settings in, frames out, on any device. One thread uses a renderer at a time. */
#ifndef RENDER_RENDERER_H
#define RENDER_RENDERER_H

#include "device/open.h"
#include "kernel/film/tonemap.h"
#include "render/settings.h"
#include "render/stats.h"
#include "scene/scene.h"

typedef struct Renderer Renderer;

/* The device must outlive the renderer. Gives NULL on failure; released with renderer_free. */
Renderer *renderer_create(Device *device, Error *error);
void renderer_free(Renderer *renderer);

/* Uploads a scene, which must then live, and change only as renderer_invalidate is told, until another replaces it.
 * On failure the last scene stays. */
bool renderer_set_scene(Renderer *renderer, const Scene *scene, const Settings *settings, Error *error);

typedef enum {
    CHANGED_MATERIAL,    /* the factors or bindings of material `index`; Scene.images may have grown */
    CHANGED_LIGHTS,      /* Scene.lights, in any way */
    CHANGED_ENVIRONMENT, /* Scene.environment */
    CHANGED_TRANSFORM,   /* `to_world` of instance `index`; history follows the motion */
    CHANGED_VERTICES,    /* the positions, normals and tangents of mesh `index`, which `deforms`; history follows */
    CHANGED_PARTS,       /* which material each part has, and how many materials there are; the BVHs stay */
    CHANGED_OBJECTS,     /* that, and which meshes and instances there are; a mesh whose id stays is the same */
    CHANGED_BACKPLATE,   /* Scene.backplate */
    CHANGED_STRUCTURE,   /* anything else: the geometry is uploaded again */
} SceneChange;

/* Notes a change to the scene. The next frame uploads it and resets the history that it spoils. */
void renderer_invalidate(Renderer *renderer, SceneChange change, u32 index);
/* Drops history at the next frame: a mask of HistoryDomain. */
void renderer_reset(Renderer *renderer, u32 domains);

typedef enum { CAMERA_HISTORY_AUTO, CAMERA_HISTORY_PRESERVE, CAMERA_HISTORY_RESET } CameraHistory;

enum { ADAPTIVE_BLOCK = 4 }; /* an adaptive still adds so many samples a pixel at a time */

/* Zero is the default for every field but the size. */
typedef struct {
    u32 width, height; /* of the output, from 1 to IMAGE_SIZE_LIMIT */
    vec4 region;       /* the output shows only this part of the view: left, top, width and height, from 0 to 1 */
    uint64_t seed;
    CameraHistory camera_history; /* whether a change of camera is a cut; AUTO judges by its size */
    bool budget_control;          /* let measured frame times set samples, bounces and dynamic resolution */
    bool raw;                     /* interactive profiles: the bare estimator, as `--raw` */
    bool only_frames;             /* and never the still that a picture at rest becomes */
    bool counters;                /* count FrameCounters, at some cost; rays and non-finite samples always are */

    /* The reference profile. */
    u32 first_sample; /* the index at which an accumulation starts: parts and resumed renders take their own range */
    u32 sample_limit; /* stop adding at this many samples a pixel; 0 takes quality.referenceSpp */
    u32 pause_at;     /* unless 0, a lower limit that will be raised */
    /* Samples to add in this call, within that limit. 0 lets the renderer take what fits in about 50 ms. The picture
     * does not depend on how samples are spread over calls. */
    u32 samples;
    bool adaptive;               /* noisy pixels get more samples, and counts are means: see render/adaptive.h */
    bool layers;                 /* also accumulate the layers from LAYER_ALBEDO to LAYER_EMISSION */
    bool transparent_background; /* alpha takes the background's place */
    bool defers_display;         /* LAYER_DISPLAY is made only if it is read */
    bool light_groups;           /* see render/composite.h */
} FrameRequest;

/* Starts one frame of the profile in `settings`, which are compared with the last frame's to reset what they must.
 * On a GPU it returns once the frame is queued, with at most three in flight. */
bool renderer_frame(Renderer *renderer, const Settings *settings, const FrameRequest *request, Error *error);
/* Uploads now what a still's first frame would, so that the time of its samples can be told apart. */
bool renderer_prepare_still(Renderer *renderer, const Settings *settings, const FrameRequest *request, Error *error);
/* Waits for every queued frame, so that the stats describe the last one. */
bool renderer_finish(Renderer *renderer, Error *error);
/* Valid until the next call on this renderer. */
const RenderStats *renderer_stats(const Renderer *renderer);

/* Luminances of the reflected light in a view; 0 if there is none. */
typedef struct {
    f32 median, highlight;
} MeterReading;

/* Meters the scene as a picture of that size would show it. The last frame stays, and a scene always reads the same. */
bool renderer_meter(Renderer *renderer, const Settings *settings, u32 width, u32 height, MeterReading *reading,
                    Error *error);
/* The EV, in half stops, that brings the median to middle grey. */
f32 meter_exposure(MeterReading reading);
/* The same for a picture that would be black or blown out; else 0. */
f32 meter_rescue_exposure(MeterReading reading);

typedef enum {
    /* At the output size, in every profile. */
    LAYER_DISPLAY, /* PIXEL_RGBA8, tone-mapped; every other layer is PIXEL_RGBA32F */
    LAYER_BEAUTY,  /* linear radiance and alpha, or the raw values of the debug view */
    /* The reference profile with FrameRequest.layers: means over the samples, but for the id. */
    LAYER_ALBEDO,
    LAYER_NORMAL,
    LAYER_DEPTH, /* along the camera's forward axis, in R; 0 where nothing is hit */
    LAYER_POSITION,
    LAYER_MOTION,      /* pixels to where the point was before the camera or the scene last moved, in R and G */
    LAYER_MATERIAL_ID, /* the index of the material at the pixel's centre, in R; -1 where nothing is hit */
    LAYER_DIFFUSE,     /* this and the next two sum to the beauty */
    LAYER_SPECULAR,
    LAYER_EMISSION,
    /* The interactive profiles, at the render size. */
    LAYER_SURFACE_NORMAL_VIEWZ,
    LAYER_SURFACE_ALBEDO_ROUGHNESS,
    LAYER_SURFACE_MOTION_HIT, /* 2.5D motion, and in alpha the hit distance, which is 0 for a miss */
    LAYER_SURFACE_IDENTITY,   /* a 24-bit identity in R, and coverage in G */
    LAYER_SURFACE_IDENTITY_PREVIOUS,
    LAYER_LIGHTING_DIFFUSE, /* radiance, and in alpha the secondary hit distance */
    LAYER_LIGHTING_SPECULAR,
    LAYER_LIGHTING_EMISSION_SKY,
    LAYER_LIGHTING_DIFFUSE_CONFIDENCE,
    LAYER_LIGHTING_SPECULAR_CONFIDENCE,
} Layer;

/* Waits for the last frame and copies one of its layers into a new image. */
bool renderer_read(Renderer *renderer, Layer layer, Image *image, Error *error);
/* The reference profile: the root mean square, over the pixels, of the estimated relative error of their luminance. */
bool renderer_estimate_noise(Renderer *renderer, f32 *relative_error, Error *error);

typedef struct {
    bool hit;
    u32 instance, part, triangle, material; /* the part and the triangle count within the instance's mesh */
    u32 light;                              /* the rectangle or sphere light that was hit, else NONE */
    f32 distance, depth;                    /* along the ray, and along the camera's forward axis */
    f32 position[3], geometric_normal[3], shading_normal[3], uv[2];
    f32 base_color[3], roughness, metallic, emissive[3], occlusion;
    f32 radiance[3];                              /* the last frame's, at that pixel */
    f32 direct_radiance[3], indirect_radiance[3]; /* estimated from fresh paths */
    f32 history_confidence;
} Probe;

/* What lies at a point of the last frame: x and y run from 0 at the top left to 1. */
bool renderer_probe(Renderer *renderer, f32 x, f32 y, Probe *probe, Error *error);

typedef struct {
    u32 width, height, level_count; /* as resident; 0 if the slot has no image */
    PixelFormat format;
    size_t bytes;
} TextureResidency;

TextureResidency renderer_texture_residency(const Renderer *renderer, u32 material, u32 slot);

#endif
