#include "ingest/log/log.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/log/roles.h"

#include <inttypes.h>

static const skip_reason agent_too_long = {"the agent is longer than 8 KiB, which is the limit", false};
static const skip_reason no_key = {"the key is empty", false};
static const skip_reason key_too_long = {"the key is longer than 256 bytes, which is the limit", false};
static const skip_reason other_event = {"an event other than an HTTP request", true};
static const skip_reason other_event_than_hosts = {"an event other than a request for a host", true};
static const skip_reason unread_radio = {"the radio type is not known; for a number, see --radio-numbering",
                                         true};
static const skip_reason no_time = {"the time is missing, ambiguous or not one that can be read", false};
static const skip_reason unread_time = {
    "the time is ambiguous or not one that can be read; write it year first", true};
static const skip_reason implausible_time = {"the time is before 2000 or over ten years ahead", true};

static bool resolve(const layout *shape, const tacit_options *options, const char *flag, int *column,
                    tacit_error **error) {
    const char *given = option_text(options, flag);
    return !given || layout_resolve(shape, flag, given, column, error);
}

/* The formats of servers and sensors name their own columns, so no flag finds one that is not there. */
static bool has_fixed_names(const layout *shape) {
    return shape->format->syntax == CELLS_COMBINED;
}

static bool fail_without_imei(const layout *shape, const sample *first_rows, const log_plan *plan,
                              tacit_error **error) {
    bool has_addresses = find_address_column(shape) != NO_COLUMN ||
                         find_forwarded_column(shape) != NO_COLUMN || option_given(plan->options, "address");
    int doubtful = find_doubtful_imei_column(shape, first_rows, has_addresses);
    if (doubtful != NO_COLUMN) {
        g_autofree char *label = layout_label(shape, doubtful);
        return fail(
            error,
            "found no column of IMEIs or TACs for certain: %s has numbers of that length, but they may be "
            "IMSIs or other ids. If it is the one, say --imei %d%s",
            label, doubtful + 1, has_addresses ? "; or else join its addresses to --sessions" : "");
    }
    for (int column = 0;
         first_rows->count == 1 && shape->format == &json_lines_format && column < (int)shape->width;
         column++)
        if (!has_addresses && slice_starts(sample_cell(first_rows, 0, column), SLICE("[ {"))) {
            g_autofree char *label = layout_label(shape, column);
            return fail(error, "the rows seem to be wrapped in %s; take them out, as `jq -c '.NAME[]'` does",
                        label);
        }
    if (shape->width == 1 && shape->delimiter)
        return fail(
            error, "found no column of IMEIs or TACs, and no separator; if this is a log, name its separator "
                   "with --delimiter");
    if (plan->sessions)
        return fail(
            error,
            "found neither IMEIs nor a client address to join to --sessions; name its column with --address");
    if (has_addresses)
        return fail(
            error,
            "this log has addresses but no IMEI; join it to sessions with --sessions FILE, or group it by a "
            "column with --key COLUMN");
    return fail(error,
                "found no column of IMEIs or TACs among its %zu; name one with --imei, or another device key "
                "with --key",
                shape->width);
}

static bool bind_addresses(log_columns *self, const layout *shape, const log_plan *plan,
                           tacit_error **error) {
    int *address = &self->columns[ROLE_ADDRESS], *forwarded = &self->columns[ROLE_FORWARDED];
    if (!resolve(shape, plan->options, "address", address, error))
        return false;
    if (*address == NO_COLUMN) {
        *forwarded = find_forwarded_column(shape);
        *address = find_address_column(shape);
    }
    if (*address == NO_COLUMN) {
        *address = *forwarded;
        *forwarded = NO_COLUMN;
    }
    self->sessions = *address == NO_COLUMN ? NULL : plan->sessions;
    return true;
}

