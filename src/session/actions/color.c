/* The action that lists what a colour configuration offers. */
#include "session/internal.h"

static json_t *list_color_spaces(Call *call, Error *error) {
    const ColorFile *config = color_file(COLOR_CONFIG, session_settings(call->session).view.ocio_config, error);
    return config ? json_checked(color_config_describe(config), error) : NULL;
}

const Action color_actions[] = {
    {"list_color_spaces", "Lists the displays, views, looks and colour spaces of the OpenColorIO configuration.",
     .run = list_color_spaces, .read_only = true},
    {},
};
