#include "ingest/capture/rows.h"

#include "base/error.h"
#include "model/record.h"

static void set_columns(capture_rows *self, const char *const *names, bool has_radio) {
    static const char *const times[] = {"time", "start", "end", NULL};
    arrow_builder_free(&self->cells);
    for (const char *const *name = names; *name; name++)
        arrow_add_column(&self->cells, *name, g_strv_contains(times, *name) ? ARROW_TIME : ARROW_TEXT);
    if ((self->has_radio = has_radio))
        arrow_add_column(&self->cells, "radio", ARROW_TEXT);
}

void rows_of_requests(capture_rows *self, bool has_radio) {
    set_columns(self, (const char *const[]){"time", "imei", "cell", "host", "user_agent", NULL}, has_radio);
}

void rows_of_sessions(capture_rows *self, bool has_radio) {
    set_columns(
        self,
        (const char *const[]){"address", "start", "end", "imei", "cell", "apn", "gateway", "protocol", NULL},
        has_radio);
}

typed_batch *rows_take_batch(capture_rows *self, tacit_error **error) {
    struct ArrowSchema schema;
    struct ArrowArray array;
    if (self->unfolded.failed ? !fail_memory(error) : !arrow_export_rows(&self->cells, &array, error))
        return NULL;
    arrow_export_schema(&self->cells, &schema);
    typed_batch *batch = typed_batch_new(&schema, &array, error);
    schema.release(&schema);
    return batch;
}

static void add_cell(capture_rows *self, slice text) {
    arrow_add_text(&self->cells, text);
}

static void add_time(capture_rows *self, int64_t time) {
    if (time == NO_TIME)
        arrow_add_null(&self->cells);
    else
        arrow_add_integer(&self->cells, time);
}

static bool is_control(char byte) {
    return ((uint8_t)byte < ' ') | (byte == 0x7F);
}

/* A folded line's break and indent become one space, and so does any other control character. */
static void add_header_value(capture_rows *self, slice text) {
    /* A byte, unlike a bool, lets the compiler vectorise the loop. */
    uint8_t has_controls = 0;
    for (size_t index = 0; index < text.size; index++)
        has_controls |= is_control(text.data[index]);
    if (!has_controls) {
        add_cell(self, text);
        return;
    }
    buffer *lines = &self->unfolded;
    lines->size = 0;
    while (text.size) {
        slice line = slice_trim(slice_take_line(&text));
        for (size_t index = 0; index < line.size; index++)
            buffer_add_char(lines, is_control(line.data[index]) ? ' ' : line.data[index]);
        if (text.size)
            buffer_add_char(lines, ' ');
    }
    add_cell(self, buffer_text(lines));
}

static void add_radio(capture_rows *self, const whereabouts *place) {
    static const char *const names[RADIO_TYPES] = {"", [RADIO_2G] = "2G", "3G", "4G", "5G"};
    if (self->has_radio)
        add_cell(self, slice_of(names[place->radio]));
}

void rows_add_request(capture_rows *self, int64_t time, const request *joined) {
    add_time(self, time);
    add_cell(self, (slice){joined->handset.digits, joined->handset.size});
    add_cell(self, slice_of(joined->place.cell));
    add_header_value(self, (slice){joined->text, joined->host_size});
    add_header_value(self, (slice){joined->text + joined->host_size, joined->agent_size});
    add_radio(self, &joined->place);
}

void rows_add_session(capture_rows *self, const session_row *row) {
    static const char *const protocols[] = {
        [GTPV1] = "gtpv1", [GTPV2] = "gtpv2", [PFCP] = "pfcp", [RADIUS] = "radius"};
    const listed_facts *facts = row->facts;
    char address[ADDRESS_TEXT_SIZE];
    add_cell(self, slice_of(client_write(row->address, address)));
    add_time(self, row->start);
    add_time(self, row->end);
    add_cell(self, (slice){facts->handset.digits, facts->handset.size});
    add_cell(self, slice_of(facts->place.cell));
    add_cell(self, slice_of(facts->apn ? facts->apn : ""));
    add_cell(self, slice_of(address_write(facts->gateway, address)));
    add_cell(self, slice_of(protocols[row->protocol]));
    add_radio(self, &facts->place);
}

void capture_rows_free(capture_rows *self) {
    arrow_builder_free(&self->cells);
    buffer_free(&self->unfolded);
}
