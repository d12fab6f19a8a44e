/* The panels below the picture: Diagnostics and MCP, and an agent's request. */
#include "render/back_ends.h"
#include "viewer/panels/panels.h"

#include <stdio.h>
#include <string.h>

static const FrameMeasurements *frames_ago(const Viewer *viewer, u32 age) {
    return &viewer->graph[(viewer->graph_count - 1 - age) % GRAPH_LENGTH];
}

void note_frame_times(Viewer *viewer) {
    const FrameMeasurements *measured = &viewer->status.stats.measured;
    if (measured->serial && (!viewer->graph_count || frames_ago(viewer, 0)->serial != measured->serial))
        viewer->graph[viewer->graph_count++ % GRAPH_LENGTH] = *measured;
}

enum { GROUP_DENOISER = 2 };

/* Okabe and Ito's colours. A pass belongs to the first group whose name begins its own. */
static const struct {
    const char *prefix, *label;
    uint32_t color;
} groups[] = {{"path", "Paths", 0x56b4e9ff},
              {"restir", "ReSTIR", 0xe69f00ff},
              [GROUP_DENOISER] = {"denoise", "Denoiser", 0x009e73ff},
              {"final_taa", "TAA", 0xcc79a7ff},
              {"", "Other", 0x999999ff}};

static void sum_groups(const FrameMeasurements *frame, f32 sums[COUNT_OF(groups)]) {
    for (u32 pass = 0, group; pass < frame->pass_count; pass++) {
        for (group = 0; strncmp(frame->passes[pass].name, groups[group].prefix, strlen(groups[group].prefix)) != 0;)
            group++;
        sums[group] += (f32)frame->passes[pass].milliseconds;
    }
}

static void draw_legend(const Viewer *viewer) {
    f32 sums[COUNT_OF(groups)] = {}, unit = gui_unit();
    sum_groups(frames_ago(viewer, 0), sums);
    if (viewer->status.stats.denoiser == DENOISER_OIDN) sums[GROUP_DENOISER] = (f32)viewer->status.oidn_milliseconds;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        char text[48];
        GuiBox area = gui_available();
        snprintf(text, sizeof text, "%s  %.1f ms", groups[i].label, (double)sums[i]);
        gui_draw_box((GuiBox){area.x, area.y + 0.2f * unit, 0.7f * unit, 0.7f * unit}, groups[i].color);
        gui_space((GuiPoint){0.7f * unit, unit});
        gui_same_line(0);
        gui_text(GUI_PLAIN, text);
    }
}

static void draw_graph(const Viewer *viewer) {
    GuiBox area = gui_available();
    u32 count = min(viewer->graph_count, u32(GRAPH_LENGTH));
    f32 highest = 1e-3f, step = area.width / GRAPH_LENGTH;
    for (u32 age = 0; age < count; age++) highest = max(highest, (f32)frames_ago(viewer, age)->milliseconds);
    gui_draw_box(area, 0x191919ff);
    for (u32 age = 0; age < count; age++) {
        f32 sums[COUNT_OF(groups)] = {}, y = area.y + area.height;
        sum_groups(frames_ago(viewer, age), sums);
        for (size_t i = 0; i < COUNT_OF(groups); i++) {
            f32 height = sums[i] / highest * area.height;
            y -= height;
            if (height > 0)
                gui_draw_box((GuiBox){area.x + area.width - f32(age + 1) * step, y, step, height}, groups[i].color);
        }
    }
    char top[32];
    snprintf(top, sizeof top, "%.1f ms", (double)highest);
    gui_draw_text((GuiPoint){area.x + gui_unit() / 2, area.y + gui_unit() / 2}, GUI_DIM, top);
    gui_space((GuiPoint){area.width, area.height});
    const FrameMeasurements *last = frames_ago(viewer, 0);
    char passes[PASS_TIME_LIMIT * 48] = "The last frame, pass by pass:";
    for (u32 i = 0; gui_is_hovered() && i < last->pass_count; i++)
        snprintf(passes + strlen(passes), sizeof passes - strlen(passes), "\n%s  %.2f ms", last->passes[i].name,
                 last->passes[i].milliseconds);
    gui_tooltip(passes);
}

