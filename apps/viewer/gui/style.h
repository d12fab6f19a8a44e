// What the C++ files of the interface share.
#ifndef VIEWER_GUI_STYLE_H
#define VIEWER_GUI_STYLE_H

#include "viewer/gui/gui.h"

#include <imgui.h>
#include <imgui_internal.h>

inline ImU32 packed(uint32_t color) { return __builtin_bswap32(color); }
inline ImVec2 point_of(GuiPoint point) { return {point.x, point.y}; }
inline ImVec2 start_of(GuiBox box) { return {box.x, box.y}; }
inline ImVec2 end_of(GuiBox box) { return {box.x + box.width, box.y + box.height}; }

// Before each frame.
void update_style(float scale);
uint32_t tone_color(GuiTone tone, bool on_light);

#endif
