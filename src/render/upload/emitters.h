/* What the scene's glowing triangles and its lights become on the device. */
#ifndef RENDER_UPLOAD_EMITTERS_H
#define RENDER_UPLOAD_EMITTERS_H

#include "render/upload/environment.h"
#include "render/upload/geometry.h"
#include "render/upload/materials.h"

typedef ARRAY(Emitter) Emitters;

/* What lights are made from. */
typedef struct {
    const Scene *scene;
    const LightingSettings *lighting;
    const Materials *materials;
    const Textures *textures;
    const Environment *environment;
    Warnings *warnings;
} LightSources;

/* What gives some emitters in a row: a part of an instance, or else a sphere, point or spot light. */
typedef struct {
    u32 instance, part; /* into the geometry's; both NONE for those lights */
    u32 light;          /* into Scene.lights, or NONE */
} EmitterOrigin;

/* All that an origin's emitters depend on, but for the corners of its triangles. */
typedef struct {
    Emitter pattern; /* the light's only emitter; or the first triangle's, with the importance of a unit of area */
    Transform to_world;
    Binding binding;        /* of the emissive texture, */
    const Image *thumbnail; /* or NULL */
    f32 least_brightness;   /* is added to the thumbnail's, since a few points can miss what glows */
    u32 count;
} EmitterRecipe;

EmitterRecipe emitter_recipe(const Geometry *geometry, LightSources sources, EmitterOrigin origin);
/* A hash of where its emitters are, and one of all of it. */
uint64_t emitter_recipe_place(const EmitterRecipe *recipe);
uint64_t emitter_recipe_hash(const EmitterRecipe *recipe, uint64_t place);
/* Writes the recipe's emitters. Says whether each has an area, or needs none. */
bool emitters_make(Emitter *emitters, const EmitterRecipe *recipe, const Geometry *geometry);

/* Appends the sun, the directional lights and the environment. */
bool emitters_add_distant(Emitters *emitters, LightSources sources, Error *error);

#endif
