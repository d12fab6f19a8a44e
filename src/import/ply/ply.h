/* PLY meshes, as text or binary of either byte order. */
#ifndef IMPORT_PLY_PLY_H
#define IMPORT_PLY_PLY_H

#include "import/importer.h"

/* For pbrt: positions, normals, UVs and faces in the file's own conventions. The bytes are changed. The mesh is
 * released with mesh_free, also on failure. May be called from any thread. */
bool ply_read(Importer *importer, Bytes bytes, Mesh *mesh, Error *error);

#endif
