/* The reader of projects. Whatever it takes must be saved, and read back the same. */
#include "seeds.h"
#include "session/random_actions.h"
#include "session/studio.h"

#include "base/folders.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "/tmp/lookdev-fuzz-XXXXXX";
static Roots roots;

static void require(bool ok, const Error *error) {
    if (ok) return;
    fprintf(stderr, "%s\n", error->message);
    abort();
}

static Session *open_studio(void) {
    Error error;
    Session *session = session_create(&error);
    require(session && session_open(session, (OpenRequest){.path = "studio.gltf"}, NULL, &error), &error);
    return session;
}

/* Give the corpus as an absolute path: the fuzzer works in a folder of its own. */
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    Error error = {};
    require(mkdtemp(folder) && chdir(folder) == 0 && studio_write(".", &error) && roots_add(&roots, ".", &error),
            &error);
    for (uint64_t round = 0, seed = 1; round < 8; round++) {
        Session *session = open_studio();
        for (uint64_t i = 0; i < 10 * round; i++) {
            const Action *action = random_edit(&seed);
            session_act(session, NULL, &error, action->name, "o", random_params(&seed, action));
        }
        Bytes saved;
        require(session_act(session, NULL, &error, "save_project_as", "{s:s}", "path", "seed.json") &&
                    file_read("seed.json", NULL, 1 << 20, &saved, &error),
                &error);
        write_seed(*count, *arguments, (char[]){(char)('a' + round), 0}, saved.at, saved.size);
        free(saved.at);
        session_free(session);
    }
    static const char old[] = "{\"schemaVersion\":3,\"assetRoot\":\".\",\"view\":{\"environmentEnabled\":true},\"x\":["
                              "1],\"materials\":[{\"index\":1,"
                              "\"alphaMasked\":true,\"textures\":{\"alpha\":\"clear.png\"},\"textureOverridesEnabled\":"
                              "{\"alpha\":true}},{\"name\":\"y\"}]}";
    write_seed(*count, *arguments, "old", old, strlen(old));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    FILE *file = fopen("input.json", "wb");
    if (!file || (size && fwrite(data, size, 1, file) != 1) || fclose(file)) abort();
    Session *session = open_studio();
    Caller caller = {.files.roots = &roots};
    Viewport viewport;
    if (session_open(session, (OpenRequest){.path = "input.json"}, &caller, &error)) {
        require(session_take_viewport(session, &viewport, &error), &error);
        session_release_viewport(session);
        json_t *first = session_call(session, "get_project", NULL, NULL, &error);
        require(first && session_act(session, &caller, &error, "reload_scene", "{}"), &error);
        json_t *second = session_call(session, "get_project", NULL, NULL, &error);
        require(json_equal(first, second),
                &(Error){.message = "The project changed when it was written and read again."});
        json_decref(first);
        json_decref(second);
    }
    session_free(session);
    return 0;
}
