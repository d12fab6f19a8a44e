/* What the files of the live scene share. */
#ifndef PROJECT_LIVE_STATE_H
#define PROJECT_LIVE_STATE_H

#include "project/live_scene.h"
#include "project/sources.h"
#include "scene/animation.h"

struct LiveScene {
    Document document;
    /* A copy of the main scene with its own meshes, instances, lights and cameras, which the animation moves. */
    Scene posed;
    /* A copy of the assembled scene with its own meshes, instances, lights, materials and images, and those cameras.
     * The ground, if there is one, is its last mesh, instance and material. */
    Scene scene;
    ARRAY(MeshPart) parts;    /* of all meshes */
    Mesh grounds[2];   /* the plane and the sweep */
    Image environment; /* the document's, converted from its colour space; empty if it needs no conversion */
    PoseChanges changes;
};

/* Fills Scene.lights and Scene.light_groups, which have room for all of the document's and the studio lights. */
void live_place_lights(LiveScene *live, const Document *document);
bool live_lights_differ(const Document *a, const Document *b);

bool ground_create_meshes(Mesh meshes[2], Error *error);
SceneMaterial ground_material(const Settings *settings);
Transform ground_transform(const GroundSettings *ground);

#endif
