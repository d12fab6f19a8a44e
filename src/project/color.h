/* A project's colour management: loading its files, and checking its names against them. */
#ifndef PROJECT_COLOR_H
#define PROJECT_COLOR_H

#include "project/draft.h"

/* Follows a patch of the settings, which were `before`. Paths become absolute. Naming a configuration, a display, a
 * view or a look selects OpenColorIO's view, unless the patch names a tone mapper too. */
bool draft_settle_color(Draft *draft, const Settings *before, const json_t *patch, Error *error);
/* Fails unless the project's configuration has that colour space, which may be 0. */
bool draft_check_space(const Draft *draft, u32 space, Error *error);
/* Takes a project's JSON, and writes its paths of colour files in that style. */
json_t *with_color_paths(json_t *project, const ViewSettings *view, PathStyle style, Error *error);

#endif
