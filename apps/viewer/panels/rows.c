/* Rows that the panels share. */
#include "viewer/panels/panels.h"

#include <stdarg.h>
#include <stdio.h>

/* A name that is too long is cut short, so that the values stay in one column. */
void row_label(GuiTone tone, const char *text) {
    GuiBox area = gui_available();
    f32 unit = gui_unit(), width = floor(clamp(area.width - 12.5f * unit, 0.42f * area.width, 12 * unit));
    gui_draw_words((GuiPoint){area.x, area.y + floor((gui_row_height() - unit) / 2)}, width - unit / 3,
                   gui_tone_color(tone), text);
    gui_space((GuiPoint){width - unit / 2, gui_row_height()});
    gui_same_line(0);
    gui_next_width(-1);
}

void row_of_text(const char *label, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    gui_text(GUI_DIM, label);
    gui_same_line(7.5f * gui_unit());
    gui_text(GUI_PLAIN, text);
}

bool row_button(const char *label, u32 position, u32 count, bool enabled, const char *help) {
    if (position) gui_same_line(0);
    f32 left = f32(count - position);
    gui_begin_disabled(!enabled);
    bool pressed = gui_button(label, floor((gui_available().width - 1 - (left - 1) * 0.4f * gui_unit()) / left));
    gui_end_disabled();
    gui_tooltip(help);
    return pressed;
}

bool name_row(const char *button, const char *hint, char *name) {
    gui_push_id(name);
    gui_next_width(-gui_text_width(button) - 1.4f * gui_unit());
    bool given = gui_input("##name", hint, name, NAME_LIMIT + 1, true);
    gui_same_line(0);
    given |= gui_button(button, -1);
    gui_pop_id();
    return given && *name;
}

bool edit_text(const char *label, const char *hint, const char *shown, char edited[NAME_LIMIT + 1]) {
    name_copy(edited, shown, strlen(shown));
    gui_input(label, hint, edited, NAME_LIMIT + 1, false);
    return gui_was_edited() && strcmp(edited, shown) != 0;
}

bool choice_box(const char *label, const Choice *choices, u32 *index) {
    bool chosen = false;
    if (!gui_begin_choice(label, choices[*index].label)) return false;
    for (u32 i = 0; choices[i].name; i++) {
        if (!gui_row(i, choices[i].label, "", i == *index)) continue;
        *index = i;
        chosen = true;
    }
    gui_end_choice();
    return chosen;
}

bool name_contains(const char *name, const char *words) { return name && strcasestr(name, words); }
