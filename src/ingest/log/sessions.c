/* Reads sessions from tables and captures. */
#include "base/error.h"
#include "base/options.h"
#include "ingest/capture/listing.h"
#include "ingest/log/clients.h"
#include "ingest/log/holds.h"
#include "ingest/log/roles.h"
#include "ingest/reader/table_reader.h"

#include <xxhash.h>

#define START_NAMES                                                                                          \
    "start start_time started begin from session_start acct_start_time start_ts time ts timestamp"
#define END_NAMES "end end_time ended stop stop_time until to session_end session_stop acct_stop_time end_ts"

typedef struct session_columns {
    int addresses[2], start, end, handset, pool[3];
    lost_zeros lost;
    time_reader starts, ends;
} session_columns;

static const skip_reason bad_address = {"the address is not an IPv4 address or an IPv6 /64", false};
static const skip_reason no_address = {"the session has no address", true};
static const skip_reason bad_time = {
    "a time is neither year-first nor seconds since 1970, nor otherwise unambiguous", false};
static const skip_reason backwards = {"the session ends before it starts", false};

static slice cell_at(const slice *cells, int column) {
    slice cell = column == NO_COLUMN ? SLICE("") : slice_trim(cells[column]);
    return cell_is_unset(cell) ? SLICE("") : cell;
}

static bool is_address(slice cell) {
    ip_address address;
    return address_parse(cell, &address);
}

/* Other numbers, such as counts of bytes, are times too, but not recent ones. */
static bool is_time(slice cell) {
    return span_holds(plausible_times(), time_read(&(time_reader){0}, cell));
}

/* The only column that fits among those that have no role yet, and in `second` the next, if it is wanted. */
static int find_by_content(const sample *first_rows, bool (*fits)(slice), int taken, int *second) {
    int found[3] = {NO_COLUMN, NO_COLUMN, NO_COLUMN};
    for (int column = 0, count = 0; column < (int)first_rows->width && count < 3; column++) {
        size_t filled = 0, fitting = 0;
        for (size_t row = 0; row < first_rows->count && column != taken; row++) {
            slice cell = cell_at(first_rows->cells + row * first_rows->width, column);
            filled += cell.size != 0;
            fitting += cell.size && fits(cell);
        }
        if (2 * fitting > filled)
            found[count++] = column;
    }
    if (second)
        *second = found[1];
    return found[second ? 2 : 1] == NO_COLUMN ? found[0] : NO_COLUMN;
}

/* A column of ends that went unnoticed would make every session last until its address is reused. */
static bool find_times(session_columns *out, const layout *shape, const sample *first_rows) {
    out->start = layout_find(shape, START_NAMES);
    out->end = layout_find(shape, END_NAMES);
    if (out->start != NO_COLUMN && out->end != NO_COLUMN)
        return true;
    int second;
    if (out->start != NO_COLUMN)
        return find_by_content(first_rows, is_time, out->start, &second) == NO_COLUMN &&
               second == NO_COLUMN && layout_find(shape, "duration acct_session_time") == NO_COLUMN;
    out->start = find_by_content(first_rows, is_time, out->handset, &out->end);
    return !shape->named && out->start != NO_COLUMN;
}

static bool find_columns(session_columns *out, const table_reader *table, tacit_error **error) {
    const layout *shape = table_reader_layout(table);
    const sample *first_rows = table_reader_sample(table);
    *out = (session_columns){.pool = {layout_find(shape, "apn dnn called_station_id"),
                                      layout_find(shape, "gateway nas_ip_address"),
                                      layout_find(shape, "protocol")}};
    out->addresses[0] = layout_find(shape, "address framed_ip_address framed_ip ipv4 ue_ipv4");
    out->addresses[1] = layout_find(shape, "framed_ipv6_prefix ipv6_prefix ipv6 ue_ipv6 prefix");
    if (out->addresses[0] == NO_COLUMN)
        out->addresses[0] = shape->named ? find_address_column(shape)
                                         : find_by_content(first_rows, is_address, NO_COLUMN, NULL);
    const char *missing =
        out->addresses[0] == NO_COLUMN && out->addresses[1] == NO_COLUMN                         ? "address"
        : !find_imei_column(shape, first_rows, &out->handset, NULL) || out->handset == NO_COLUMN ? "IMEI"
        : !find_times(out, shape, first_rows) ? "start and end"
                                              : NULL;
    if (missing)
        return fail(
            error, "cannot tell which columns hold each session's %s; name them address, start, end and imei",
            missing);
    out->lost = find_lost_zeros(first_rows, out->handset);
    return true;
}

