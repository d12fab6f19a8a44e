/* An FBX file as a tree of records, each with a name and a list of values. Text points into the file's bytes. */
#ifndef IMPORT_FBX_DOCUMENT_H
#define IMPORT_FBX_DOCUMENT_H

#include "import/importer.h"

typedef enum { FBX_NUMBER, FBX_TEXT, FBX_BINARY_ARRAY, FBX_TEXT_ARRAY } FbxValueKind;

typedef struct {
    FbxValueKind kind;
    char element_type; /* of a binary array: one of "bcilfd" */
    bool deflated;
    u32 element_count; /* of an array */
    double number;
    int64_t integer; /* the same number, exact if it is an id */
    char *data;      /* text, which is followed by a zero byte, or an array's stored form */
    size_t size;
} FbxValue;

typedef struct {
    const char *name;
    u32 first_value, value_count;
    u32 end; /* the records after this one and before that one lie within it */
} FbxRecord;

/* Released with fbx_document_free. */
typedef struct {
    Bytes file;
    bool binary;
    u32 version;
    ARRAY(FbxRecord) records; /* in the file's order, after one that holds them all */
    ARRAY(FbxValue) values;
    size_t expanded_size; /* of all arrays */
} FbxDocument;

typedef ARRAY(double) Numbers;

/* binary.c and ascii.c */
bool fbx_parse_binary(FbxDocument *document, Error *error);
bool fbx_parse_ascii(FbxDocument *document, Error *error);

/* document.c, for the parsers */
bool fbx_open_record(FbxDocument *document, const char *name, int depth, Error *error);
/* To the last record that was opened. */
bool fbx_add_value(FbxDocument *document, FbxValue value, Error *error);

/* document.c. A record may be NULL, which has nothing. */

/* Takes the bytes, also on failure. */
bool fbx_parse(FbxDocument *document, Bytes file, Error *error);
void fbx_document_free(FbxDocument *document);
/* The child after `previous`, or the first if that is NULL. */
const FbxRecord *fbx_next(const FbxDocument *document, const FbxRecord *parent, const FbxRecord *previous);
const FbxRecord *fbx_find(const FbxDocument *document, const FbxRecord *parent, const char *name);
/* One that is absent is the number 0. */
FbxValue fbx_value(const FbxDocument *document, const FbxRecord *record, u32 index);
/* "" if the value is not text. */
const char *fbx_text(const FbxDocument *document, const FbxRecord *record, u32 index);
/* The first value of the child of that name. */
const char *fbx_child_text(const FbxDocument *document, const FbxRecord *parent, const char *name);
double fbx_child_number(const FbxDocument *document, const FbxRecord *parent, const char *name, double fallback);
/* Replaces `numbers` with that child's array, or with none. May be called from any thread. */
bool fbx_child_array(const FbxDocument *document, const FbxRecord *parent, const char *name, Numbers *numbers,
                     Error *error);

#define FBX_EACH_CHILD(child, document, parent)                                                                        \
    for (const FbxRecord *child = fbx_next(document, parent, NULL); child; child = fbx_next(document, parent, child))

static inline size_t fbx_element_size(char type) {
    return type == 'l' || type == 'd' ? 8 : type == 'i' || type == 'f' ? 4 : 1;
}

#endif
