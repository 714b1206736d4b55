#include "ingest/log/flows.h"

#include "base/error.h"
#include "base/options.h"

bool is_suricata(const layout *shape) {
    return layout_find(shape, "event_type") != NO_COLUMN &&
           layout_find(shape, "http.http_user_agent") != NO_COLUMN;
}

static void add_hosts(const layout *shape, const char *names, const char *separator, host_columns *out) {
    g_auto(GStrv) list = g_strsplit(names, separator, 0);
    for (char **name = list; *name && out->count < MOST_HOST_COLUMNS; name++)
        out->count += layout_resolve(shape, "hosts", g_strstrip(*name), &out->columns[out->count], NULL);
}

bool find_host_columns(const layout *shape, const char *given, host_columns *out, tacit_error **error) {
    bool wants_all = !g_ascii_strcasecmp(given, "host");
    out->count = 0;
    if (wants_all && layout_find(shape, "id.orig_h") != NO_COLUMN)
        add_hosts(shape, ZEEK_HOSTS, " ", out);
    else if (wants_all && is_suricata(shape))
        add_hosts(shape, SURICATA_HOSTS, " ", out);
    else if (!strcmp(given, "dns.rrname")) /* which Suricata 8 moved */
        add_hosts(shape, strstr(SURICATA_HOSTS, given), " ", out);
    if (!out->count)
        add_hosts(shape, given, ",", out);
    if (out->count)
        return true;
    out->count = 1;
    return layout_resolve(shape, "hosts", given, out->columns, error);
}

static const struct {
    const char *choice;
    radio_numbering numbering;
    const char *remark;
} numberings[] = {
    {"gtpv1", NUMBERS_GTPV1, " numbered as in GTPv1"},
    {"gtpv2", NUMBERS_GTPV2, " numbered as in GTPv2 and PFCP"},
    {"pfcp", NUMBERS_GTPV2, NULL},
    {"radius", NUMBERS_RADIUS, " numbered as in RADIUS"},
    {"auto", NUMBERS_3GPP, " numbered as in GTPv2 and RADIUS"},
    {"diameter", NUMBERS_DIAMETER, " numbered as in Diameter"},
    {"generation", NUMBERS_GENERATION, " numbered by generation"},
};

const char *numbering_remark(radio_numbering numbering) {
    for (size_t index = 0; index < G_N_ELEMENTS(numberings); index++)
        if (numberings[index].numbering == numbering)
            return numberings[index].remark;
    return "";
}

static size_t count_read(const sample *first_rows, int column, radio_numbering numbering) {
    size_t count = 0;
    radio_type type;
    for (size_t row = 0; row < first_rows->count; row++)
        count += radio_parse(numbering, sample_cell(first_rows, row, column), &type);
    return count;
}

/* The numbering that alone explains the most rows. Where several do, NUMBERS_UNSURE must, or else it is
 * ambiguous: 4 is GAN to 3GPP, and 5 is HSPA. */
static bool infer_numbering(const sample *first_rows, int column, radio_numbering *out) {
    size_t in_3gpp = count_read(first_rows, column, NUMBERS_3GPP),
           in_diameter = count_read(first_rows, column, NUMBERS_DIAMETER),
           as_generations = count_read(first_rows, column, NUMBERS_GENERATION),
           unmistakable = count_read(first_rows, column, NUMBERS_UNSURE);
    *out = in_diameter > in_3gpp      ? NUMBERS_DIAMETER
           : in_3gpp > as_generations ? NUMBERS_3GPP
                                      : NUMBERS_UNSURE;
    /* A stray 1 or 6 among generations settles nothing. */
    bool mostly_doubtful = in_3gpp > unmistakable && 10 * (in_3gpp - as_generations) < in_3gpp - unmistakable;
    return *out == NUMBERS_DIAMETER || !mostly_doubtful;
}

bool find_radio_numbering(const layout *shape, const sample *first_rows, int column,
                          const tacit_options *options, radio_numbering *out, tacit_error **error) {
    g_autofree char *label = layout_label(shape, column);
    for (size_t index = 0; index < G_N_ELEMENTS(numberings); index++)
        if (option_is(options, "radio-numbering", numberings[index].choice))
            *out = numberings[index].numbering;
    if (*out == NUMBERS_3GPP && !infer_numbering(first_rows, column, out))
        return fail(error,
                    "the numbers in %s are ambiguous: 3, 4 and 5 may be generations, or 3GPP's WLAN, GAN and "
                    "HSPA; say which with --radio-numbering generation or --radio-numbering gtpv2",
                    label);
    /* A stream's first few rows prove nothing. */
    return first_rows->count < 8 || 4 * count_read(first_rows, column, *out) >= first_rows->count ||
           fail(error,
                "%s does not hold radio types, such as EUTRAN, 4G or 6; check --radio and --radio-numbering",
                label);
}

static bool is_spelling(const radio_spelling *known, radio_numbering numbering, slice text) {
    return known->numbering == numbering && slice_equal(text, (slice){known->text, known->size});
}

bool radio_read(radio_reader *self, radio_numbering numbering, slice text, uint8_t *type) {
    text.size = MIN(text.size, sizeof self->recent[0][0].text);
    uint32_t ends =
        text.size ? (uint32_t)text.size << 16 | (uint8_t)text.data[0] << 8 | (uint8_t)slice_end(text)[-1] : 0;
    radio_spelling *pair = self->recent[(ends * 0x9E3779B1U >> 26) % G_N_ELEMENTS(self->recent)],
                   *known = pair;
    if (G_UNLIKELY(!is_spelling(known, numbering, text)) && !is_spelling(++known, numbering, text)) {
        radio_type parsed;
        bool is_unknown = !radio_parse(numbering, text, &parsed);
        pair[1] = pair[0];
        known = pair;
        *known = (radio_spelling){"", (uint8_t)text.size, (uint8_t)numbering, (uint8_t)parsed, is_unknown};
        memcpy(known->text, text.data, text.size);
    }
    *type = known->type;
    return !known->is_unknown;
}
