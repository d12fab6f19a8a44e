/* Works the real viewer with real mouse and key events, on an X server of its own, and watches it through MCP.
 * It needs Xvfb, openbox and xdotool, and is skipped without them. */
#include "mcp/client.h"
#include "session/fixture.h"

#include "base/folders.h"
#include "output/camera_path.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Places in a window of 1000 x 640 with the default layout, with the studio's three materials. */
#define ON_THE_PANEL "390 300"
#define PLACEMENT_HEADING "850 307"
#define ROUGHNESS_SLIDER "880 507"
#define APPROVE_BUTTON "50 490"

static pid_t display, manager, viewer;
static char window[32];
static u32 port;
static json_t *last;

/* Starts a shell command that ends when the test does. */
PRINTF_LIKE(1) static pid_t start(const char *format, ...) {
    char command[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    pid_t child = fork();
    if (child) return child;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    execl("/bin/sh", "sh", "-c", command, NULL);
    _exit(127);
}

/* Gives the exit status, or -1 after a signal. */
static int finish(pid_t *child) {
    int status = 0;
    WAIT_UNTIL(waitpid(*child, &status, WNOHANG) != 0);
    *child = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void end(pid_t *child, int signal_number) {
    if (*child > 0 && kill(*child, signal_number) == 0) finish(child);
}

#define RUN(...) finish(&(pid_t){start(__VA_ARGS__)})
#define X(...) assert_int_equal(RUN("xdotool " __VA_ARGS__), 0)

/* Lasts until the next call. */
static const char *text_of(const char *path) {
    static char text[4096];
    Bytes bytes;
    snprintf(text, sizeof text, "%s", file_read(path, NULL, 1 << 20, &bytes, &(Error){}) ? (char *)bytes.at : "");
    free(bytes.at);
    return text;
}

static const json_t *ask(const char *tool) {
    json_decref(last);
    return last = client_call(port, tool, json_object());
}

static double state(const char *path) { return number_at(ask("get_state"), path); }
static bool is_at_rest(void) { return flag_at(ask("get_state"), "frameState.converged"); }

static bool has_title(const char *title) {
    return RUN("xdotool search --name '^%s - Lookdev$' >window.txt", title) == 0 &&
           snprintf(window, sizeof window, "%lu", strtoul(text_of("window.txt"), NULL, 10));
}

static void open_program(const char *program, const char *arguments, const char *title) {
    remove("log.txt");
    viewer = start("exec %s %s --mcp-port 0 --mcp-token " TOKEN
                   " --set pathTracing.maxAccumSamples=2 --set quality.referenceSpp=2 2>log.txt >&2",
                   program, arguments);
    WAIT_UNTIL(strstr(text_of("log.txt"), "/mcp\n"));
    port = port_of(text_of("log.txt"));
    WAIT_UNTIL(has_title(title) && is_at_rest());
    X("windowactivate --sync %s", window);
}

static void open_viewer(const char *arguments, const char *title) { open_program(LOOKDEV " view", arguments, title); }

static void click(const char *place) { X("mousemove --window %s %s sleep 0.1 click 1", window, place); }

static void await_dialog(const char *title) {
    WAIT_UNTIL(has_title(title));
    X("sleep 0.5"); /* it takes the keyboard a few frames later */
}

static void answer_chooser(const char *keys, const char *name) {
    X("key %s", keys);
    await_dialog(strcmp(keys, "ctrl+o") == 0 ? "Open a scene or project" : "Save the .*");
    X("type '%s'", name);
    X("key Return");
}

static void quit_cleanly(void) {
    X("key ctrl+q");
    int status = finish(&viewer);
    assert_string_equal(strchr(text_of("log.txt"), '\n'), "\n"); /* nothing from the validation layer or a sanitizer */
    assert_int_equal(status, 0);
}

static void work_a_session(const char *arguments) {
    if (!display) skip();
    open_viewer(arguments, "studio.gltf");
    X("mousemove --window %s 390 560 sleep 0.1 click 1", window);
    WAIT_UNTIL(state("view.selectedMaterial") == 1);
    click(ON_THE_PANEL);
    WAIT_UNTIL(state("view.selectedMaterial") == 0);

    /* An orbit keeps its distance from the panel, which is at (0, 1, 0). */
    X("sleep 0.5 mousedown 1 sleep 0.5 mousemove_relative 10 0 sleep 0.2 mousemove_relative 90 0 sleep 0.2 mouseup 1");
    WAIT_UNTIL(state("camera.yaw") > 0.3);
    assert_near(hypot(number_at(last, "camera.position.0"), number_at(last, "camera.position.2")), 4, 0.05);
    assert_false(flag_at(last, "projectDirty"));

    click(PLACEMENT_HEADING);
    click(ROUGHNESS_SLIDER);
    WAIT_UNTIL(number_at(ask("list_materials"), "materials.0.roughness") < 0.9 && has_title("studio.gltf \\*"));
    X("key ctrl+z");
    WAIT_UNTIL(number_at(ask("list_materials"), "materials.0.roughness") == 1 && has_title("studio.gltf"));
    assert_true(state("camera.yaw") > 0.3);
    X("key ctrl+shift+z");
    WAIT_UNTIL(has_title("studio.gltf \\*"));

    double width = state("resolution.outputWidth");
    X("windowsize %s 1050 640", window);
    WAIT_UNTIL(state("resolution.outputWidth") == width + 50 && is_at_rest());
    X("windowminimize --sync %s sleep 0.3 windowactivate --sync %s 2>/dev/null", window, window);

    answer_chooser("ctrl+s", "shot");
    WAIT_UNTIL(has_title("shot.lookdevpt.json"));
    scratch_file("studio/bad.gltf", "{");
    answer_chooser("ctrl+o", "bad.gltf");
    await_dialog("That did not work");
    X("key Escape");
    WAIT_UNTIL(has_title("shot.lookdevpt.json"));
    quit_cleanly();

    open_viewer("--device cpu", "Preview scene");
    assert_near(state("resolution.outputWidth"), width + 50, 0); /* the layout was remembered */
    answer_chooser("ctrl+o", "shot.lookdevpt.json");
    WAIT_UNTIL(has_title("shot.lookdevpt.json"));
    assert_true(state("camera.yaw") > 0.3 && number_at(ask("list_materials"), "materials.0.roughness") < 0.9);
    quit_cleanly();
}

static void a_session_on_the_cpu(void **) { work_a_session("studio.gltf --device cpu"); }
static void a_session_on_vulkan(void **) { work_a_session("studio.gltf --device vulkan"); }

static size_t count_recovery_files(void) {
    FolderListing files;
    folder_list("state/lookdev/recovery", &files, &(Error){});
    size_t count = files.count;
    folder_listing_free(&files);
    return count;
}

static void an_agents_edit_survives_a_reload_and_a_crash(void **) {
    if (!display) skip();
    open_viewer("studio.gltf --device cpu", "studio.gltf");
    int agent = client_send_call(port, "set_material", parse_loosely("{'index': 0, 'metallic': 0.5}"));
    WAIT_UNTIL(number_at(ask("get_diagnostics"), "server.pendingCommands") == 1);
    X("sleep 0.7");
    click(APPROVE_BUTTON);
    json_decref(client_receive_result(agent));
    WAIT_UNTIL(has_title("studio.gltf \\*"));

    assert_int_equal(RUN("sed -i s/Stone/Marble/ studio.gltf"), 0);
    WAIT_UNTIL(strcmp(text_at(ask("list_materials"), "materials.1.name"), "Marble") == 0);
    assert_near(number_at(last, "materials.0.metallic"), 0.5, 0);

    X("key ctrl+q");
    await_dialog("Save the edits.");
    X("key Escape");
    WAIT_UNTIL(count_recovery_files() == 1 && has_title("studio.gltf \\*"));
    end(&viewer, SIGKILL);
    open_viewer("--device cpu", "Recover the edits.");
    X("sleep 0.5 key Return");
    WAIT_UNTIL(has_title("studio.gltf \\*"));
    assert_near(number_at(ask("list_materials"), "materials.0.metallic"), 0.5, 0);
    answer_chooser("ctrl+s", "kept");
    WAIT_UNTIL(has_title("kept.lookdevpt.json"));
    quit_cleanly();
    assert_int_equal(count_recovery_files(), 0);
}

static void the_camera_is_flown_recorded_and_compared(void **) {
    if (!display) skip();
    open_viewer("studio.gltf --device cpu", "studio.gltf");
    X("mousemove --window %s " ON_THE_PANEL " sleep 0.1 keydown ctrl sleep 0.2 click 1 sleep 0.2 keyup ctrl", window);
    WAIT_UNTIL(fabs(state("camera.focusDistance") - 4) < 1e-3);
    X("key ctrl+z key F8 sleep 0.3 click 4");
    WAIT_UNTIL(state("camera.position.2") > -3.9);
    X("keydown e");
    WAIT_UNTIL(state("camera.position.1") > 1.1);
    X("keyup e");
    answer_chooser("F8", "flight");
    WAIT_UNTIL(file_exists("flight.camera.json"));
    Error error;
    CameraPath path;
    assert_ok(camera_path_read("flight.camera.json", NULL, &path, &error), &error);
    assert_true(path.keys[0].position[1] == 1 && path.keys[path.count - 1].position[1] > 1.1f);
    camera_path_free(&path);

    WAIT_UNTIL(has_title("studio.gltf"));
    X("key p");
    WAIT_UNTIL(state("animation.time") > 0);
    X("key p key b");
    WAIT_UNTIL(json_is_object(member(ask("get_diagnostics"), "lastCapture")));
    answer_chooser("F12", "picture");
    WAIT_UNTIL(file_exists("picture.png") && has_title("studio.gltf"));
    X("key F10");
    WAIT_UNTIL(state("resolution.outputWidth") == 1000);
    quit_cleanly();
}

static void it_starts_with_the_startup_file_or_the_last_session(void **) {
    if (!display) skip();
    scratch_file("studio/config/lookdev/layout.json",
                 "{\"windowWidth\": 1000, \"windowHeight\": 640, \"restoreSession\": true}");
    scratch_file("studio/config/lookdev/startup.json",
                 "{\"baseDirectory\": \"..\\\\..\", \"scenePath\": \"studio.gltf\", \"environmentPath\": \"sky.pfm\"}");
    open_program(LOOKDEV, "--mcp-server --mcp-auth bearer_token --device cpu", "studio.gltf");
    X("mousemove --window %s " ON_THE_PANEL " sleep 0.1 click 4", window);
    WAIT_UNTIL(state("camera.position.2") > -3.9);
    double distance = number_at(last, "camera.position.2");
    quit_cleanly();

    remove("config/lookdev/startup.json");
    open_viewer("--device cpu", "studio.gltf");
    assert_near(state("camera.position.2"), distance, 1e-6);
    assert_string_equal(path_name(text_at(last, "environmentPath")), "sky.pfm");
    assert_false(flag_at(last, "projectDirty"));
    quit_cleanly();

    remove("studio.gltf");
    open_viewer("--device cpu", "That did not work");
    X("sleep 0.5 key Escape");
    WAIT_UNTIL(has_title("Preview scene"));
    quit_cleanly();
}

static void with_no_display_it_names_what_to_use(void **) {
    assert_int_equal(RUN("env -u DISPLAY " LOOKDEV " view 2>log.txt"), 1);
    assert_true(strstr(text_of("log.txt"), "lookdev render") && strstr(text_of("log.txt"), "lookdev serve"));
}

static int prepare(void **) {
    scratch_file("studio/config/lookdev/layout.json", "{\"windowWidth\": 1000, \"windowHeight\": 640}");
    return !studio_write(scratch_path("studio"), &(Error){}) || RUN("rm -rf *.lookdevpt.json state");
}

static int clean_up(void **) {
    if (viewer) print_message("the viewer said: %s\n", text_of("log.txt"));
    end(&viewer, SIGKILL);
    json_decref(last);
    last = NULL;
    return 0;
}

static int start_display(void **) {
    if (!folder_create(scratch_path("studio"), &(Error){}) || chdir(scratch_path("studio"))) return 1;
    setenv("XDG_CONFIG_HOME", scratch_path("studio/config"), 1);
    setenv("XDG_STATE_HOME", scratch_path("studio/state"), 1);
    setenv("XDG_RUNTIME_DIR", scratch_path("studio"), 1);
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation", 1);
    setenv("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true", 1);
    unsetenv("WAYLAND_DISPLAY");
    if (RUN("(command -v Xvfb && command -v openbox && command -v xdotool) >/dev/null")) {
        print_message("skipped: Xvfb, openbox or xdotool is missing\n");
        return 0;
    }
    display = start("exec Xvfb -displayfd 1 -screen 0 1200x800x24 -nolisten tcp -noreset >display.txt 2>/dev/null");
    WAIT_UNTIL(strchr(text_of("display.txt"), '\n'));
    char name[16];
    snprintf(name, sizeof name, ":%lu", strtoul(text_of("display.txt"), NULL, 10));
    setenv("DISPLAY", name, 1);
    manager = start("XDG_CACHE_HOME=. exec openbox --startup \"touch '$PWD/managed'\" >/dev/null 2>&1");
    WAIT_UNTIL(file_exists("managed"));
    return 0;
}

static int stop_display(void **) {
    end(&manager, SIGTERM);
    end(&display, SIGTERM);
    return 0;
}

#define WINDOW_TEST(name) cmocka_unit_test_setup_teardown(name, prepare, clean_up)

int main(void) {
    const struct CMUnitTest tests[] = {WINDOW_TEST(a_session_on_the_cpu),
                                       WINDOW_TEST(a_session_on_vulkan),
                                       WINDOW_TEST(an_agents_edit_survives_a_reload_and_a_crash),
                                       WINDOW_TEST(the_camera_is_flown_recorded_and_compared),
                                       WINDOW_TEST(it_starts_with_the_startup_file_or_the_last_session),
                                       WINDOW_TEST(with_no_display_it_names_what_to_use)};
    return cmocka_run_group_tests(tests, start_display, stop_display);
}
