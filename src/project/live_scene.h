/* The Scene that the renderer reads: a document's imported scene with its edits and its pose applied. It shares the
 * imported vertices and pixels, so an asset has one live scene at a time. */
#ifndef PROJECT_LIVE_SCENE_H
#define PROJECT_LIVE_SCENE_H

#include "project/document.h"
#include "render/renderer.h"

enum { STUDIO_LIGHT_COUNT = 3 }; /* that lighting.proceduralAreaLights adds */

typedef struct LiveScene LiveScene;

LiveScene *live_scene_create(const Document *document, Error *error);
void live_scene_free(LiveScene *live);
/* Brings it to another document of the same main scene, and tells the renderer, which may be NULL, just what changed.
 * A failure changes nothing. */
bool live_scene_update(LiveScene *live, const Document *document, Renderer *renderer, Error *error);

const Scene *live_scene_scene(const LiveScene *live);
const Document *live_scene_document(const LiveScene *live);
/* The document's settings as the renderer should have them: a camera that stands where one of the scene's does follows
 * that one's animation, an environment that is not there is off, and the exposure includes the metered one. */
Settings live_scene_settings(const LiveScene *live);

#endif
