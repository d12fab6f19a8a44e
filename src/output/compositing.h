/* What a result gets for compositing: the camera, light groups and Cryptomatte. */
#ifndef OUTPUT_COMPOSITING_H
#define OUTPUT_COMPOSITING_H

#include "output/job.h"

/* Each adds to a result that was read from the viewport's last still. */
bool add_camera_header(RenderResult *result, const Viewport *viewport, Error *error);
bool add_light_groups(RenderResult *result, const Viewport *viewport, Error *error);
/* The layers CryptoObject and CryptoMaterial, of six ranks each, from the still's first `samples`. */
bool add_cryptomatte(RenderResult *result, const Viewport *viewport, u32 samples, Error *error);

/* Takes an object, or NULL from a failed allocation, into the result's header. */
static inline bool add_to_header(RenderResult *result, json_t *attributes, Error *error) {
    result->header = json_merged(result->header ? result->header : json_object(), attributes);
    return json_checked(result->header, error) != NULL;
}

#endif
