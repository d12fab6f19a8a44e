/* A project's colour management: loading its files, and checking its names against them. */
#ifndef PROJECT_COLOR_H
#define PROJECT_COLOR_H

#include "project/draft.h"

/* Follows a patch of the settings, which were `before`. Paths become absolute. Naming a configuration, a display, a
 * view or a look selects OpenColorIO's view, unless the patch names a tone mapper too. */
bool draft_settle_color(Draft *draft, const Settings *before, const json_t *patch, Error *error);
/* Fails unless the project's configuration has the colour spaces of the material's images. Those that it had `before`,
 * which may be NULL, are not checked. While a project is read, a missing one only gives a warning. */
bool draft_check_spaces(Draft *draft, const SceneMaterial *material, const SceneMaterial *before, Error *error);
/* The same for a light's texture. */
bool draft_check_light_space(Draft *draft, const LightEdit *edit, Error *error);
/* Takes a project's JSON, and writes its paths of colour files in that style, and a view that could not be loaded. */
json_t *with_color_files(json_t *project, const Document *document, PathStyle style, Error *error);

#endif
