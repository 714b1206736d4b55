#include "ingest/log/clients.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/log/roles.h"

static const skip_reason bad_duration = {
    "the request's duration is not a number of the unit in --duration-unit", false};
static const skip_reason unsure_unit = {"the handset depends on whether the duration is in seconds or "
                                        "milliseconds; say which with --duration-unit",
                                        false};

slice first_address(slice list) {
    slice first = slice_trim(slice_take(&list, ','));
    for (slice pairs = first; memchr(first.data, '=', first.size) && pairs.size;) {
        slice pair = slice_trim(slice_take(&pairs, ';'));
        if (slice_starts_nocase(pair, SLICE("for=")))
            first = slice_from(pair, strlen("for="));
    }
    /* Forwarded quotes IPv6, and a JSON array of several headers starts with a bracket. */
    slice quoted = first;
    slice_take(&quoted, '"');
    return quoted.size ? slice_take(&quoted, '"') : first;
}

/* The column with the earliest of the names, which are folded, however deeply it is nested. */
static int find_by_last_key(const layout *shape, const char *names) {
    g_auto(GStrv) list = g_strsplit(names, " ", 0);
    for (char **name = list; shape->named && *name; name++)
        for (int column = 0; column < (int)shape->width; column++) {
            const char *dot = strrchr(shape->names[column], '.');
            if (name_matches(dot ? dot + 1 : shape->names[column], *name))
                return column;
        }
    return NO_COLUMN;
}

int find_forwarded_column(const layout *shape) {
    return find_by_last_key(shape, "*forwardedfor xff forwarded httpforwarded csforwarded *trueclientip "
                                   "*cfconnectingip *xrealip");
}

int find_address_column(const layout *shape) {
    int column =
        layout_find(shape, "id.orig_h src_ip c-ip client client_ip source_ip ue_ip ip address ip_address "
                           "remote_addr src client.address source.address");
    return column != NO_COLUMN
               ? column
               : find_by_last_key(shape,
                                  "clientip remoteip remoteaddr clientaddr clientaddress remoteaddress "
                                  "clienthost remotehost srcip srcaddr sourceip ueip ueaddress "
                                  "framedipaddress downstreamremoteaddress");
}

static bool has_fractions(const sample *first_rows, int column) {
    for (size_t row = 0; row < first_rows->count; row++)
        if (slice_contains(sample_cell(first_rows, row, column), SLICE(".")))
            return true;
    return false;
}

/* Every server that writes a fraction counts seconds. The W3C's draft has whole seconds too, but IIS, ProxySG
 * and Squid count milliseconds. */
static start_kind infer_unit(const layout *shape, const sample *first_rows, int column) {
    if (column_is_named(shape, column, "*msec *millis durationms requesttimems elapsedms timetakenms"))
        return BEGAN_MILLISECONDS_BEFORE;
    if (column_is_named(shape, column, "*usec *micros durationus requesttimeus elapsedus timetakenus"))
        return BEGAN_MICROSECONDS_BEFORE;
    if (has_fractions(first_rows, column))
        return BEGAN_SECONDS_BEFORE;
    bool is_known = !strcmp(shape->format->name, "squid");
    for (slice makers = SLICE("Microsoft IIS SGOS"); makers.size && !is_known;)
        is_known = slice_contains(shape->preamble, slice_take(&makers, ' '));
    return is_known ? BEGAN_MILLISECONDS_BEFORE : BEGAN_UNSURE;
}

/* A column named duration proves nothing, as Zeek and flow records are stamped at their start; Caddy's does.
 * So is Apache, whose durations are whole numbers, unlike nginx's. */
static int find_duration_column(const layout *shape, const sample *first_rows) {
    int column = layout_find(shape, "time-taken");
    if (column != NO_COLUMN)
        return column;
    bool is_caddy = layout_find(shape, "request.remote_ip request.remote_addr") != NO_COLUMN;
    column = is_caddy ? layout_find(shape, "duration") : find_by_last_key(shape, "requesttime rt");
    return column != NO_COLUMN && (is_caddy || has_fractions(first_rows, column)) &&
                   !holds_times(first_rows, column, false)
               ? column
               : NO_COLUMN;
}