static bool bind_identity(log_columns *self, const layout *shape, const sample *first_rows,
                          const log_plan *plan, tacit_error **error) {
    int *columns = self->columns;
    bool keyed = columns[ROLE_KEY] != NO_COLUMN;
    if (plan->sessions && columns[ROLE_IMEI] == NO_COLUMN && !bind_addresses(self, shape, plan, error))
        return false;
    if (self->sessions)
        return true;
    /* With a key, an IMEI only tells handsets apart, so doubt about it is no error. */
    if (columns[ROLE_IMEI] == NO_COLUMN &&
        !find_imei_column(shape, first_rows, &columns[ROLE_IMEI], keyed ? NULL : error)) {
        columns[ROLE_IMEI] = NO_COLUMN;
        return keyed;
    }
    if (columns[ROLE_IMEI] != NO_COLUMN)
        self->lost = find_lost_zeros(first_rows, columns[ROLE_IMEI]);
    return columns[ROLE_IMEI] != NO_COLUMN || keyed || fail_without_imei(shape, first_rows, plan, error);
}

static bool bind_agent(log_columns *self, const layout *shape, const sample *first_rows, const log_plan *plan,
                       tacit_error **error) {
    int *agent = &self->columns[ROLE_AGENT];
    if (*agent == NO_COLUMN &&
        !find_agent_column(shape, first_rows, agent, plan->needs_agent ? error : NULL)) {
        *agent = NO_COLUMN;
        if (plan->needs_agent)
            return false;
    }
    if (!plan->needs_agent)
        return true;
    self->columns[ROLE_HINT] = find_hint_column(shape);
    if (is_suricata(shape)) {
        self->columns[ROLE_EVENT] = layout_find(shape, "event_type");
        self->columns[ROLE_DIRECTION] = self->hosts.count ? layout_find(shape, "dns.type") : NO_COLUMN;
    }
    if (self->hosts.count || self->columns[ROLE_RADIO] != NO_COLUMN)
        return true;
    /* Of two columns, the one that is not the device is the agent, whatever it looks like. */
    int device = MAX(self->columns[ROLE_IMEI], self->columns[ROLE_KEY]);
    if (*agent == NO_COLUMN && !shape->named && shape->width == 2 && device != NO_COLUMN)
        *agent = 1 - device;
    if (*agent != NO_COLUMN || self->columns[ROLE_HINT] != NO_COLUMN)
        return true;
    if (has_fixed_names(shape))
        return fail(error, "this log has no User-Agents; have the server write the combined format");
    if (layout_find(shape, "server_name query sni tls.sni dns.rrname") != NO_COLUMN)
        return fail(error,
                    "this log has no User-Agents, but it has host names; name their column with --hosts");
    return fail(error, "found no column of User-Agents among its %zu; name one with --agent", shape->width);
}

static bool bind_flows(log_columns *self, const layout *shape, const sample *first_rows, const log_plan *plan,
                       tacit_error **error) {
    const char *hosts = option_text(plan->options, "hosts");
    int *radio = &self->columns[ROLE_RADIO];
    if (hosts && !find_host_columns(shape, hosts, &self->hosts, error))
        return false;
    self->columns[ROLE_HOST] = hosts ? self->hosts.columns[0] : NO_COLUMN;
    return resolve(shape, plan->options, "radio", radio, error) &&
           (*radio == NO_COLUMN ||
            find_radio_numbering(shape, first_rows, *radio, plan->options, &self->numbering, error));
}

