/* Prompts: ways of working with the tools, for a user to hand to an agent. */
#include "mcp/internal.h"

#include <string.h>

static const struct {
    const char *name, *help, *text;
} prompts[] = {
    {"inspect_scene", "Find out what the open scene holds.",
     "Describe the scene that is open in Lookdev. Call get_scene_summary, list_materials, list_lights and "
     "list_cameras, then look at it with capture_viewport. Say what it shows, how it is lit, and which materials cover "
     "most of the picture; probe_surfaces names the material at a point. Change nothing."},
    {"tune_denoise", "Tune the denoiser against a reference.",
     "Tune Lookdev's denoiser for this view. Make a checkpoint, and a reference with render_reference. Then try each "
     "backend and preset with set_denoise, take capture_viewport at the same settleFrames each time, and measure it "
     "against the reference with compare_captures. Keep the settings with the lowest flip whose edges and reflections "
     "still look sharp, and report the figures."},
    {"setup_camera_shot", "Frame a shot and save it.",
     "Set up a camera shot in Lookdev. Read the bounds from get_scene_summary, start from fit_camera_to_scene or one "
     "of "
     "list_cameras, and refine with look_at and set_camera, checking each step with capture_viewport. Space is "
     "left-handed with +Y up. When the subject is well framed, keep the view with save_camera."},
    {"capture_debug_review", "Look for faults in the debug views.",
     "Call capture_debug_pack in Lookdev and look at each picture. Check base_color for baked lighting, world_normal "
     "for "
     "flipped or faceted normals, roughness and metallic for values between materials, diffuse_signal and "
     "specular_signal for fireflies, and history_confidence for places where history is lost. Probe what looks wrong, "
     "and name the material."},
    {"review_scene", "Audit and review the whole scene.",
     "Review the scene in Lookdev. Call start_review with the material preset and then with the lighting preset, "
     "waiting "
     "for each with get_review, and read the captures that they list. Put the audit's issues and what you see in order "
     "of how much they harm the picture, and propose an edit for each. Make none of them."},
    {"review_change", "Make one change and judge it.",
     "Judge a change in Lookdev. Take capture_viewport, make the change in one run_actions call, and capture again "
     "with "
     "the same settleFrames. Call compare_captures, and see in its heat map whether only what should have changed did. "
     "If the picture is worse, call undo. Report the figures and your judgement."},
};

json_t *prompts_list(Exchange *exchange, Error *error) {
    const char *prefix = exchange->server->tool_list == MCP_TOOLS_ORIGINAL ? TOOL_PREFIX : "";
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(prompts); i++)
        list =
            json_plus(list, json_pack("{s:s+, s:s}", "name", prefix, prompts[i].name, "description", prompts[i].help));
    return json_checked(json_pack("{s:o}", "prompts", list), error);
}

json_t *prompts_get(Exchange *exchange, Error *error) {
    const char *name = json_text_or(exchange->params, "name", "");
    for (size_t i = 0; i < COUNT_OF(prompts); i++)
        if (strcmp(prompts[i].name, without_prefix(name)) == 0)
            return json_checked(json_pack("{s:s, s:[{s:s, s:{s:s, s:s}}]}", "description", prompts[i].help, "messages",
                                          "role", "user", "content", "type", "text", "text", prompts[i].text),
                                error);
    return RPC_FAIL(exchange, RPC_INVALID_PARAMS, error,
                    "There is no prompt \"%.100s\"; prompts/list names those that there are.", name);
}
