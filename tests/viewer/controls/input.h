/* A mouse and a keyboard for Dear ImGui, in place of a window's. Each function queues input events. */
#ifndef TESTS_VIEWER_CONTROLS_INPUT_H
#define TESTS_VIEWER_CONTROLS_INPUT_H

#include "viewer/window/gui.h"

#ifdef __cplusplus
extern "C" {
#endif

void input_move(GuiPoint place);
void input_press(GuiButton button, bool down);
void input_hold_control(bool down);
void input_scroll(float lines);
/* With Enter after it. */
void input_type(const char *text);
GuiBox input_last_item(void);
/* Whether a point of the window that is being drawn is not scrolled out of view. */
bool input_can_reach(GuiPoint place);

#ifdef __cplusplus
}
#endif

#endif