static bool bind_time(log_columns *self, const layout *shape, const sample *first_rows, const log_plan *plan,
                      tacit_error **error) {
    int *time = &self->columns[ROLE_TIME], *clock = &self->columns[ROLE_CLOCK];
    self->plausible = plausible_times();
    if (*time == NO_COLUMN && (plan->wants_time || self->sessions))
        *time = find_time_column(shape, first_rows);
    bool only_dates = *time != NO_COLUMN && holds_bare_dates(first_rows, *time);
    if (only_dates)
        *clock = find_clock_column(shape, first_rows, *time);
    if (!self->sessions) {
        *time = *time == NO_COLUMN && plan->wants_time ? find_unread_time_column(shape) : *time;
        return true;
    }
    int unread = *time == NO_COLUMN ? find_unread_time_column(shape) : NO_COLUMN;
    if (unread != NO_COLUMN) {
        g_autofree char *label = layout_label(shape, unread);
        return fail(
            error,
            "found no time to join to --sessions by: %s lacks a date, or its spelling is ambiguous or "
            "unknown; write it year first",
            label);
    }
    if (*time == NO_COLUMN || (only_dates && *clock == NO_COLUMN))
        return fail(error, "found no time%s to join to --sessions by; name its column with --time",
                    only_dates ? " of day" : "");
    return find_start_column(shape, first_rows, *time, plan->options, &self->columns[ROLE_START],
                             &self->start, error);
}

static void select_columns(log_columns *self, layout *shape, const log_plan *plan, const int *extra,
                           size_t count) {
    g_autofree int *selected = g_new(int, count + ROLES + MOST_HOST_COLUMNS);
    int last = 0;
    for (size_t index = 0; index < count; index++)
        selected[index] = extra[index];
    for (int role = 0; role < ROLES; role++) {
        bool read = self->columns[role] != NO_COLUMN && (role != ROLE_AGENT || plan->needs_agent);
        self->cells[role] = read ? (int)count : NO_COLUMN;
        if (read)
            selected[count++] = self->columns[role];
        last = MAX(last, self->columns[role]);
    }
    for (size_t index = 1; index < self->hosts.count; index++) {
        selected[count++] = self->hosts.columns[index];
        last = MAX(last, self->hosts.columns[index]);
    }
    layout_select(shape, selected, count);
    if (self->cells[ROLE_TIME] != NO_COLUMN &&
        layout_column_kind(shape, self->columns[ROLE_TIME]) == VALUE_TIME)
        shape->time_cell = self->cells[ROLE_TIME];
    if (shape->ragged)
        shape->least_width = (size_t)last + 1;
    /* Some exports don't quote the commas and semicolons in agents. */
    if (shape->delimiter != '\t' && shape->delimiter != ' ')
        shape->elastic = self->columns[ROLE_AGENT];
}

bool log_bind(log_columns *self, layout *shape, const sample *first_rows, const log_plan *plan,
              const int *extra, size_t extra_count, tacit_error **error) {
    *self = (log_columns){0};
    int *columns = self->columns;
    for (int role = 0; role < ROLES; role++)
        columns[role] = NO_COLUMN;
    if (!resolve(shape, plan->options, "imei", &columns[ROLE_IMEI], error) ||
        !resolve(shape, plan->options, "agent", &columns[ROLE_AGENT], error) ||
        !resolve(shape, plan->options, "key", &columns[ROLE_KEY], error) ||
        !resolve(shape, plan->options, "time", &columns[ROLE_TIME], error) ||
        !bind_identity(self, shape, first_rows, plan, error) ||
        (plan->needs_agent && !bind_flows(self, shape, first_rows, plan, error)) ||
        !bind_agent(self, shape, first_rows, plan, error))
        return false;
    if (plan->needs_agent && columns[ROLE_AGENT] != NO_COLUMN && columns[ROLE_AGENT] == columns[ROLE_IMEI])
        return fail(
            error,
            "column %d cannot hold both the IMEI and the agent; name each with --imei and --agent, or the "
            "separator with --delimiter",
            columns[ROLE_AGENT] + 1);
    if (!bind_time(self, shape, first_rows, plan, error))
        return false;
    select_columns(self, shape, plan, extra, extra_count);
    return true;
}

