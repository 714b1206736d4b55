/* Follows an Arrow schema and array together, to find each column's type and buffers. */
#include "ingest/typed/batch.h"

#include "base/error.h"

#include <sodium.h>

enum { DEEPEST_NESTING = 16, LARGEST_SCALE = 38 };

/* Arrow's format strings, by how they start. */
static const struct arrow_format {
    const char *start;
    value_kind kind;
    int width, scale, buffers;
} formats[] = {
    {"u", VALUE_TEXT, 4, 0, 3},          {"z", VALUE_TEXT, 4, 0, 3},
    {"U", VALUE_TEXT, 8, 0, 3},          {"Z", VALUE_TEXT, 8, 0, 3},
    {"vu", VALUE_TEXT_VIEW, 16, 0, 3},   {"vz", VALUE_TEXT_VIEW, 16, 0, 3},
    {"w:", VALUE_FIXED_TEXT, 0, 0, 2},   {"c", VALUE_INTEGER, 1, 0, 2},
    {"s", VALUE_INTEGER, 2, 0, 2},       {"i", VALUE_INTEGER, 4, 0, 2},
    {"l", VALUE_INTEGER, 8, 0, 2},       {"C", VALUE_UNSIGNED, 1, 0, 2},
    {"S", VALUE_UNSIGNED, 2, 0, 2},      {"I", VALUE_UNSIGNED, 4, 0, 2},
    {"L", VALUE_UNSIGNED, 8, 0, 2},      {"e", VALUE_REAL, 2, 0, 2},
    {"f", VALUE_REAL, 4, 0, 2},          {"g", VALUE_REAL, 8, 0, 2},
    {"d:", VALUE_INTEGER, 16, 0, 2},     {"b", VALUE_BOOLEAN, 0, 0, 2},
    {"tss", VALUE_TIME, 8, 0, 2},        {"tsm", VALUE_TIME, 8, 3, 2},
    {"tsu", VALUE_TIME, 8, 6, 2},        {"tsn", VALUE_TIME, 8, 9, 2},
    {"tdD", VALUE_DATE, 4, 0, 2},        {"tdm", VALUE_DATE, 8, 3, 2},
    {"tts", VALUE_TIME_OF_DAY, 4, 0, 2}, {"ttm", VALUE_TIME_OF_DAY, 4, 3, 2},
    {"ttu", VALUE_TIME_OF_DAY, 8, 6, 2}, {"ttn", VALUE_TIME_OF_DAY, 8, 9, 2},
    {"tDs", VALUE_INTEGER, 8, 0, 2},     {"tDm", VALUE_INTEGER, 8, 3, 2},
    {"tDu", VALUE_INTEGER, 8, 6, 2},     {"tDn", VALUE_INTEGER, 8, 9, 2},
    {"+l", VALUE_LIST, 4, 0, 2},         {"+L", VALUE_LIST, 8, 0, 2},
    {"+w:", VALUE_FIXED_LIST, 0, 0, 1},  {"+s", VALUE_STRUCT, 0, 0, 1},
    {"", VALUE_NONE, 0, 0, 0},
};

static int number_after(const char *text, char mark, int otherwise) {
    const char *found = text ? strchr(text, mark) : NULL;
    return found ? (int)g_ascii_strtoll(found + 1, NULL, 10) : otherwise;
}

static bool read_format(typed_column *self, const char *text) {
    const struct arrow_format *format = formats;
    while (!g_str_has_prefix(text, format->start))
        format++;
    self->kind = format->kind;
    self->scale = format->scale;
    self->width = self->kind == VALUE_FIXED_TEXT || self->kind == VALUE_FIXED_LIST
                      ? number_after(text, ':', 0)
                      : format->width;
    if (*text == 'd') { /* d:PRECISION,SCALE[,BITS] */
        const char *scale = strchr(text, ',');
        self->scale = number_after(text, ',', 0);
        self->width = number_after(scale ? scale + 1 : NULL, ',', 128) / 8;
        if (self->width != 4 && self->width != 8 && self->width != 16 && self->width != 32)
            return false;
    }
    return self->width >= 0 && self->scale >= -LARGEST_SCALE && self->scale <= LARGEST_SCALE &&
           (self->array->n_buffers >= format->buffers || !self->array->length);
}

