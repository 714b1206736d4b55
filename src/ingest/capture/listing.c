/* Requests and sessions as lines of TSV. */
#include "ingest/capture/state.h"

void capture_list(capture *self, capture_listing listing) {
    self->listing = listing;
}

uint64_t capture_packets(const capture *self) {
    return self->packets;
}

slice capture_header(const capture *self) {
    return self->listing.sessions ? SLICE("address\tstart\tend\timei\tcell\tapn\tgateway\tprotocol\n")
                                  : SLICE("time\timei\tcell\thost\tuser_agent\n");
}

static void add_cell(capture *self, slice text) {
    buffer_add(&self->lines, text);
    buffer_add_char(&self->lines, '\t');
}

/* With microseconds, since an address can change hands within a second. */
static void add_time(capture *self, int64_t time) {
    if (time == NO_TIME) {
        add_cell(self, SLICE(""));
        return;
    }
    int64_t fraction = time % SECONDS(1), second = time - fraction;
    if (second != self->written_second || !self->second_text[0])
        time_write(self->written_second = second, self->second_text);
    char ending[] = ".000000Z";
    for (size_t place = 6; place; place--, fraction /= 10)
        ending[place] = (char)('0' + fraction % 10);
    buffer_add(&self->lines, (slice){self->second_text, strcspn(self->second_text, "Z")});
    add_cell(self, SLICE(ending));
}

static bool is_control(char byte) {
    return ((uint8_t)byte < ' ') | (byte == 0x7F);
}

/* A folded line's break and indent become one space, and so does any other control character. */
static void add_header_value(buffer *lines, slice text) {
    /* A byte, unlike a bool, lets the compiler vectorise the loop. */
    uint8_t has_controls = 0;
    for (size_t index = 0; index < text.size; index++)
        has_controls |= is_control(text.data[index]);
    if (!has_controls) {
        buffer_add(lines, text);
        return;
    }
    while (text.size) {
        slice line = slice_trim(slice_take_line(&text));
        for (size_t index = 0; index < line.size; index++)
            buffer_add_char(lines, is_control(line.data[index]) ? ' ' : line.data[index]);
        if (text.size)
            buffer_add_char(lines, ' ');
    }
}

void list_request(capture *self, const imei *handset, const char *cell, slice host, slice agent) {
    add_time(self, self->now);
    add_cell(self, (slice){handset->digits, handset->size});
    add_cell(self, slice_of(cell));
    add_header_value(&self->lines, host);
    buffer_add_char(&self->lines, '\t');
    add_header_value(&self->lines, agent);
    buffer_add_char(&self->lines, '\n');
}

void list_session(capture *self, const session_row *row) {
    static const char *const protocols[] = {
        [GTPV1] = "gtpv1\n", [GTPV2] = "gtpv2\n", [PFCP] = "pfcp\n", [RADIUS] = "radius\n"};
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
    buffer_add(&self->lines, slice_of(protocols[row->protocol]));
}
