/* Radio access technology (RAT) types, as 3GPP names and numbers them. */
#pragma once

#include "model/record.h"

/* The first four agree on 1 to 8, and differ in how they go on. */
typedef enum {
    NUMBERS_GTPV1,      /* TS 29.060, 7.7.50: has no NR */
    NUMBERS_GTPV2,      /* TS 29.274, 8.17, and PFCP's TS 29.244, 8.2.186: NR is 10 */
    NUMBERS_RADIUS,     /* 3GPP-RAT-Type, TS 29.061, 16.4.7.2: NR is 51 */
    NUMBERS_3GPP,       /* any of those three */
    NUMBERS_DIAMETER,   /* RAT-Type, TS 29.212, 5.3.31: 1 is virtual, and UTRAN is 1000 */
    NUMBERS_GENERATION, /* 2 to 5 */
    NUMBERS_UNSURE,     /* only the numbers that cannot be mistaken for a generation */
} radio_numbering;

/* These two are false for what they don't know. Wi-Fi and other access that is not cellular is known, as
 * RADIO_UNKNOWN. */
bool radio_of_number(radio_numbering numbering, unsigned number, radio_type *out);
/* A number, or a name such as EUTRAN, LTE or 4G in any case and punctuation. */
bool radio_parse(radio_numbering numbering, slice text, radio_type *out);
