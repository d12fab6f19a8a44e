/* Project files: version 5 is ours. Version 4 has no hierarchy or studio and shows its added lights to the camera,
 * and original/project.h brings versions 1 to 3 to that form.
 *
 * What a file holds that means nothing here is kept in Document.preserved and written again: under "keys" the unknown
 * keys outside the lists; under each list's name the unknown keys of its entries, by table key; and under "unmatched"
 * the entries that name something that the scene lacks, by list and with absolute paths, such a variant's or
 * animation's name, and the view's keys if its colour files cannot be loaded. */
#ifndef PROJECT_PROJECT_H
#define PROJECT_PROJECT_H

#include "project/draft.h"

enum { PROJECT_VERSION = 5 };

/* Opens a project file. What it leaves out is at its default, but for the scene and the output size, which stay. */
bool project_open(Draft *draft, const char *reference, Error *error);
/* Puts the draft in the state that project_write gave with no folder; on the asset that it has, unless `reload`. */
bool project_restore(Draft *draft, const json_t *project, bool reload, Error *error);
json_t *project_write(const Document *document, PathStyle style, Error *error);
/* `path` is absolute, with links resolved. It replaces only a project. Unless `overwrite` is set, it fails with
 * ERROR_CONFLICT if that is the document's own file and someone else has changed it. Gives the new
 * Document.file_content, or 0 on failure. */
uint64_t project_save(const Document *document, const char *path, const Roots *roots, bool overwrite, Error *error);

#endif
