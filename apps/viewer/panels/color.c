/* The widgets of colour management's texts: a field for a file, and a list of the configuration's names for the rest.
 */
#include "viewer/panels/panels.h"

#include "base/symbol.h"

#include <stdio.h>

static bool path_widget(const char *hint, u32 *symbol) {
    char text[TEXT_LIMIT + 1];
    snprintf(text, sizeof text, "%s", symbol_text(*symbol));
    gui_input("##value", hint, text, sizeof text, false);
    return gui_was_edited() && symbol_create(text, symbol, &(Error){});
}

/* OpenColorIO is loaded only once a list is opened. */
static bool name_widget(const ViewSettings *view, OcioList list, u32 *symbol) {
    const char *unset = list == OCIO_LOOKS ? "None" : "Default", *name;
    if (!gui_begin_choice("##value", *symbol ? symbol_text(*symbol) : unset)) return false;
    Error error;
    const ColorFile *config = color_file(COLOR_CONFIG, view->ocio_config, &error);
    const char *display = view->display || !config ? symbol_text(view->display)
                                                   : config->module->name(config->config, OCIO_DISPLAYS, "", 0);
    const char *chosen = gui_row(0, unset, "", !*symbol) ? "" : NULL;
    if (!config) gui_text(GUI_WARNING, error.message);
    for (int i = 0; config && (name = config->module->name(config->config, list, display ? display : "", i)); i++)
        if (gui_row((size_t)i + 1, name, "", strcmp(name, symbol_text(*symbol)) == 0)) chosen = name;
    gui_end_choice();
    return chosen && symbol_create(chosen, symbol, &error);
}

bool color_text_widget(const Viewer *viewer, const Field *field, u32 *symbol) {
    if (strcmp(field->key, "ocioConfig") == 0) return path_widget("$OCIO, else " DEFAULT_CONFIG, symbol);
    if (strcmp(field->key, "lut") == 0) return path_widget("The path of a .cube file", symbol);
    OcioList list = strcmp(field->key, "display") == 0         ? OCIO_DISPLAYS
                    : strcmp(field->key, "viewTransform") == 0 ? OCIO_VIEWS
                    : strcmp(field->key, "look") == 0          ? OCIO_LOOKS
                                                               : OCIO_SPACES;
    return name_widget(&viewer->status.document.settings.view, list, symbol);
}
