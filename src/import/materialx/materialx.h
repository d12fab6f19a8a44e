/* MaterialX documents, from version 1.38 on. */
#ifndef IMPORT_MATERIALX_MATERIALX_H
#define IMPORT_MATERIALX_MATERIALX_H

#include "import/shading/network.h"

typedef struct {
    char **words;                              /* the tag, then each attribute's name and value, then NULL */
    u32 parent, first_child, last_child, next; /* or NONE */
    const char *file;
    u32 line;
} Element;

/* Zero is empty. Released with materialx_free, also after a failure. */
typedef struct {
    ARRAY(Element) elements; /* the first is <materialx> */
    Names children;   /* by "PARENT/NAME" */
    Names definitions; /* the node graph that implements each category, by "CATEGORY TYPE" */
    ARRAY(char *)files;
    Indices materials; /* its <surfacematerial>s, or its surface shaders if it has none */
} MaterialX;

/* xml.c. An error names the file and the line. */
bool materialx_parse(Importer *importer, const char *path, const char *text, size_t size, MaterialX *document,
                     Error *error);
void materialx_free(MaterialX *document);
/* NULL if the element, which may be NONE, has no such attribute or it is empty. */
const char *element_attribute(const MaterialX *document, u32 element, const char *name);
/* NONE if there is none, or `name` is NULL. */
u32 element_child(const MaterialX *document, u32 parent, const char *name);
bool element_is(const MaterialX *document, u32 element, const char *tag);

/* graphs.c */

/* Finds the materials and the definitions of a parsed document. */
bool materialx_survey(MaterialX *document, Error *error);

/* Lists the image that the file `anchor` refers to. */
typedef struct {
    bool (*add)(void *context, const char *anchor, const char *reference, u32 *image, Error *error);
    void *context;
} ImageFinder;

/* The one for plain files; its context is the Importer. */
bool materialx_find_image(void *importer, const char *anchor, const char *reference, u32 *image, Error *error);
/* Appends one of the document's materials to an empty network. An error names the place. */
bool materialx_network(Importer *importer, const MaterialX *document, u32 material, ImageFinder images,
                       Network *network, Error *error);

#endif