char *log_describe(const log_columns *self, const layout *shape) {
    static const char *const roles[ROLES] = {
        [ROLE_IMEI] = "IMEI",       [ROLE_AGENT] = "agent",
        [ROLE_KEY] = "key",         [ROLE_HINT] = "model hint",
        [ROLE_TIME] = "time",       [ROLE_CLOCK] = "time of day",
        [ROLE_ADDRESS] = "address", [ROLE_FORWARDED] = "address behind a proxy",
        [ROLE_START] = "start",     [ROLE_RADIO] = "radio type",
        [ROLE_HOST] = "host"};
    GString *text = g_string_new(NULL);
    for (int role = 0; role < ROLES; role++)
        if (roles[role] && self->cells[role] != NO_COLUMN) {
            g_autofree char *label = layout_label(shape, self->columns[role]);
            g_string_append_printf(text, "%s%s from %s", text->len ? ", " : "", roles[role], label);
            g_string_append(text, role == ROLE_RADIO   ? numbering_remark(self->numbering)
                                  : role == ROLE_START ? start_remark(self->start)
                                                       : "");
        }
    for (size_t index = 1; index < self->hosts.count; index++) {
        g_autofree char *label = layout_label(shape, self->hosts.columns[index]);
        g_string_append_printf(text, " or %s", label);
    }
    return g_string_free(text, FALSE);
}

static slice cell_of(const log_columns *self, const slice *cells, log_role role) {
    return self->cells[role] == NO_COLUMN ? SLICE("") : cells[self->cells[role]];
}

/* Cisco's three quote marks leave one pair, and a client hint is a quoted string. */
static slice without_quotes(slice text) {
    bool quoted = text.size >= 2 && text.data[0] == '"' && slice_end(text)[-1] == '"';
    return quoted ? (slice){text.data + 1, text.size - 2} : text;
}

static const skip_reason *join(const log_columns *self, const slice *cells, time_reader *starts,
                               record *out) {
    logged_request request = {cell_of(self, cells, ROLE_ADDRESS), cell_of(self, cells, ROLE_FORWARDED),
                              cell_of(self, cells, ROLE_START), self->start, out->time};
    return out->time == NO_TIME ? &no_time : find_handset(self->sessions, &request, starts, &out->id);
}

static const skip_reason *read_identity(const log_columns *self, const slice *cells, time_reader *starts,
                                        record *out) {
    const skip_reason *reason = self->sessions
                                    ? join(self, cells, starts, out)
                                    : imei_parse(cell_of(self, cells, ROLE_IMEI), self->lost, &out->id);
    if (reason)
        out->id = (imei){0};
    out->handset = out->id.size >= HANDSET_DIGITS ? handset_code_of(out->id.digits) : NO_HANDSET;
    out->key = imei_tac(&out->id);
    if (self->cells[ROLE_KEY] == NO_COLUMN)
        return reason;
    out->key = slice_trim(cell_of(self, cells, ROLE_KEY));
    return !out->key.size ? &no_key : out->key.size > LONGEST_KEY ? &key_too_long : NULL;
}

static int64_t read_time(const log_columns *self, const rows *batch, size_t row, time_reader *times) {
    const slice *cells = rows_cells(batch, row);
    if (self->cells[ROLE_TIME] == NO_COLUMN)
        return NO_TIME;
    if (batch->shape->time_cell != NO_COLUMN)
        return batch->times[row];
    return self->cells[ROLE_CLOCK] == NO_COLUMN
               ? time_read(times, cell_of(self, cells, ROLE_TIME))
               : time_read_parts(times, cell_of(self, cells, ROLE_TIME), cell_of(self, cells, ROLE_CLOCK));
}

static slice read_host(const log_columns *self, const slice *cells) {
    for (size_t index = 0; index < self->hosts.count; index++) {
        slice host = cells[(size_t)self->cells[ROLE_HOST] + index];
        if (host.size > 1)
            return host;
    }
    return SLICE("");
}

