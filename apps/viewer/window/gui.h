/* The part of Dear ImGui that the viewer uses, for C. For the window's thread only.
 *
 * A `label` is one of our own, in which ImGui hides all from "##" on. A `text` is shown as it is, whatever it holds.
 * Sizes are in pixels; gui_unit() is the height of a line of text. Colours are 0xRRGGBBAA. */
#ifndef VIEWER_WINDOW_GUI_H
#define VIEWER_WINDOW_GUI_H

#include "device/vulkan/interop.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct GLFWwindow;

typedef struct {
    float x, y;
} GuiPoint;

typedef struct {
    float x, y, width, height;
} GuiBox;

typedef enum { GUI_PLAIN, GUI_DIM, GUI_ACCENT, GUI_WARNING } GuiTone;
typedef enum { GUI_LEFT, GUI_RIGHT, GUI_MIDDLE, GUI_BUTTON_COUNT } GuiButton;

typedef struct {
    GuiPoint mouse, motion, size;
    float wheel, seconds; /* since the last frame */
    bool down[GUI_BUTTON_COUNT], pressed[GUI_BUTTON_COUNT], released[GUI_BUTTON_COUNT];
    bool dragged[GUI_BUTTON_COUNT]; /* it has moved since that button was pressed */
    bool double_clicked, shift, control;
    bool typing, widget_is_active, popup_is_open;
} GuiInput;

bool gui_start(struct GLFWwindow *window, VulkanHandles vulkan, VkRenderPass pass, const void *font, size_t font_size);
void gui_stop(void);
bool gui_has_events(void);
/* `scale` is of the display: 2 for HiDPI. */
GuiInput gui_begin_frame(float scale);
void gui_end_frame(void);
/* From the next frame on. */
void gui_use_light_theme(bool light);
/* Needs the queue's lock. */
void gui_record(VkCommandBuffer commands);
VkDescriptorSet gui_add_texture(VkImageView view);
void gui_remove_texture(VkDescriptorSet texture);

/* Keys are GLFW's. */
bool gui_key_is_down(int key);
bool gui_key_was_pressed(int key);

/* Each `begin` that returns a bool needs its `end` only if it returned true. */
void gui_begin_pane(const char *label, GuiBox box, bool is_canvas);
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
void gui_pop_id(void);

float gui_unit(void);
float gui_row_height(void);
/* From the next item's place to the end of the pane. */
GuiBox gui_available(void);
float gui_text_width(const char *text);
/* At `x` from the pane's left edge, or right after the last item if that is 0. */
void gui_same_line(float x);
/* A negative width leaves that much at the right. */
void gui_next_width(float width);
void gui_focus_next(void);
void gui_space(GuiPoint size);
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

/* Each says whether it was used, or its value changed. */
bool gui_button(const char *label, float width);
bool gui_checkbox(const char *label, bool *value);
bool gui_slider(const char *label, float *value, float low, float high, const char *format, bool logarithmic);
bool gui_drag(const char *label, float *values, int count, float speed, float low, float high, const char *format);
bool gui_color(const char *label, float srgb[3]);
/* With `on_enter`, says whether Enter was pressed instead. */
bool gui_input(const char *label, const char *hint, char *text, size_t size, bool on_enter);
/* One line of a list, with a dim note at its right. */
bool gui_row(size_t index, const char *text, const char *note, bool selected);
/* Calls `row` for only those of `count` rows that can be seen. */
void gui_rows(size_t count, void (*row)(void *context, size_t index), void *context);
/* Scrolls to that row, if it is not the one that was last revealed. */
void gui_reveal_row(size_t index);
void gui_progress(float fraction, float width);
/* An invisible item that takes every mouse button. */
void gui_grip(const char *label, GuiBox box);
void gui_show_resize_cursor(bool sideways);
void gui_copy(const char *text);

void gui_draw_box(GuiBox box, uint32_t color);
/* The part of the texture from `left` to `right`, which run from 0 to 1, in the same part of the box. */
void gui_draw_texture(VkDescriptorSet texture, GuiBox box, float left, float right);
/* On a dark background. */
void gui_draw_text(GuiPoint place, GuiTone tone, const char *text);

#ifdef __cplusplus
}
#endif

#endif
