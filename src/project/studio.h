/* The built-in studios: lights, sky, ground, background and camera, fitted to a scene. */
#ifndef PROJECT_STUDIO_H
#define PROJECT_STUDIO_H

#include "project/draft.h"

typedef enum { STUDIO_NONE, STUDIO_PRODUCT, STUDIO_WHITE, STUDIO_OUTDOOR } Studio;

extern const Choice studio_choices[];

typedef struct {
    bool moves_camera;
    bool turns;      /* the picture has room for a full turn */
    f32 fov_degrees; /* 0 for the studio's lens */
} StudioFraming;

/* Replaces the last studio. Its lights stand relative to the camera, which is first moved to three quarters if it is to
 * frame the scene. */
bool draft_set_studio(Draft *draft, Studio studio, StudioFraming framing, Error *error);
/* Whether the scene has something to show, and neither light nor a camera to show it with. */
bool document_is_bare(const Document *document);

/* Puts the ground under the scene's lowest point, with the backdrop opposite the camera. */
void document_fit_ground(Document *document);
/* An empty path removes it. */
bool draft_use_backplate(Draft *draft, const char *reference, Error *error);

/* What is photographed: a sphere round the scene, or a unit one for an empty scene. */
typedef struct {
    vec3 center, base;
    f32 radius;
} ShotSubject;

ShotSubject document_subject(const Document *document);

/* Where a light stands, as seen from the subject. */
typedef struct {
    f32 azimuth;   /* radians from the camera, toward its right */
    f32 elevation; /* radians */
    f32 distance;  /* this and the size are in the subject's radii */
    f32 size[2];
    f32 irradiance; /* that it gives the subject's centre */
} LightRig;

/* Sets the position, size, target and intensity of a light of any type. */
void light_place(LightEdit *edit, LightRig rig, ShotSubject subject, f32 camera_yaw);

#endif