/* Suricata repeats a request's agent and host in its alerts, and a DNS question in its answer. */
static const skip_reason *check_event(const log_columns *self, const slice *cells) {
    slice event = cell_of(self, cells, ROLE_EVENT), direction = cell_of(self, cells, ROLE_DIRECTION);
    if (self->cells[ROLE_EVENT] == NO_COLUMN || slice_equal(event, SLICE("http")))
        return NULL;
    bool is_question = slice_equal(event, SLICE("dns")) && !slice_equal(direction, SLICE("answer")) &&
                       !slice_equal(direction, SLICE("response"));
    if ((is_question || slice_equal(event, SLICE("tls")) || slice_equal(event, SLICE("quic"))) &&
        read_host(self, cells).size)
        return NULL;
    return self->hosts.count ? &other_event_than_hosts : &other_event;
}

static const skip_reason *read_row(const log_columns *self, const rows *batch, size_t row, record *made,
                                   log_reader *out) {
    const slice *cells = rows_cells(batch, row);
    const skip_reason *reason = check_event(self, cells);
    if (reason)
        return reason;
    made->time = read_time(self, batch, row, &out->times);
    made->agent = without_quotes(cell_of(self, cells, ROLE_AGENT));
    made->hint = without_quotes(cell_of(self, cells, ROLE_HINT));
    if (slice_equal(made->hint, SLICE("-")))
        made->hint.size = 0;
    made->row = (uint16_t)row;
    reason = read_identity(self, cells, &out->starts, made);
    return reason ? reason : made->agent.size + made->hint.size > LONGEST_AGENT ? &agent_too_long : NULL;
}

/* What read_row makes of the usual rows of the usual log, faster. Returns the first row that is not one. */
static size_t read_plain_rows(const log_columns *self, const rows *batch, size_t row, log_reader *out) {
    const int imei_cell = self->cells[ROLE_IMEI], agent_cell = self->cells[ROLE_AGENT],
              time_cell = self->cells[ROLE_TIME];
    if (imei_cell == NO_COLUMN || self->cells[ROLE_KEY] != NO_COLUMN || self->cells[ROLE_HINT] != NO_COLUMN ||
        self->cells[ROLE_EVENT] != NO_COLUMN || self->cells[ROLE_CLOCK] != NO_COLUMN)
        return row;
    const size_t count = batch->count, width = batch->width;
    record *made = out->records.items + out->records.count;
    const bool is_typed_time = batch->shape->time_cell != NO_COLUMN;
    size_t with_agent = 0;
    for (const slice *cells = rows_cells(batch, row); row < count; row++, cells += width, made++) {
        slice id = cells[imei_cell], agent = agent_cell == NO_COLUMN ? SLICE("") : cells[agent_cell];
        if (G_UNLIKELY(agent.size > LONGEST_AGENT || (agent.size && agent.data[0] == '"') ||
                       !imei_parse_plain(id, &made->id)))
            break;
        made->key = imei_tac(&made->id);
        made->agent = agent;
        made->hint = SLICE("");
        made->time = time_cell == NO_COLUMN ? NO_TIME
                     : is_typed_time        ? batch->times[row]
                                            : time_read(&out->times, cells[time_cell]);
        made->handset = handset_code_of(id.data);
        made->row = (uint16_t)row;
        with_agent += agent.size > 0;
    }
    out->records.count = (size_t)(made - out->records.items);
    out->with_evidence += with_agent;
    return row;
}

static void drop_bad_times(const log_columns *self, const rows *batch, log_reader *out) {
    const time_span plausible = self->plausible;
    for (record *each = out->records.items, *end = each + out->records.count; each < end; each++) {
        if (G_LIKELY(span_holds(plausible, each->time)))
            continue;
        if (each->time != NO_TIME ||
            !cell_is_unset(slice_trim(cell_of(self, rows_cells(batch, each->row), ROLE_TIME))))
            skips_add(&out->unread, each->time == NO_TIME ? &unread_time : &implausible_time,
                      batch->lines[each->row]);
        each->time = NO_TIME;
    }
}

