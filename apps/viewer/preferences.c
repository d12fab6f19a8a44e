/* What the viewer remembers between runs, apart from any project. */
#include "viewer/viewer.h"

#define PREFERENCE(...) MEMBER(Preferences, __VA_ARGS__, "")
const Field preferences_fields[] = {
    PREFERENCE(window_width, "windowWidth", INTEGER(0, 0, 16384)),
    PREFERENCE(window_height, "windowHeight", INTEGER(0, 0, 16384)),
    PREFERENCE(side_width, "sideWidth", NUMBER(24, 0, 200)),
    PREFERENCE(browser_height, "browserHeight", NUMBER(0, 0, 200)),
    PREFERENCE(bottom_height, "bottomHeight", NUMBER(12.5f, 0, 200)),
    PREFERENCE(workspace, "workspace", INTEGER(WORKSPACE_LOOK, 0, WORKSPACE_RENDERER)),
    PREFERENCE(browser_tab, "browserTab", INTEGER(0, 0, 8)),
    PREFERENCE(renderer_tab, "rendererTab", INTEGER(0, 0, 8)),
    PREFERENCE(bottom_tab, "bottomTab", INTEGER(0, 0, 8)),
    PREFERENCE(snap, "snap", BOOLEAN(false)),
    PREFERENCE(icons, "icons", BOOLEAN(true)),
    PREFERENCE(frame_guide, "frameGuide", BOOLEAN(false)),
    PREFERENCE(histogram, "histogram", BOOLEAN(false)),
    PREFERENCE(restore_session, "restoreSession", BOOLEAN(false)),
    MEMBER(Preferences, vsync, "vsync", BOOLEAN(true),
           "Draws the window no more often than the display shows it. The picture renders at its own pace either way."),
    MEMBER(Preferences, light_theme, "lightTheme", BOOLEAN(false), "Dark text on light panels."),
    MEMBER(Preferences, gamepad_look_speed, "gamepadLookSpeed", NUMBER(2.2f, 0.25, 6),
           "Radians a second, with the right stick pushed fully."),
    MEMBER(Preferences, invert_gamepad, "invertGamepad", BOOLEAN(false), "Pushing the right stick forward looks down."),
    {},
};

Preferences preferences_default(void) {
    Preferences preferences = {};
    fields_set_initial(preferences_fields, &preferences);
    return preferences;
}

/* If the file is missing or damaged, the viewer starts with the defaults. */
Preferences preferences_load(void) {
    Preferences preferences = preferences_default();
    Error error;
    char *path = user_path(USER_CONFIG, "layout.json", &error);
    json_t *file = path ? json_read_file(path, NULL, &error) : NULL;
    if (file && fields_check_known(preferences_fields, file, &error))
        fields_read(preferences_fields, file, &preferences);
    json_decref(file);
    free(path);
    return preferences;
}

void preferences_save(const Preferences *preferences) {
    Error error;
    char *path = user_path(USER_CONFIG, "layout.json", &error);
    json_t *file = fields_write(preferences_fields, preferences, NULL);
    if (path && file) json_write_file(path, NULL, file, &error);
    json_decref(file);
    free(path);
}