static void *own(typed_batch *self, void *memory) {
    g_ptr_array_add(self->owned, memory);
    return memory;
}

/* NULL when the schema and the array disagree. */
static typed_column *describe(typed_batch *self, const struct ArrowSchema *schema,
                              const struct ArrowArray *array, int depth) {
    if (!schema || !schema->format || !array || schema->n_children != array->n_children ||
        depth > DEEPEST_NESTING)
        return NULL;
    typed_column *column = own(self, g_new0(typed_column, 1));
    column->array = array;
    column->offset = array->offset;
    if (!read_format(column, schema->format))
        return NULL;
    bool is_list = column->kind == VALUE_LIST || column->kind == VALUE_FIXED_LIST;
    if (schema->dictionary && !array->dictionary && !array->length) {
        column->kind = VALUE_NONE;
        return column;
    }
    if (schema->dictionary) {
        column->kind = VALUE_DICTIONARY;
        column->items = describe(self, schema->dictionary, array->dictionary, depth + 1);
    } else if (is_list && schema->n_children == 1) {
        column->items = describe(self, schema->children[0], array->children[0], depth + 1);
    }
    return column->items || !(is_list || schema->dictionary) ? column : NULL;
}

static bool add_fields(typed_batch *self, GPtrArray *columns, const struct ArrowSchema *schema,
                       const typed_column *parent, int depth) {
    for (int64_t index = 0; index < schema->n_children; index++) {
        const struct ArrowSchema *field = schema->children[index];
        typed_column *column = describe(self, field, parent->array->children[index], depth);
        if (!column || column->array->length < parent->offset + self->array.length)
            return false;
        const char *name = field->name ? field->name : "";
        column->name = own(self, parent->name ? g_strconcat(parent->name, ".", name, NULL) : g_strdup(name));
        column->field = parent->name ? parent->field : (int)index;
        column->offset += parent->offset;
        column->parent = parent->name || parent->array->null_count ? parent : NULL;
        if (column->kind != VALUE_STRUCT)
            g_ptr_array_add(columns, column);
        else if (!add_fields(self, columns, field, column, depth + 1))
            return false;
    }
    return true;
}

typed_batch *typed_batch_new(const struct ArrowSchema *schema, struct ArrowArray *array,
                             tacit_error **error) {
    typed_batch *self = g_atomic_rc_box_new0(typed_batch);
    self->array = *array;
    array->release = NULL;
    self->owned = g_ptr_array_new_with_free_func(g_free);
    randombytes_buf(&self->number, sizeof self->number);
    self->number |= 1;
    GPtrArray *columns = g_ptr_array_new();
    const typed_column *all = describe(self, schema, &self->array, 0);
    bool ok = all && all->kind == VALUE_STRUCT && add_fields(self, columns, schema, all, 1);
    self->width = columns->len;
    self->columns = own(self, (void *)g_ptr_array_free(columns, FALSE));
    if (ok)
        return self;
    fail_misuse(error, all && all->kind != VALUE_STRUCT ? "the Arrow stream gives one column, not a table"
                                                        : "an Arrow batch does not match its schema");
    typed_rows_release(&(typed_rows){.batch = self});
    return NULL;
}

typed_rows typed_rows_keep(typed_rows some) {
    if (some.batch)
        g_atomic_rc_box_acquire(some.batch);
    return some;
}

static void clear_choice(void *address) {
    g_free(((column_choice *)address)->fields);
}

void column_choice_release(column_choice *self) {
    if (self)
        g_atomic_rc_box_release_full(self, clear_choice);
}

static void clear_batch(void *address) {
    typed_batch *self = address;
    if (self->array.release)
        self->array.release(&self->array);
    column_choice_release(self->choice);
    g_ptr_array_unref(self->owned);
}

void typed_rows_release(typed_rows *some) {
    if (some->batch)
        g_atomic_rc_box_release_full(some->batch, clear_batch);
    *some = (typed_rows){0};
}
