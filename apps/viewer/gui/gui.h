/* The part of Dear ImGui that the viewer uses, for C. For the interface's thread only.
 *
 * A `label` is one of our own, in which ImGui hides all from "##" on. A `text` is shown as it is, whatever it holds.
 * Sizes are in pixels; gui_unit() is the height of a line of text. Colours are 0xRRGGBBAA. */
#ifndef VIEWER_GUI_GUI_H
#define VIEWER_GUI_GUI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    float x, y;
} GuiPoint;

typedef struct {
    float x, y, width, height;
} GuiBox;

typedef enum { GUI_PLAIN, GUI_DIM, GUI_ACCENT, GUI_WARNING } GuiTone;
typedef enum { GUI_LEFT, GUI_RIGHT, GUI_MIDDLE, GUI_BUTTON_COUNT } GuiButton;
typedef enum { GUI_CURSOR_ARROW, GUI_CURSOR_TEXT, GUI_CURSOR_SIDEWAYS, GUI_CURSOR_UP_DOWN, GUI_CURSOR_COUNT } GuiCursor;
typedef enum { GUI_DRAG_LIBRARY_ITEM, GUI_DRAG_NODE } GuiDragKind;

typedef enum {
    GUI_TEXTURE_IMAGE,
    GUI_TEXTURE_LIVE, /* the picture that is being rendered, which a browser gets apart from the rest */
    GUI_TEXTURE_GLYPHS,
} GuiTextureKind;

/* RGBA8 pixels. Only glyphs use their alpha. */
typedef struct {
    uint32_t *pixels;
    uint32_t width, height;
    uint64_t serial; /* differs whenever the pixels do */
    GuiTextureKind kind;
} GuiTexture;

enum { GUI_SHORTCUT_LIMIT = 16 };

typedef struct {
    GuiPoint mouse, motion, size;
    float wheel, seconds; /* since the last frame */
    bool down[GUI_BUTTON_COUNT], pressed[GUI_BUTTON_COUNT], released[GUI_BUTTON_COUNT];
    bool dragged[GUI_BUTTON_COUNT]; /* it has moved since that button was pressed */
    bool double_clicked, shift, control, alt;
    bool typing, widget_is_active, popup_is_open;
    char shortcuts[GUI_SHORTCUT_LIMIT][32]; /* that were pressed, such as "Ctrl+Shift+S" */
    unsigned shortcut_count;
} GuiInput;

/* From the next frame on. */
void gui_use_light_theme(bool light);
uint32_t gui_tone_color(GuiTone tone);

/* Keys are named as in host.h. */
bool gui_key_is_down(const char *key);
bool gui_key_was_pressed(const char *key);

/* Each `begin` that returns a bool needs its `end` only if it returned true. */
void gui_begin_pane(const char *label, GuiBox box, bool is_canvas);
/* A pane that lies on top of the others. */
void gui_begin_overlay(const char *label, GuiBox box);
void gui_end_pane(void);
/* A scrolling area of the available width. A height of 0 takes the rest, and a negative one leaves that much. */
void gui_begin_area(const char *label, float height, bool framed);
/* The same, of the available height. A width of 0 takes the rest. */
void gui_begin_column(const char *label, float width);
void gui_end_area(void);
bool gui_begin_menu_bar(void);
void gui_end_menu_bar(void);
bool gui_begin_menu(const char *label);
void gui_end_menu(void);
bool gui_menu_item(const char *label, const char *keys, bool checked, bool enabled);
/* A menu that opens at the mouse. */
bool gui_begin_popup(const char *label, bool opens);
void gui_end_popup(void);
bool gui_begin_tabs(const char *label);
void gui_end_tabs(void);
bool gui_begin_tab(const char *label, bool select);
void gui_end_tab(void);
/* Shown for as long as it is called each frame, until gui_close_dialog. */
bool gui_begin_dialog(const char *label, float width);
void gui_close_dialog(void);
void gui_end_dialog(void);
bool gui_begin_choice(const char *label, const char *shown);
void gui_end_choice(void);
void gui_begin_disabled(bool disabled);
void gui_end_disabled(void);
void gui_push_id(const void *id);
void gui_push_number(size_t id);
void gui_pop_id(void);

float gui_unit(void);
float gui_row_height(void);
/* Of a pane that holds one row. */
float gui_bar_height(void);
/* From the next item's place to the end of the pane. */
GuiBox gui_available(void);
float gui_text_width(const char *text);
/* At `x` from the pane's left edge, or right after the last item if that is 0. */
void gui_same_line(float x);
/* A negative width leaves that much at the right. */
void gui_next_width(float width);
void gui_focus_next(void);
void gui_space(GuiPoint size);
void gui_move_to(GuiPoint place);
void gui_separator(void);

/* Wraps at the pane's edge. */
void gui_text(GuiTone tone, const char *text);
/* On one line, level with a widget beside it. */
void gui_caption(GuiTone tone, const char *text);
bool gui_section(const char *label, bool open_at_first);
/* Each is about the last item. */
void gui_tooltip(const char *text);
bool gui_was_right_clicked(void);
bool gui_is_hovered(void);
bool gui_is_active(void);
bool gui_is_in_view(void);
bool gui_was_edited(void); /* and has now been left */
/* Lets the last item be dragged, with `text` beside the mouse. Says whether it is. */
bool gui_drag_from(GuiDragKind kind, const char *text);
bool gui_dropped_on(GuiDragKind kind);

/* Each says whether it was used, or its value changed. */
bool gui_button(const char *label, float width);
/* A flat button, which is lit while it is on. */
bool gui_toggle(const char *label, bool on, float width);
bool gui_checkbox(const char *label, bool *value);
bool gui_slider(const char *label, float *value, float low, float high, const char *format, bool logarithmic);
bool gui_drag(const char *label, float *values, int count, float speed, float low, float high, const char *format);
bool gui_color(const char *label, float srgb[3]);
/* With `on_enter`, says whether Enter was pressed instead. */
bool gui_input(const char *label, const char *hint, char *text, size_t size, bool on_enter);
/* An empty line of a list, to draw on. */
bool gui_line(size_t index, bool selected);
/* One line of a list, with a dim note at its right. */
bool gui_row(size_t index, const char *text, const char *note, bool selected);
/* Calls `row` for only those of `count` rows that can be seen. */
void gui_rows(size_t count, void (*row)(void *context, size_t index), void *context);
/* Scrolls to that row, if it is out of view. */
void gui_reveal_row(size_t index);
void gui_progress(float fraction, float width);
/* An invisible item that takes every mouse button, and leaves the next item's place below it. */
void gui_grip(const char *label, GuiBox box);
void gui_show_resize_cursor(bool sideways);
void gui_copy(const char *text);

void gui_draw_box(GuiBox box, uint32_t color);
void gui_draw_frame(GuiBox box, uint32_t color, float width);
void gui_draw_line(const GuiPoint *points, size_t count, uint32_t color, float width);
/* A convex one. */
void gui_draw_polygon(const GuiPoint *points, size_t count, uint32_t color);
/* A width of 0 fills it. */
void gui_draw_circle(GuiPoint center, float radius, uint32_t color, float width);
/* The texture is read after the frame has ended. */
void gui_draw_texture(const GuiTexture *texture, GuiBox box);
void gui_begin_clip(GuiBox box);
void gui_end_clip(void);
/* One line, which ends in an ellipsis if it is wider than `width`. */
void gui_draw_words(GuiPoint place, float width, uint32_t color, const char *text);
/* On a dark background. */
void gui_draw_text(GuiPoint place, GuiTone tone, const char *text);

#ifdef __cplusplus
}
#endif

#endif