static void draw_figures(const Viewer *viewer) {
    const RenderStats *stats = &viewer->status.stats;
    const Settings *settings = &viewer->status.document.settings;
    const MemoryUse *memory = &stats->memory;
    double rays = 0, mebibyte = 1 << 20;
    for (u32 i = 0; i < RAY_COUNTER_COUNT; i++) rays += stats->measured.counters[i];
    row_of_text("Device", "%s (%s)", viewer->status.device.name, tracer_name(viewer->status.device.tracer));
    if (*viewer->status.device.reason) gui_tooltip(viewer->status.device.reason);
    row_of_text("Mode", stats->mode == settings->mode ? "%s" : "%s, not %s", mode_choices[stats->mode].label,
                mode_choices[settings->mode].label);
    if (stats->mode_fallback) gui_tooltip(stats->mode_fallback);
    row_of_text("Denoiser", stats->denoiser == denoiser_that_runs(settings->denoise.backend) ? "%s" : "%s, not %s",
                denoiser_choices[stats->denoiser].label, denoiser_choices[settings->denoise.backend].label);
    if (stats->denoiser_fallback) gui_tooltip(stats->denoiser_fallback);
    row_of_text("Rays", "%.2f M a frame, %.1f M a second", rays / 1e6,
                rays / 1e3 / fmax(stats->measured.milliseconds, 1e-3));
    row_of_text("Memory, MiB", "%.0f scene, %.0f textures, %.0f frame",
                (double)(memory->geometry + memory->acceleration + memory->lights) / mebibyte,
                (double)memory->textures / mebibyte, (double)(memory->history + memory->scratch) / mebibyte);
    InterfaceTimes times = viewer->status.interface_times;
    row_of_text("Interface", "%.1f ms a frame",
                times.layout_milliseconds + times.draw_milliseconds + times.present_milliseconds);
}

void draw_diagnostics_panel(Viewer *viewer) {
    f32 unit = gui_unit(), width = gui_available().width;
    bool has_graph = viewer->graph_count && width > 38 * unit;
    gui_begin_column("figures", has_graph ? 24 * unit : 0);
    draw_figures(viewer);
    gui_end_area();
    if (!has_graph) return;
    gui_same_line(0);
    gui_begin_column("legend", 10 * unit);
    draw_legend(viewer);
    gui_end_area();
    gui_same_line(0);
    gui_begin_column("graph", 0);
    draw_graph(viewer);
    gui_end_area();
}

void draw_approval(Viewer *viewer, GuiBox picture) {
    const McpStatus *status = &viewer->mcp_status;
    char text[160];
    snprintf(text, sizeof text,
             status->pending_count > 1 ? "An agent asks for %s (%u are waiting)" : "An agent asks for %s",
             status->pending_tool, status->pending_count);
    f32 height = min(floor(9 * gui_unit()), picture.height);
    gui_begin_overlay("approval", (GuiBox){picture.x, picture.y + picture.height - height, picture.width, height});
    if (gui_button("Approve", 6 * gui_unit())) mcp_decide(viewer->mcp, status->pending_id, true);
    gui_same_line(0);
    if (gui_button("Refuse", 6 * gui_unit())) mcp_decide(viewer->mcp, status->pending_id, false);
    gui_same_line(0);
    gui_caption(GUI_WARNING, text);
    gui_begin_area("request", 0, true);
    gui_text(GUI_PLAIN, status->pending_params);
    gui_end_area();
    gui_end_pane();
}

static void draw_server(Viewer *viewer) {
    const McpStatus *status = &viewer->mcp_status;
    f32 port = f32(viewer->mcp_port);
    Error error;
    if (gui_button(status->listening ? "Stop###server" : "Start###server", 5 * gui_unit())) {
        if (status->listening) {
            mcp_stop(viewer->mcp);
        } else if (!mcp_listen(viewer->mcp, viewer->mcp_port, &error)) {
            show_error(viewer, &error);
        }
    }
    gui_same_line(0);
    gui_next_width(-1);
    if (status->listening) {
        gui_caption(GUI_ACCENT, status->endpoint);
    } else if (gui_drag("##port", &port, 1, 1, 1, 65535, "Port %.0f")) {
        viewer->mcp_port = u32(clamp(port, 1.0f, 65535.0f));
    }
    gui_next_width(-1);
    if (gui_begin_choice("##access", mcp_access_choices[status->access].label)) {
        for (u32 i = 0; mcp_access_choices[i].name; i++)
            if (gui_row(i, mcp_access_choices[i].label, "", i == status->access)) mcp_set_access(viewer->mcp, i);
        gui_end_choice();
    }
    if (row_button("Copy address", 0, 2, status->listening, "For the agent's settings.")) gui_copy(status->endpoint);
    if (row_button("Copy token", 1, 2, true, "The agent must send it as \"Authorization: Bearer TOKEN\"."))
        gui_copy(status->token);
    gui_text(GUI_DIM, "Lets an agent on this machine see and edit the project.");
}

static void draw_log_entry(void *context, size_t index) {
    const McpLogEntry *entry = &((const McpStatus *)context)->log[index];
    char note[32];
    snprintf(note, sizeof note, entry->failed ? "failed" : "%.1f ms", (double)entry->milliseconds);
    gui_row(index, entry->request, note, false);
}

void draw_mcp_panel(Viewer *viewer) {
    gui_begin_column("server", min(20 * gui_unit(), 0.55f * gui_available().width));
    draw_server(viewer);
    gui_end_area();
    gui_same_line(0);
    gui_begin_area("log", 0, true);
    if (!viewer->mcp_status.log_count) gui_text(GUI_DIM, "No requests yet.");
    gui_rows(viewer->mcp_status.log_count, draw_log_entry, &viewer->mcp_status);
    gui_end_area();
}
