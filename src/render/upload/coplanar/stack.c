#include "render/upload/coplanar/stack.h"

enum { RECENT_CONTACTS = 4, STEP_LIMIT = 16 };
static constexpr f32 SAME_PLANE_COSINE = 0.5f; /* contacts on different sides of a solid stay apart */
static constexpr f32 NEARLY_ONE = 0.9f;

int rank_compare(const Rank *a, const Rank *b) {
    for (size_t i = 0; i < COUNT_OF(a->words); i++)
        if (a->words[i] != b->words[i]) return a->words[i] < b->words[i] ? -1 : 1;
    return 0;
}

bool contacts_add(Contacts *contacts, Contact contact, Error *error) {
    for (size_t age = 1; age <= RECENT_CONTACTS && age <= contacts->count; age++) {
        Contact *known = &contacts->at[contacts->count - age];
        if (known->level != contact.level || known->base != contact.base ||
            known->lower_placement != contact.lower_placement || known->lower_patch != contact.lower_patch ||
            dot(known->normal, contact.normal) < SAME_PLANE_COSINE)
            continue;
        known->base_scale = max(known->base_scale, contact.base_scale);
        known->world_scale = max(known->world_scale, contact.world_scale);
        known->step = max(known->step, contact.step);
        return true;
    }
    return ARRAY_PUSH(contacts, error, contact);
}

static int compare_contacts(const void *a, const void *b) {
    return rank_compare(&((const Contact *)a)->rank, &((const Contact *)b)->rank);
}

static f32 base_height(const Contact *contact) {
    return contact->base ? contact->base->height * contact->base_scale : 0;
}

static bool is_clear(const Contact *contacts, size_t count, f32 height) {
    for (size_t i = 0; i < count; i++)
        if (abs(height - base_height(&contacts[i])) < NEARLY_ONE * contacts[i].step) return false;
    return true;
}

/* A layer lies a step above all that it covers. A long row of layers that each overlap the last would climb into
 * view, so one that would be too high takes the lowest free place instead. */
static Level layer_level(const Contact *contacts, size_t count) {
    Level level = {};
    f32 step = 0;
    for (size_t i = 0; i < count; i++) {
        level.height = max(level.height, base_height(&contacts[i]) + contacts[i].step);
        level.steps = max(level.steps, (contacts[i].base ? contacts[i].base->steps : 0) + 1);
        step = max(step, contacts[i].step);
    }
    if (level.steps <= STEP_LIMIT) return level;
    u32 steps = 0;
    while (steps < STEP_LIMIT && !is_clear(contacts, count, (f32)steps * step)) steps++;
    return (Level){(f32)steps * step, steps};
}

void contacts_stack(Contacts *contacts) {
    if (!contacts->count) return;
    qsort(contacts->at, contacts->count, sizeof *contacts->at, compare_contacts);
    for (size_t first = 0, end = 0; first < contacts->count; first = end) {
        while (end < contacts->count && contacts->at[end].level == contacts->at[first].level) end++;
        *contacts->at[first].level = layer_level(contacts->at + first, end - first);
    }
}
