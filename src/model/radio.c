#include "model/radio.h"

enum {
    GTPV1 = 1 << NUMBERS_GTPV1,
    GTPV2 = 1 << NUMBERS_GTPV2,
    RADIUS = 1 << NUMBERS_RADIUS,
    ANY_3GPP = 1 << NUMBERS_3GPP,
    DIAMETER = 1 << NUMBERS_DIAMETER,
    GENERATION = 1 << NUMBERS_GENERATION,
    UNSURE = 1 << NUMBERS_UNSURE,
    ALL_3GPP = GTPV1 | GTPV2 | RADIUS | ANY_3GPP,
    NO_RIVAL = ANY_3GPP | UNSURE,
};

static const struct {
    unsigned numberings, first, last;
    radio_type type;
} numbers[] = {
    {~0U, 0, 0, RADIO_UNKNOWN},                       /* reserved; Diameter's WLAN */
    {ALL_3GPP | UNSURE, 1, 1, RADIO_3G},              /* UTRAN */
    {ALL_3GPP | UNSURE | GENERATION, 2, 2, RADIO_2G}, /* GERAN */
    {ALL_3GPP, 3, 4, RADIO_UNKNOWN},                  /* WLAN, GAN */
    {ALL_3GPP, 5, 5, RADIO_3G},                       /* HSPA Evolution */
    {ALL_3GPP | UNSURE, 6, 6, RADIO_4G},              /* E-UTRAN */
    {ALL_3GPP | UNSURE, 7, 7, RADIO_UNKNOWN},         /* virtual */
    {ALL_3GPP | UNSURE, 8, 8, RADIO_4G},              /* NB-IoT */
    {GTPV2 | RADIUS | NO_RIVAL, 9, 9, RADIO_4G},      /* LTE-M */
    {GTPV2 | RADIUS | NO_RIVAL, 10, 10, RADIO_5G},    /* NR; gateways copy it from GTPv2 into RADIUS */
    {GTPV2 | RADIUS | NO_RIVAL, 11, 22, RADIO_4G},    /* LTE by satellite */
    {RADIUS | NO_RIVAL, 51, 52, RADIO_5G},            /* NR, also in unlicensed bands */
    {RADIUS | NO_RIVAL, 53, 57, RADIO_UNKNOWN},       /* trusted WLAN, wireline */
    {RADIUS | NO_RIVAL, 58, 58, RADIO_5G},            /* NR RedCap */
    {RADIUS | NO_RIVAL, 101, 101, RADIO_UNKNOWN},     /* WiMAX */
    {RADIUS | NO_RIVAL, 102, 103, RADIO_3G},          /* eHRPD, HRPD */
    {RADIUS | NO_RIVAL, 104, 104, RADIO_2G},          /* 1xRTT */
    {DIAMETER, 1, 1, RADIO_UNKNOWN},                  /* virtual */
    {DIAMETER | UNSURE, 1000, 1000, RADIO_3G},        /* UTRAN */
    {DIAMETER | UNSURE, 1001, 1001, RADIO_2G},        /* GERAN */
    {DIAMETER | UNSURE, 1002, 1002, RADIO_UNKNOWN},   /* GAN */
    {DIAMETER | UNSURE, 1003, 1003, RADIO_3G},        /* HSPA Evolution */
    {DIAMETER | UNSURE, 1004, 1005, RADIO_4G},        /* E-UTRAN, NB-IoT */
    {DIAMETER | UNSURE, 1006, 1006, RADIO_5G},        /* NR */
    {DIAMETER | UNSURE, 1007, 1007, RADIO_4G},        /* LTE-M */
    {DIAMETER | UNSURE, 1008, 1008, RADIO_5G},        /* NR in unlicensed bands */
    {DIAMETER | UNSURE, 1011, 1034, RADIO_4G},        /* LTE by satellite */
    {DIAMETER | UNSURE, 2000, 2000, RADIO_2G},        /* CDMA2000 1x */
    {DIAMETER | UNSURE, 2001, 2001, RADIO_3G},        /* HRPD */
    {DIAMETER | UNSURE, 2003, 2003, RADIO_3G},        /* eHRPD */
    {GENERATION, 3, 3, RADIO_3G},
    {GENERATION, 4, 4, RADIO_4G},
    {GENERATION, 5, 5, RADIO_5G},
};

/* How names start, in lower case without punctuation. The first line that fits wins. */
static const struct {
    radio_type type;
    const char *starts;
} names[] = {
    {RADIO_5G, "nr 5g ngran newradio endc ltenr eutrannr"},
    {RADIO_4G, "eutra wbeutra lte 4g 45g nbiot catm catnb emtc tdlte fddlte tddlte"},
    {RADIO_3G, "utra umts wcdma hspa hsdpa hsupa dchspa tdscdma 3g 35g 375g evdo hrpd ehrpd cdmaevdo"},
    {RADIO_2G, "gera gsm gprs egprs edge 2g 25g 275g 1xrtt cdma1x cdma20001x"},
    {RADIO_UNKNOWN, "wlan iwlan wifi vowifi gan virtual trusted untrusted non3gpp wireline wimax ieee80216 "
                    "reserved unknown unspecified other none null"},
};

bool radio_of_number(radio_numbering numbering, unsigned number, radio_type *out) {
    *out = RADIO_UNKNOWN;
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++)
        if (numbers[index].numberings >> numbering & 1 && number >= numbers[index].first &&
            number <= numbers[index].last) {
            *out = numbers[index].type;
            return true;
        }
    return false;
}

static bool radio_of_name(slice text, radio_type *out) {
    char letters[32];
    slice name = {letters, 0};
    for (size_t index = 0; index < text.size && name.size < sizeof letters; index++)
        if (g_ascii_isalnum(text.data[index]))
            letters[name.size++] = g_ascii_tolower(text.data[index]);
    /* As in RAT_TYPE_EUTRAN, 3GPP-E-UTRAN-FDD and 3GPP2 eHRPD. */
    for (slice labels = SLICE("rattype rat 3gpp2 3gpp"); labels.size;) {
        slice label = slice_take(&labels, ' ');
        name = slice_from(name, slice_starts(name, label) ? label.size : 0);
    }
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++)
        for (slice starts = slice_of(names[index].starts); starts.size;)
            if (slice_starts(name, slice_take(&starts, ' '))) {
                *out = names[index].type;
                return true;
            }
    /* A dash, SQL's \N, or N/A. */
    return !name.size || slice_equal(name, SLICE("n")) || slice_equal(name, SLICE("na"));
}

bool radio_parse(radio_numbering numbering, slice text, radio_type *out) {
    *out = RADIO_UNKNOWN;
    text = slice_trim(text);
    size_t digits = count_digits(text);
    slice rest = slice_from(text, digits);
    /* A column of numbers with gaps is often saved as floats. */
    if (!digits || digits > 4 || (rest.size && !slice_equal(rest, SLICE(".0"))))
        return radio_of_name(text, out);
    unsigned number = 0;
    for (size_t index = 0; index < digits; index++)
        number = number * 10 + (unsigned)(text.data[index] - '0');
    return radio_of_number(numbering, number, out);
}
