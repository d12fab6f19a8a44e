/* Pictures that a session keeps as PNG, to be fetched and compared. The least recently used are evicted for new ones.
 */
#ifndef SESSION_CAPTURES_H
#define SESSION_CAPTURES_H

#include "session/session.h"

enum { CAPTURE_LIMIT = 24, CAPTURE_BYTE_LIMIT = 128 << 20 };

/* A comparison's picture is its heat map. */
typedef enum { STORED_CAPTURE, STORED_COMPARISON } StoredKind;

/* Gives a new reference to what is known of it; NULL if it is gone or never was. An id of 0 is the newest.
 * `png`, unless it is NULL, receives a copy of the file. */
json_t *session_stored_picture(Session *session, StoredKind kind, uint64_t id, Bytes *png, Error *error);
/* Oldest first. Gives NULL only if memory runs out. */
json_t *session_stored_pictures(Session *session, StoredKind kind);

/* From a number or a text; UINT64_MAX, which names nothing, if it is neither. */
uint64_t id_read(const json_t *id);
uint64_t id_parse(const char *text);
/* Replaces an image of floats in linear Rec. 709 by the code values that the view makes of it. The caller releases it
 * also after a failure. */
bool session_show_linear(Session *session, Image *image, Error *error);

#endif