/* What a faulty row leaves is a hold by nobody, which still ends the one before it. */
static const skip_reason *read_hold(session_columns *columns, const slice *cells, hold *out) {
    slice end = cell_at(cells, columns->end), handset = cell_at(cells, columns->handset);
    int64_t stop = end.size && !slice_equal(end, SLICE("0")) ? time_read(&columns->ends, end) : STILL_OPEN;
    *out = (hold){.start = time_read(&columns->starts, cell_at(cells, columns->start)), .end = STILL_OPEN};
    if (out->start == NO_TIME || stop == NO_TIME)
        return &bad_time;
    if (stop < out->start)
        return &backwards;
    out->end = stop;
    imei id = {0};
    const skip_reason *reason = handset.size ? imei_parse(handset, columns->lost, &id) : NULL;
    if (!reason)
        out->handset = id;
    return reason;
}

static const skip_reason *add_row(session_table *self, session_columns *columns, const slice *cells) {
    hold added;
    const skip_reason *reason = read_hold(columns, cells, &added);
    if (added.start == NO_TIME)
        return reason;
    for (size_t part = 0; part < G_N_ELEMENTS(columns->pool); part++) {
        slice name = cell_at(cells, columns->pool[part]);
        added.pool = XXH3_64bits_withSeed(name.data, name.size, added.pool) | 1;
    }
    for (size_t family = 0; family < 2; family++) {
        slice text = cell_at(cells, columns->addresses[family]);
        ip_address address = {0};
        if (text.size && !address_parse(text, &address))
            return &bad_address;
        if (client_of(address)) {
            added.address = client_of(address);
            holds_add(self, &added);
        }
    }
    return !added.address ? &no_address : reason;
}

static bool add_table(session_table *self, input_content opened, const char *name,
                      const tacit_options *options, tacit_error **error) {
    table_reader *table = table_reader_over(opened, name, NULL, error);
    session_columns columns;
    bool ok = table && (find_columns(&columns, table, error) || error_prefix(error, name));
    const sample *first_rows = ok ? table_reader_sample(table) : NULL;
    if (ok && holds_times(first_rows, columns.start, true) && !holds_times(first_rows, columns.start, false))
        say(options, TACIT_WARNING,
            "%s: the sessions start before 2000 or over ten years ahead; did a spreadsheet save the dates as "
            "numbers?",
            name);
    for (const slice *cells; ok && (ok = table_reader_next(table, &cells, error)) && cells;) {
        const skip_reason *reason = add_row(self, &columns, cells);
        if (reason)
            table_reader_skip(table, reason);
    }
    ok = ok && table_reader_finish(table, options, error);
    table_reader_close(table);
    return ok;
}

static void add_signalled(void *self, const session_row *row) {
    if (row->address)
        holds_add(self, &(hold){row->address, row->start, row->end == NO_TIME ? STILL_OPEN : row->end, 0,
                                row->facts->handset});
}

/* Its sessions go to add_signalled, so it gives no rows. */
static bool drain(typed_source *packets, tacit_error **error) {
    bool ok = packets && typed_source_peek(packets, SIZE_MAX, error);
    typed_source_close(packets);
    return ok;
}

static bool add_file(session_table *self, capture *packets, const char *path, bool is_alone,
                     const tacit_options *options, tacit_error **error) {
    const char *name = source_name(path);
    source *bytes = source_decompress(source_open_file(path, error), error);
    slice start;
    bool opened = bytes && source_peek(bytes, 4, &start, error);
    if (!opened || (!start.size && !is_alone)) {
        source_close(bytes);
        return opened || error_prefix(error, name);
    }
    if (capture_matches(start))
        return drain(capture_open(packets, bytes, name, error), error) || error_prefix(error, name);
    input_content table;
    return content_open(&table, bytes, (content_request){.name = name}, error)
               ? add_table(self, table, name, options, error)
               : error_prefix(error, name);
}

session_table *session_table_load(const char *const *paths, size_t count, const tacit_options *options,
                                  tacit_error **error) {
    session_table *self = holds_new();
    capture *packets = capture_new(options);
    capture_list(packets, (capture_listing){.sessions = true, .on_session = add_signalled, .context = self});
    bool ok = true;
    for (size_t index = 0; ok && index < count; index++)
        ok = add_file(self, packets, paths[index], count == 1, options, error);
    ok = ok && drain(capture_open_rest(packets), error);
    ok =
        ok && capture_finish(packets, error) &&
        (holds_finish(self, error) || error_prefix(error, count == 1 ? source_name(paths[0]) : "--sessions"));
    capture_free(packets);
    if (ok)
        return self;
    session_table_free(self);
    return NULL;
}
