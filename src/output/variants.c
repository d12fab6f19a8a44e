/* One still or sequence for each variant: the scene's own, and then each name under which materials were saved. */
#include "output/fingerprint.h"
#include "project/hierarchy.h"
#include "project/materials.h"

#include <ctype.h>
#include <stdio.h>

#define PLACEHOLDER "{variant}"

typedef struct {
    const char *name;
    u32 scene_variant;           /* NONE for saved materials */
    char label[NAME_LIMIT + 16]; /* its name as part of a file's */
} Variant;

typedef ARRAY(Variant) Variants;

static bool has_label(const Variants *variants, const char *label) {
    for (size_t i = 0; i < variants->count; i++)
        if (strcasecmp(variants->at[i].label, label) == 0) return true;
    return false;
}

/* Names come from files, so all ASCII but letters, digits and - becomes _. Namesakes get a number. */
static bool add_variant(Variants *variants, const char *name, u32 scene_variant, Error *error) {
    Variant variant = {.name = name, .scene_variant = scene_variant};
    name_copy(variant.label, name, strlen(name));
    for (char *letter = variant.label; *letter; letter++)
        if (isascii(*letter) && !isalnum(*letter) && *letter != '-') *letter = '_';
    size_t length = strlen(variant.label);
    for (size_t number = variants->count; !*variant.label || has_label(variants, variant.label); number++)
        snprintf(variant.label + length, sizeof variant.label - length, "_%u", u32(number));
    return ARRAY_PUSH(variants, error, variant);
}

static bool list_variants(const Document *document, Variants *variants, Error *error) {
    const Scene *scene = document->asset->scene;
    for (u32 i = 0; i < scene->variants.count; i++)
        if (!add_variant(variants, scene->variants.at[i].name, i, error)) return false;
    TABLE_EACH(MaterialVariant, saved, document->variants) {
        size_t known = scene->variants.count;
        while (known < variants->count && strcmp(variants->at[known].name, saved->name) != 0) known++;
        if (known == variants->count && !add_variant(variants, saved->name, NONE, error)) return false;
    }
    return variants->count || FAIL(error, ERROR_ARGUMENT, "The scene has no variants, and the project has saved none.");
}

static char *variant_path(const char *path, const void *label, Error *error) {
    const char *name = path_name(path), *place = strstr(name, PLACEHOLDER), *suffix = strrchr(name, '.');
    if (place)
        return text_format(error, "%.*s%s%s", (int)(place - path), path, (const char *)label,
                           place + strlen(PLACEHOLDER));
    return text_format(error, "%.*s_%s%s", (int)(suffix - path), path, (const char *)label, suffix);
}

static bool render_variant(OutputJob *job, const Document *base, const Variant *variant, Error *error) {
    Draft draft = {.document = document_retain(base)};
    bool ok = true;
    if (variant->scene_variant != NONE) draft.document.scene_variant = variant->scene_variant;
    TABLE_EACH(MaterialVariant, saved, variant->scene_variant == NONE ? base->variants : NULL)
    ok = ok && (strcmp(saved->name, variant->name) != 0 ||
                draft_set_material(&draft, saved->material_index, &saved->material, error));
    Settings settings = job->viewport.settings;
    job->document = draft.document;
    job->variant = variant->label;
    json_decref(job->sources);
    job->sources = ok ? fingerprint_of_sources(&job->document, error) : NULL;
    job->paths = (Paths){};
    ok = job->sources && paths_rename(job->request->paths, variant_path, variant->label, &job->paths, error) &&
         job_pose(job, &job->document, &(Camera){}, error) && render_shot(job, error);
    job->viewport.settings = settings;
    paths_free(&job->paths);
    draft_free(&draft);
    return ok;
}

bool render_variants(OutputJob *job, Error *error) {
    Document base = job->document;
    Variants variants = {};
    bool ok = list_variants(&base, &variants, error);
    for (size_t i = 0; ok && i < job->request->paths.count; i++)
        ok = image_format_for(job->request->paths.at[i], &(PixelFormat){}, error);
    for (size_t i = 0; ok && i < variants.count && !job->report->stopped; i++) {
        job->progress_span = 1.0 / (double)variants.count;
        job->progress_before = (double)i * job->progress_span;
        ok = render_variant(job, &base, &variants.at[i], error);
    }
    job->document = base;
    ARRAY_FREE(&variants);
    return ok;
}
