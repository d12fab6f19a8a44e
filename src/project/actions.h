/* What an action is, and the actions that only edit a draft. Each takes a JSON object that is checked against its
 * fields. */
#ifndef PROJECT_ACTIONS_H
#define PROJECT_ACTIONS_H

#include "project/draft.h"

struct Call;

/* An action has one of the two functions. A list of actions ends with a NULL name. */
typedef struct {
    const char *name, *help;
    const Field *params;
    /* Changes a draft, and nothing else: it may run twice. Edits can be validated, batched and undone. */
    bool (*edit)(Draft *draft, json_t *params, Error *error);
    /* Needs a session: see session/actions.h. Gives a new object, or NULL with the error set. */
    json_t *(*run)(struct Call *call, Error *error);
    bool read_only;     /* changes neither the project nor any file */
    bool keeps_work;    /* it only adds something, or sets a setting: it can remove or replace no edit and no file */
    const char *writes; /* of a read-only action: the parameter that, if given, names a file to write */
} Action;

extern const Action scene_edits[], camera_edits[], material_edits[], preset_edits[], setting_edits[], project_edits[];
extern const Action adding_edits[], object_edits[], light_edits[];

/* How an action names a material. */
extern const Field material_id_fields[];
bool find_material(const Document *document, const json_t *params, u32 *index, Error *error);
/* The one parameter of an action that opens or saves a project file. */
extern const Field project_path_params[];

/* The built-in presets, then the user's. A file that cannot be read, or lies outside the roots, is left out. Gives NULL
 * only if memory runs out. */
json_t *presets_list(const Roots *roots);
/* Writes the material that the parameters of save_material_preset name. Gives the file's path, or NULL. */
char *preset_save(const Document *document, const json_t *params, const Roots *roots, Error *error);

#endif
