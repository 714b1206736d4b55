#include "model/arrow_builder.h"

#include "base/error.h"

#include <assert.h>

enum { VALIDITY, VALUES, TEXT, BUFFERS };

typedef struct built_column {
    char *name;
    arrow_type type;
    buffer buffers[BUFFERS]; /* a text column's values are its offsets */
} built_column;

void arrow_add_column(arrow_builder *self, const char *name, arrow_type type) {
    self->columns = g_renew(built_column, self->columns, self->width + 1);
    self->columns[self->width++] = (built_column){.name = g_strdup(name), .type = type};
}

static void add_bytes(buffer *into, const void *bytes, size_t size) {
    buffer_add(into, (slice){bytes, size});
}

static built_column *next_cell(arrow_builder *self, bool is_valid) {
    built_column *column = &self->columns[self->next];
    buffer *validity = &column->buffers[VALIDITY];
    if (self->rows % 8 == 0)
        buffer_add_char(validity, 0);
    unsigned bit = 1U << self->rows % 8;
    if (!validity->failed)
        validity->data[self->rows / 8] =
            (char)((validity->data[self->rows / 8] & (bit - 1)) | (is_valid ? bit : 0));
    if (++self->next == self->width) {
        self->next = 0;
        self->rows++;
    }
    return column;
}

static void add_offset(built_column *column) {
    size_t size = column->buffers[TEXT].size;
    column->buffers[TEXT].failed |= size > INT32_MAX;
    add_bytes(&column->buffers[VALUES], &(int32_t){(int32_t)size}, sizeof(int32_t));
}

void arrow_add_null(arrow_builder *self) {
    built_column *column = next_cell(self, false);
    if (column->type == ARROW_TEXT)
        add_offset(column);
    else
        add_bytes(&column->buffers[VALUES], &(int64_t){0}, sizeof(int64_t));
}

void arrow_add_text(arrow_builder *self, slice text) {
    built_column *column = next_cell(self, true);
    assert(column->type == ARROW_TEXT);
    add_offset(column);
    buffer_add(&column->buffers[TEXT], text);
    self->text_bytes += text.size;
}

void arrow_add_integer(arrow_builder *self, int64_t value) {
    built_column *column = next_cell(self, true);
    assert(column->type == ARROW_INTEGER || column->type == ARROW_TIME);
    add_bytes(&column->buffers[VALUES], &value, sizeof value);
}

void arrow_add_real(arrow_builder *self, double value) {
    built_column *column = next_cell(self, true);
    assert(column->type == ARROW_REAL);
    add_bytes(&column->buffers[VALUES], &value, sizeof value);
}

void arrow_keep_rows(arrow_builder *self, size_t count) {
    for (built_column *column = self->columns; count < self->rows && column < self->columns + self->width;
         column++) {
        buffer *values = &column->buffers[VALUES], *text = &column->buffers[TEXT];
        if (values->failed || column->buffers[VALIDITY].failed)
            continue;
        column->buffers[VALIDITY].size = (count + 7) / 8;
        values->size = count * (column->type == ARROW_TEXT ? sizeof(int32_t) : sizeof(int64_t));
        if (column->type == ARROW_TEXT) {
            int32_t start;
            memcpy(&start, values->data + values->size, sizeof start);
            self->text_bytes -= text->size - (size_t)start;
            text->size = (size_t)start;
        }
    }
    self->rows = MIN(self->rows, count);
}

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t index = 0; index < schema->n_children; index++) {
        if (schema->children[index]->release)
            schema->children[index]->release(schema->children[index]);
        g_free(schema->children[index]);
    }
    g_free((void *)schema->children);
    g_free(schema->private_data);
    schema->release = NULL;
}

void arrow_struct_schema(struct ArrowSchema *out, size_t width) {
    *out = (struct ArrowSchema){.format = "+s",
                                .name = "",
                                .n_children = (int64_t)width,
                                .children = g_new(struct ArrowSchema *, width),
                                .release = release_schema};
    for (size_t index = 0; index < width; index++)
        out->children[index] = g_new0(struct ArrowSchema, 1);
}

void arrow_export_schema(const arrow_builder *self, struct ArrowSchema *out) {
    static const char *const formats[] = {
        [ARROW_TEXT] = "u", [ARROW_INTEGER] = "l", [ARROW_REAL] = "g", [ARROW_TIME] = "tsu:UTC"};
    arrow_struct_schema(out, self->width);
    for (size_t index = 0; index < self->width; index++) {
        char *name = g_strdup(self->columns[index].name);
        *out->children[index] = (struct ArrowSchema){.format = formats[self->columns[index].type],
                                                     .name = name,
                                                     .flags = ARROW_FLAG_NULLABLE,
                                                     .release = release_schema,
                                                     .private_data = name};
    }
}

static void release_array(struct ArrowArray *array) {
    for (int64_t index = 0; index < array->n_children; index++) {
        if (array->children[index]->release)
            array->children[index]->release(array->children[index]);
        g_free(array->children[index]);
    }
    for (int64_t index = 0; index < array->n_buffers; index++)
        free((void *)array->buffers[index]);
    g_free((void *)array->children);
    g_free((void *)array->buffers);
    array->release = NULL;
}

void arrow_struct_array(struct ArrowArray *out, size_t width, size_t rows) {
    *out = (struct ArrowArray){.length = (int64_t)rows,
                               .n_buffers = 1,
                               .buffers = g_new0(const void *, 1),
                               .n_children = (int64_t)width,
                               .children = g_new(struct ArrowArray *, width),
                               .release = release_array};
    for (size_t index = 0; index < width; index++)
        out->children[index] = g_new0(struct ArrowArray, 1);
}

bool arrow_export_rows(arrow_builder *self, struct ArrowArray *out, tacit_error **error) {
    assert(!self->next);
    arrow_struct_array(out, self->width, self->rows);
    bool ok = true;
    for (size_t index = 0; index < self->width; index++) {
        built_column *column = &self->columns[index];
        struct ArrowArray *child = out->children[index];
        if (column->type == ARROW_TEXT)
            add_offset(column);
        /* A null count of -1 leaves the counting to whoever needs it. */
        *child = (struct ArrowArray){.length = (int64_t)self->rows,
                                     .null_count = self->rows ? -1 : 0,
                                     .n_buffers = column->type == ARROW_TEXT ? BUFFERS : TEXT,
                                     .buffers = g_new(const void *, BUFFERS),
                                     .release = release_array};
        for (int64_t place = 0; place < child->n_buffers; place++) {
            buffer *bytes = &column->buffers[place];
            ok = buffer_room(bytes, 1) && ok;
            child->buffers[place] = bytes->data;
            *bytes = (buffer){0};
        }
    }
    self->rows = self->text_bytes = 0;
    if (!ok)
        out->release(out);
    return ok || fail_memory(error);
}

void arrow_builder_free(arrow_builder *self) {
    for (size_t index = 0; index < self->width; index++) {
        g_free(self->columns[index].name);
        for (size_t place = 0; place < BUFFERS; place++)
            buffer_free(&self->columns[index].buffers[place]);
    }
    g_free(self->columns);
    *self = (arrow_builder){0};
}
