/* Long lists come in pages, so that an answer stays of a size that a client can take. */
#ifndef SESSION_ACTIONS_PAGE_H
#define SESSION_ACTIONS_PAGE_H

#include "base/json/fields.h"

enum { PAGE_SIZE = 1000 };

typedef struct {
    u32 first, end;
} Page;

static inline Page page_of(const json_t *params, u32 count) {
    u32 first = min(u32(json_number_or(params, "first", 0)), count);
    return (Page){first, first + min(u32(json_number_or(params, "count", PAGE_SIZE)), count - first)};
}

static const Field page_params[] = {
    PARAM_INDEX("first", "The position to start at. Default: 0."),
    PARAM_INTEGER("count", "How many to give. Default: 1000.", 1, 10000),
    {},
};

#endif
