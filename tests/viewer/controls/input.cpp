#include "viewer/controls/input.h"

#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_vulkan.h>
#include <imgui_internal.h>

// These take the place of the library's back ends. The screen is so tall that no panel scrolls.
bool ImGui_ImplGlfw_InitForVulkan(GLFWwindow *, bool) {
    ImGui::GetIO().DisplaySize = {1600, 4000};
    ImGui::GetIO().MouseDoubleClickTime = 0;
    return true;
}
bool ImGui_ImplVulkan_Init(ImGui_ImplVulkan_InitInfo *) {
    ImGui::GetIO().BackendFlags |= ImGuiBackendFlags_RendererHasTextures;
    return true;
}
void ImGui_ImplGlfw_NewFrame() {}
void ImGui_ImplVulkan_NewFrame() {}

void input_move(GuiPoint place) { ImGui::GetIO().AddMousePosEvent(place.x, place.y); }
void input_press(GuiButton button, bool down) { ImGui::GetIO().AddMouseButtonEvent(button, down); }
void input_hold_control(bool down) { ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, down); }
void input_scroll(float lines) { ImGui::GetIO().AddMouseWheelEvent(0, -lines); }

void input_type(const char *text) {
    ImGui::GetIO().AddInputCharactersUTF8(text);
    ImGui::GetIO().AddKeyEvent(ImGuiKey_Enter, true);
    ImGui::GetIO().AddKeyEvent(ImGuiKey_Enter, false);
}

GuiBox input_last_item() {
    return {ImGui::GetItemRectMin().x, ImGui::GetItemRectMin().y, ImGui::GetItemRectSize().x,
            ImGui::GetItemRectSize().y};
}

bool input_can_reach(GuiPoint place) {
    return ImGui::GetCurrentWindow()->InnerClipRect.Contains(ImVec2{place.x, place.y});
}
