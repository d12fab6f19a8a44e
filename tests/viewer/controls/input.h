/* What the tests need of Dear ImGui beyond the viewer's own use of it. */
#ifndef TESTS_VIEWER_CONTROLS_INPUT_H
#define TESTS_VIEWER_CONTROLS_INPUT_H

#include "viewer/gui/host.h"

#ifdef __cplusplus
extern "C" {
#endif

void input_forbid_double_clicks(void);
GuiBox input_last_item(void);
/* What Dear ImGui knows a control of this label by, at the present place in the interface. */
uint32_t input_id_of(const char *label);
/* Whether a point of the window that is being drawn is not scrolled out of view. */
bool input_can_reach(GuiPoint place);

#ifdef __cplusplus
}
#endif

#endif
