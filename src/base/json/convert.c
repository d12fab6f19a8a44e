/* Between JSON and the structs that fields describe, and fields as JSON Schema. */
#include "base/json/fields.h"
#include "base/symbol.h"

void fields_read(const Field *fields, const json_t *object, void *owner) {
    for (const Field *field = fields; field->key; field++) {
        const json_t *value = *field->key ? json_object_get(object, field->key) : object;
        if (value && field->type == FIELD_GROUP) fields_read(field->members, value, (char *)owner + field->offset);
        u32 count = field->count > 1 ? min(field->count, u32(json_array_size(value))) : field->count;
        for (u32 i = 0; value && i < count; i++) {
            double number = json_number_value(field->count > 1 ? json_array_get(value, i) : value);
            if (field->type == FIELD_BOOLEAN) number = json_is_true(value);
            if (field->type == FIELD_CHOICE) number = choice_read(field->choices, value);
            if (field->type == FIELD_TEXT) number = symbol_find(json_string_value(value)); /* checking made it */
            field_set(field, owner, i, number);
        }
    }
}

json_t *field_write(const Field *field, const void *owner) {
    const void *place = (const char *)owner + field->offset;
    if (field->type == FIELD_GROUP) return fields_write(field->members, place, NULL);
    if (field->type == FIELD_TEXT) return json_text(symbol_text(*(const u32 *)place));
    if (field->type == FIELD_BOOLEAN) return json_boolean(*(const bool *)place);
    if (field->type == FIELD_INTEGER || field->by_index) return json_integer(*(const u32 *)place);
    if (field->type == FIELD_CHOICE) return json_string(field->choices[*(const u32 *)place].name);
    return field->count > 1 ? json_floats(place, field->count) : json_float(*(const f32 *)place);
}

json_t *fields_write(const Field *fields, const void *owner, const void *unlike) {
    json_t *object = json_object();
    for (const Field *field = fields; field->key; field++) {
        if (unlike && !field_differs(field, owner, unlike)) continue;
        if (field->type == FIELD_GROUP) {
            json_t *group = fields_write(field->members, (const char *)owner + field->offset,
                                         unlike ? (const char *)unlike + field->offset : NULL);
            object = *field->key ? json_with(object, field->key, group) : json_merged(object, group);
        } else if (field->count) {
            object = json_with(object, field->key, field_write(field, owner));
        }
    }
    return object;
}

static json_t *number_schema(const Field *field) {
    bool whole = field->type == FIELD_INTEGER;
    double bounds[] = {field->or_zero ? 0 : field->low, field->high};
    json_t *schema = json_pack("{s:s}", "type", whole ? "integer" : "number");
    for (int i = 0; i < 2; i++)
        if (fabs(bounds[i]) < UNBOUNDED)
            schema = json_with(schema, i ? "maximum" : "minimum",
                               whole ? json_integer((json_int_t)bounds[i]) : json_real(bounds[i]));
    return schema;
}

static json_t *list_schema(json_t *item, double fewest, double most) {
    return json_pack("{s:s, s:o, s:i, s:i}", "type", "array", "items", item, "minItems", (int)fewest, "maxItems",
                     (int)most);
}

static json_t *choice_schema(const Field *field) {
    json_t *names = json_array();
    for (const Choice *choice = field->choices; choice->name; choice++) {
        names = json_plus(names, json_string(choice->name));
        for (int i = 0; i < 2 && choice->aliases[i]; i++) names = json_plus(names, json_string(choice->aliases[i]));
    }
    json_t *schema = json_pack("{s:s, s:o}", "type", "string", "enum", names);
    if (!field->by_index) return schema;
    Field index = {.type = FIELD_INTEGER, .high = choice_count(field->choices) - 1};
    return json_pack("{s:[o, o]}", "anyOf", number_schema(&index), schema);
}

static json_t *value_schema(const Field *field) {
    switch (field->type) {
    case FIELD_BOOLEAN: return json_pack("{s:s}", "type", "boolean");
    case FIELD_CHOICE: return choice_schema(field);
    case FIELD_GROUP: return fields_schema(field->members);
    case FIELD_TEXT: return json_pack("{s:s, s:i}", "type", "string", "maxLength", (int)field->high);
    case FIELD_NAME_OR_INDEX: return json_pack("{s:[{s:s}, {s:s}]}", "anyOf", "type", "string", "type", "integer");
    case FIELD_LIST: return list_schema(value_schema(field->members), field->low, field->high);
    case FIELD_OBJECT: return json_pack("{s:s}", "type", "object");
    default:
        return field->count > 1 ? list_schema(number_schema(field), field_fewest(field), field->count)
                                : number_schema(field);
    }
}

static bool add_properties(const Field *fields, json_t *properties, json_t *required) {
    bool ok = properties && required;
    for (const Field *field = fields; ok && field && field->key; field++) {
        if (!*field->key) {
            ok = add_properties(field->members, properties, required);
            continue;
        }
        json_t *schema = json_with(value_schema(field), "description", json_string(field->help));
        ok = json_object_set_new(properties, field->key, schema) == 0 &&
             (!field->required || json_array_append_new(required, json_string(field->key)) == 0);
    }
    return ok;
}

json_t *fields_schema(const Field *fields) {
    json_t *properties = json_object(), *required = json_array(), *schema = NULL;
    if (add_properties(fields, properties, required))
        schema = json_pack("{s:s, s:O, s:b}", "type", "object", "properties", properties, "additionalProperties", 0);
    if (json_array_size(required)) schema = json_with(schema, "required", json_incref(required));
    json_decref(properties);
    json_decref(required);
    return schema;
}
