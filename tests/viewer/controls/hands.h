/* A mouse and a keyboard for Dear ImGui, in place of a window's. Each function queues input events. */
#ifndef TESTS_VIEWER_CONTROLS_HANDS_H
#define TESTS_VIEWER_CONTROLS_HANDS_H

#include "viewer/window/gui.h"

#ifdef __cplusplus
extern "C" {
#endif

void hands_move(GuiPoint place);
void hands_press(GuiButton button, bool down);
void hands_hold_control(bool down);
void hands_scroll(float lines);
/* With Enter after it. */
void hands_type(const char *text);
GuiBox hands_last_item(void);
/* Whether a point of the window that is being drawn is not scrolled out of view. */
bool hands_can_reach(GuiPoint place);

#ifdef __cplusplus
}
#endif

#endif
