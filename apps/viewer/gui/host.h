/* The side of the interface that faces a window or a browser: events go in, and triangles come out. For the interface's
 * thread only. */
#ifndef VIEWER_GUI_HOST_H
#define VIEWER_GUI_HOST_H

#include "viewer/gui/gui.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *(*get)(void *context); /* lasts until the next call */
    void (*set)(void *context, const char *text);
    void *context;
} GuiClipboard;

void gui_start(void);
void gui_stop(void);
void gui_use_clipboard(GuiClipboard clipboard);

/* Each queues an event. Keys have Dear ImGui's names: "A", "Enter", "LeftArrow", "F1". */
void gui_send_mouse(GuiPoint place);
void gui_send_button(GuiButton button, bool down);
void gui_send_wheel(float notches);
void gui_send_modifiers(bool control, bool shift, bool alt);
void gui_send_key(const char *key, bool down);
void gui_send_text(const char *text);
/* Lets go of every key and button. */
void gui_send_focus_loss(void);
bool gui_has_events(void);

/* `scale` is of the display: 2 for HiDPI. */
GuiInput gui_begin_frame(GuiPoint size, float scale, float seconds);
void gui_end_frame(void);
/* What the last frame asks for. The caret is where text is being typed; false if none is. */
GuiCursor gui_cursor(void);
bool gui_caret(GuiBox *caret);

typedef struct {
    GuiPoint place, uv;
    uint32_t color; /* red in the lowest byte, with straight alpha */
} GuiVertex;

/* Triangles that share a texture. Only upright rectangles use more of it than its white pixel. */
typedef struct {
    const GuiVertex *vertices;
    const uint16_t *indices;
    uint32_t index_count;
    GuiBox clip;
    GuiTexture texture;
} GuiBatch;

/* Of the last frame, from back to front. */
void gui_each_batch(void (*visit)(void *context, const GuiBatch *batch), void *context);

#ifdef __cplusplus
}
#endif

#endif
