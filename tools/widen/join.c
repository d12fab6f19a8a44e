#include "join.h"

#include <string.h>

typedef struct {
    u32 cell; /* from the join's first */
    Value value;
} Change;

typedef struct {
    const Join *join; /* NULL once that has ended */
    Value marker, mask;
    bool repeats; /* in a loop that lies within the join */
    size_t first_change, change_end;
} Arrival;

static Join *innermost;
static ARRAY(Arrival) arrivals;
static ARRAY(Change) changes;

void join_begin(Join *join, u32 label, u32 first_cell) {
    u32 count = (u32)state.cells.count - first_cell;
    *join = (Join){innermost,
                   label,
                   first_cell,
                   count,
                   memory_copy(state.cells.at + first_cell, count, sizeof(Value), &failure),
                   append((Node){.operation = OP_MARKER}),
                   program.mask,
                   arrivals.count};
    require(join->before);
    innermost = join;
}

Join *join_at(u32 label) {
    Join *join = innermost;
    while (join->label != label && join->label != 0) join = join->outer;
    return join->label == label ? join : NULL;
}

void join_arrive(Join *join) {
    Arrival arrival = {join, append((Node){.operation = OP_MARKER}), program.mask, .first_change = changes.count};
    for (Value scope = program.scope; scope > join->marker; scope = node_at(scope)->scope)
        arrival.repeats |= node_at(scope)->operation == OP_LOOP;
    const Value *cells = state.cells.at + join->first_cell;
    for (u32 i = 0; i < join->cell_count; i++)
        if (cells[i] != join->before[i]) PUSH(&changes, (Change){i, cells[i]});
    arrival.change_end = changes.count;
    PUSH(&arrivals, arrival);
}

void join_rewind(const Join *join) {
    memcpy(state.cells.at + join->first_cell, join->before, join->cell_count * sizeof(Value));
    return_to_scope(node_at(join->marker)->scope);
    program.mask = join->mask;
}

void join_undo(const Join *join) {
    join_rewind(join);
    program.nodes.count = join->marker + 1;
    arrivals.count = join->first_arrival;
}

Value new_variable(Value place, Value first_value, bool varies) {
    return append((Node){.operation = OP_VARIABLE,
                         .type = node_at(first_value)->type,
                         .operands = {first_value},
                         .varies = varies,
                         .place = place});
}

static void assign(Operation operation, const Arrival *arrival, Value variable, Value value) {
    Value mask = operation == OP_ASSIGN_MASKED ? arrival->mask : 0;
    append((Node){.operation = operation, .operands = {variable, value, mask}, .place = arrival->marker});
}

/* What the arrivals say of one cell. */
typedef struct {
    u32 change_count;
    Value value; /* the last that is not undefined */
    bool differs, varies;
    Value variable;
    bool is_filled; /* some lanes of the variable matter already */
} Meeting;

#define FOR_EACH_ARRIVAL(arrival, at_join)                                                                             \
    for (Arrival *arrival = arrivals.at + (at_join)->first_arrival; arrival < arrivals.at + arrivals.count; arrival++) \
        if (arrival->join == (at_join))
#define FOR_EACH_CHANGE(change, arrival)                                                                               \
    for (const Change *change = changes.at + (arrival)->first_change; change < changes.at + (arrival)->change_end;     \
         change++)

static void note_value(Meeting *meeting, Value value, bool repeats) {
    if (is_undefined(value)) return;
    meeting->differs |= (meeting->value && meeting->value != value) || (repeats && !is_visible(value));
    meeting->varies |= node_at(value)->varies;
    meeting->value = value;
}

/* `diverges` if the lanes do not all arrive together. */
static void merge_cells(const Join *join, u32 arrival_count, bool diverges) {
    Meeting *meetings;
    require(ALLOCATE(meetings, join->cell_count, &failure));
    FOR_EACH_ARRIVAL(arrival, join) FOR_EACH_CHANGE(change, arrival) {
        meetings[change->cell].change_count++;
        note_value(&meetings[change->cell], change->value, arrival->repeats);
    }
    for (u32 i = 0; i < join->cell_count; i++) {
        Meeting *meeting = &meetings[i];
        if (!meeting->value) continue;
        Value before =
            meeting->change_count < arrival_count ? join->before[i] : undefined(node_at(meeting->value)->type);
        note_value(meeting, before, false);
        meeting->is_filled = !is_undefined(before);
        if (meeting->differs || !is_visible(meeting->value))
            meeting->variable = new_variable(join->marker, before, meeting->varies || (meeting->differs && diverges));
        state.cells.at[join->first_cell + i] = meeting->variable ? meeting->variable : meeting->value;
    }
    FOR_EACH_ARRIVAL(arrival, join) FOR_EACH_CHANGE(change, arrival) {
        Meeting *meeting = &meetings[change->cell];
        if (!meeting->variable || is_undefined(change->value)) continue;
        bool blends = meeting->differs && arrival->mask != join->mask && (meeting->is_filled || arrival->repeats);
        assign(blends ? OP_ASSIGN_MASKED : OP_ASSIGN, arrival, meeting->variable, change->value);
        meeting->is_filled = true;
    }
    free(meetings);
}

/* For when some lanes have left for an outer join. */
static void narrow_to_arrivals(const Join *join, bool diverges) {
    Value arrived = new_variable(join->marker, constant(TYPE_BOOL, 0), diverges);
    FOR_EACH_ARRIVAL(arrival, join)
    assign(diverges ? OP_ASSIGN_OR : OP_ASSIGN, arrival, arrived, diverges ? arrival->mask : constant(TYPE_BOOL, 1));
    if (diverges) program.mask = arrived;
    open_scope((Node){.operation = OP_GUARD, .operands = {arrived}});
}

bool join_end(Join *join) {
    u32 arrival_count = 0;
    bool diverges = false, some_left = false;
    for (size_t i = join->first_arrival; i < arrivals.count; i++) {
        const Arrival *arrival = &arrivals.at[i];
        arrival_count += arrival->join == join;
        diverges |= arrival->join == join && arrival->mask != join->mask;
        some_left |= arrival->join && arrival->join != join;
    }
    join_rewind(join);
    merge_cells(join, arrival_count, diverges);
    if (arrival_count && some_left) narrow_to_arrivals(join, diverges);
    FOR_EACH_ARRIVAL(arrival, join) arrival->join = NULL;
    if (!some_left) arrivals.count = join->first_arrival;
    changes.count = arrivals.count ? arrivals.at[arrivals.count - 1].change_end : 0;
    innermost = join->outer;
    free(join->before);
    return arrival_count > 0;
}

void narrow_to(Value condition) {
    if (node_at(condition)->varies) condition = program.mask = COMPUTE(AND, program.mask, condition);
    open_scope((Node){.operation = OP_GUARD, .operands = {condition}});
}
