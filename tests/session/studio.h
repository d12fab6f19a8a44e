/* A small scene with something for every action to change. */
#ifndef TESTS_SESSION_STUDIO_H
#define TESTS_SESSION_STUDIO_H

#include "base/json/values.h"

/* Writes these into a folder, which is made if need be:
 *
 *   studio.gltf  The camera "Front" at (0, 1, -4) looks along +Z at the instance "Panel", 2 units square at z = 0, with
 *                the material 0, "Paint". Below is "Floor", with material 1, "Stone". The variant "Blue" gives the
 *                panel material 2, "Ink". The animation "Slide" moves it 4 units along +X in a second. The point light
 *                "Lamp" is the scene's only light.
 *   green.png    pure green
 *   clear.png    white, with an alpha of 0
 *   sky.pfm      a uniform radiance of 2
 *   path.json    a camera path */
bool studio_write(const char *folder, Error *error);
/* Parses JSON in which apostrophes stand for quotes, and ends the program if it is wrong. */
PRINTF_LIKE(1) json_t *parse_loosely(const char *format, ...);

#endif
