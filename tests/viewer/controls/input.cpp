#include "viewer/controls/input.h"

#include <imgui.h>
#include <imgui_internal.h>

void input_forbid_double_clicks() { ImGui::GetIO().MouseDoubleClickTime = 0; }

GuiBox input_last_item() {
    return {ImGui::GetItemRectMin().x, ImGui::GetItemRectMin().y, ImGui::GetItemRectSize().x,
            ImGui::GetItemRectSize().y};
}

uint32_t input_id_of(const char *label) { return ImGui::GetID(label); }

bool input_can_reach(GuiPoint place) { return ImGui::GetCurrentWindow()->ClipRect.Contains(ImVec2{place.x, place.y}); }
