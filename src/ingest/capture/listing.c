/* Requests and sessions as typed rows. */
#include "ingest/capture/state.h"

void capture_list(capture *self, capture_listing listing) {
    self->listing = listing;
    list_columns(self);
}

uint64_t capture_packets(const capture *self) {
    return self->packets;
}

void list_columns(capture *self) {
    static const char *const requests[] = {"time", "imei", "cell", "host", "user_agent", NULL};
    static const char *const sessions[] = {"address", "start",   "end",      "imei", "cell",
                                           "apn",     "gateway", "protocol", NULL};
    static const char *const times[] = {"time", "start", "end", NULL};
    arrow_builder_free(&self->rows);
    for (const char *const *name = self->listing.sessions ? sessions : requests; *name; name++)
        arrow_add_column(&self->rows, *name, g_strv_contains(times, *name) ? ARROW_TIME : ARROW_TEXT);
}

typed_batch *list_batch(capture *self, tacit_error **error) {
    struct ArrowSchema schema;
    struct ArrowArray array;
    if (!arrow_export_rows(&self->rows, &array, error))
        return NULL;
    arrow_export_schema(&self->rows, &schema);
    typed_batch *batch = typed_batch_new(&schema, &array, error);
    schema.release(&schema);
    return batch;
}

static void add_cell(capture *self, slice text) {
    arrow_add_text(&self->rows, text);
}

static void add_time(capture *self, int64_t time) {
    if (time == NO_TIME)
        arrow_add_null(&self->rows);
    else
        arrow_add_integer(&self->rows, time);
}

static bool is_control(char byte) {
    return ((uint8_t)byte < ' ') | (byte == 0x7F);
}

/* A folded line's break and indent become one space, and so does any other control character. */
static void add_header_value(capture *self, slice text) {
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

void list_request(capture *self, const imei *handset, const char *cell, slice host, slice agent) {
    add_time(self, self->now);
    add_cell(self, (slice){handset->digits, handset->size});
    add_cell(self, slice_of(cell));
    add_header_value(self, host);
    add_header_value(self, agent);
}

void list_session(capture *self, const session_row *row) {
    static const char *const protocols[] = {
        [GTPV1] = "gtpv1", [GTPV2] = "gtpv2", [PFCP] = "pfcp", [RADIUS] = "radius"};
    if (!self->listing.sessions)
        return;
    if (self->listing.on_session) {
        self->listing.on_session(self->listing.context, row);
        return;
    }
    char address[ADDRESS_TEXT_SIZE];
    add_cell(self, slice_of(client_write(row->address, address)));
    add_time(self, row->start);
    add_time(self, row->end);
    add_cell(self, (slice){row->facts->handset.digits, row->facts->handset.size});
    add_cell(self, slice_of(row->facts->cell));
    add_cell(self, slice_of(row->facts->apn));
    add_cell(self, slice_of(address_write(row->facts->gateway, address)));
    add_cell(self, slice_of(protocols[row->protocol]));
}