static void add_flows(const log_columns *self, const rows *batch, log_reader *out) {
    const int radio_cell = self->cells[ROLE_RADIO];
    size_t without_agent = 0;
    for (record *each = out->records.items, *end = each + out->records.count; each < end; each++) {
        const slice *cells = rows_cells(batch, each->row);
        each->host = read_host(self, cells);
        each->radio = RADIO_UNKNOWN;
        if (radio_cell != NO_COLUMN &&
            !radio_read(&out->radios, self->numbering, cells[radio_cell], &each->radio))
            skips_add(&out->unread, &unread_radio, batch->lines[each->row]);
        without_agent += !(each->agent.size | each->hint.size) & ((each->host.size | each->radio) != 0);
    }
    out->with_evidence += without_agent;
}

/* Whether a bad row is really a header, and if so whether it is the first one's equal but for its spelling.
 */
static bool is_other_header(const layout *shape, slice text, bool *same_columns) {
    bool is_header = false;
    size_t column = 0;
    *same_columns = shape->named;
    for (slice rest = text; shape->delimiter && text.size < 4096 && rest.size;)
        is_header = names_imei_column(slice_take(&rest, shape->delimiter)) || is_header;
    for (slice rest = text; is_header && *same_columns && rest.size; column++) {
        slice cell = slice_take(&rest, shape->delimiter);
        g_autofree char *name = g_utf8_make_valid(cell.data, (gssize)cell.size),
                        *folded = column_name_fold(name);
        g_autofree char *known = column_name_fold(column < shape->width ? shape->names[column] : "");
        *same_columns = !strcmp(folded, known);
    }
    return is_header;
}

bool log_read(const log_columns *self, rows *batch, log_reader *out) {
    out->records.count = 0;
    out->records.kinds = (unsigned)(self->cells[ROLE_AGENT] != NO_COLUMN) << EVIDENCE_AGENT |
                         (unsigned)(self->cells[ROLE_HINT] != NO_COLUMN) << EVIDENCE_HINT |
                         (unsigned)(self->cells[ROLE_HOST] != NO_COLUMN) << EVIDENCE_HOST |
                         (unsigned)(self->cells[ROLE_RADIO] != NO_COLUMN) << EVIDENCE_RADIO;
    const typed_batch *typed = batch->typed.batch;
    bool has_dictionary = typed && batch_has(&out->records, EVIDENCE_AGENT) &&
                          typed->columns[self->columns[ROLE_AGENT]]->kind == VALUE_DICTIONARY &&
                          typed_is_text(typed->columns[self->columns[ROLE_AGENT]]);
    out->records.agent_dictionary = has_dictionary ? typed->number : 0;
    for (size_t row = 0; (row = read_plain_rows(self, batch, row, out)) < batch->count; row++) {
        record *made = &out->records.items[out->records.count];
        const skip_reason *reason = read_row(self, batch, row, made, out);
        if (G_LIKELY(!reason)) {
            out->zeros_restored += made->id.zero_restored;
            out->with_evidence += made->agent.size || made->hint.size;
            out->records.count++;
            continue;
        }
        bool same_columns;
        slice identity = cell_of(self, rows_cells(batch, row), ROLE_IMEI);
        if (identity.size && !g_ascii_isdigit(identity.data[0]) &&
            is_other_header(batch->shape, batch->texts[row], &same_columns)) {
            if (!same_columns && (batch->shape->named || !names_imei_column(identity))) {
                out->other_header_line = batch->lines[row];
                return false;
            }
            reason = &row_repeats_header;
        }
        skips_add(&batch->skipped, reason, batch->lines[row]);
    }
    if (self->cells[ROLE_TIME] != NO_COLUMN)
        drop_bad_times(self, batch, out);
    if (batch_has(&out->records, EVIDENCE_HOST) || batch_has(&out->records, EVIDENCE_RADIO))
        add_flows(self, batch, out);
    return true;
}

bool log_fail_other_header(const char *name, uint64_t line, tacit_error **error) {
    return fail(error,
                "%s: line %" PRIu64
                ": a later header has other columns than the first; give each file on its own",
                name, line);
}