bool find_start_column(const layout *shape, const sample *first_rows, int time, const tacit_options *options,
                       int *column, start_kind *kind, tacit_error **error) {
    const char *given = option_text(options, "duration");
    *column = NO_COLUMN;
    *kind = BEGAN_AT;
    if (given ? !g_ascii_strcasecmp(given, "none") : column_is_named(shape, time, "*start *begin"))
        return true;
    if (given && !layout_resolve(shape, "duration", given, column, error))
        return false;
    if (!given && !option_given(options, "time")) {
        *column = layout_find(shape, "start_time StartUTC request_start_time EdgeStartTimestamp");
        if (*column != NO_COLUMN && holds_times(first_rows, *column, false) &&
            !holds_bare_dates(first_rows, *column))
            return true;
    }
    if (!given && (*column = find_duration_column(shape, first_rows)) == NO_COLUMN)
        return true;
    bool is_caddy = !given && column_is_named(shape, *column, "duration");
    *kind = option_is(options, "duration-unit", "ms")              ? BEGAN_MILLISECONDS_BEFORE
            : option_is(options, "duration-unit", "us")            ? BEGAN_MICROSECONDS_BEFORE
            : option_is(options, "duration-unit", "s") || is_caddy ? BEGAN_SECONDS_BEFORE
                                                                   : infer_unit(shape, first_rows, *column);
    return true;
}

const char *start_remark(start_kind kind) {
    static const char *const remarks[] = {[BEGAN_AT] = "",
                                          [BEGAN_SECONDS_BEFORE] = " in seconds",
                                          [BEGAN_MILLISECONDS_BEFORE] = " in milliseconds",
                                          [BEGAN_MICROSECONDS_BEFORE] = " in microseconds",
                                          [BEGAN_UNSURE] = " in milliseconds or seconds"};
    return remarks[kind];
}

/* A time without a fraction may stand for any moment of its second. */
static time_span moments_of(int64_t time, int64_t before) {
    return (time_span){time - before, time - before + (time % G_USEC_PER_SEC ? 1 : G_USEC_PER_SEC)};
}

/* A handset can send any header, so the list counts only when the peer is no handset. */
static const skip_reason *find_at(const session_table *sessions, const logged_request *request,
                                  time_span when, imei *out) {
    const skip_reason *reason = session_table_find(sessions, first_address(request->peer), when, out);
    bool is_proxy = reason == &no_session || reason == &client_is_no_address;
    return is_proxy && request->forwarded.size > 1
               ? session_table_find(sessions, first_address(request->forwarded), when, out)
               : reason;
}

/* Negative if it is none. */
static double read_duration(slice text) {
    char copy[32] = "", *rest;
    if (text.size >= sizeof copy || !g_ascii_isdigit(text.data[0]))
        return -1;
    double number = g_ascii_strtod(g_strdelimit(memcpy(copy, text.data, text.size), ",", '.'), &rest);
    return *rest || number > 1e12 ? -1 : number;
}

const skip_reason *find_handset(const session_table *sessions, const logged_request *request,
                                time_reader *starts, imei *out) {
    static const double microseconds[] = {[BEGAN_SECONDS_BEFORE] = 1e6,
                                          [BEGAN_MILLISECONDS_BEFORE] = 1e3,
                                          [BEGAN_MICROSECONDS_BEFORE] = 1,
                                          [BEGAN_UNSURE] = 1e3};
    slice cell = slice_trim(request->start);
    if (cell_is_unset(cell))
        return find_at(sessions, request, moments_of(request->time, 0), out);
    if (request->kind == BEGAN_AT) {
        int64_t start = time_read(starts, cell);
        return find_at(sessions, request, moments_of(start == NO_TIME ? request->time : start, 0), out);
    }
    double duration = read_duration(cell);
    if (duration < 0)
        return &bad_duration;
    const skip_reason *reason =
        find_at(sessions, request,
                moments_of(request->time, (int64_t)(duration * microseconds[request->kind] + 0.5)), out);
    /* No request lasts a day, so a larger number is no count of seconds. */
    imei rival;
    bool has_rival =
        !reason && request->kind == BEGAN_UNSURE && duration * 1e6 < G_TIME_SPAN_DAY &&
        !find_at(sessions, request, moments_of(request->time, (int64_t)(duration * 1e6)), &rival) &&
        memcmp(rival.digits, out->digits, MIN(rival.size, HANDSET_DIGITS)) != 0;
    return has_rival ? &unsure_unit : reason;
}
