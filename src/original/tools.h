/* The names of its 48 MCP tools, with a space between them. */
#ifndef ORIGINAL_TOOLS_H
#define ORIGINAL_TOOLS_H

#define ORIGINAL_TOOLS                                                                                                 \
    "get_state get_stats list_materials list_debug_views list_render_modes get_diagnostics capture_viewport "          \
    "capture_debug_pack audit_scene probe_surfaces compare_captures start_review get_review cancel_review "            \
    "validate_action run_actions create_checkpoint restore_checkpoint delete_checkpoint start_benchmark "              \
    "get_benchmark cancel_benchmark reset_accumulation reset_denoise_history reset_reservoirs reset_camera_view "      \
    "set_camera_speed fit_camera_to_scene set_display_resolution load_project save_project_as save_project "           \
    "set_scene set_camera set_material set_material_texture reset_material save_material_variant "                     \
    "apply_material_variant delete_material_variant set_material_view set_color_management set_lighting "              \
    "set_path_tracing set_quality set_restir set_denoise set_view"

#endif
