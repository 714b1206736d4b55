/* Lists of devices. */
#include "base/options.h"

const option_spec catalog_options[] = {
    {{"tac-column", "COLUMN", NULL, "The list's TAC column: a name, or a number from 1", 0},
     OPTION_TEXT,
     0,
     0},
    {{"model-column", "COLUMN", NULL, "The list's model column", 0}, OPTION_TEXT, 0, 0},
    {{"brand-column", "COLUMN", NULL, "The list's brand column", 0}, OPTION_TEXT, 0, 0},
    {{"remove", NULL, NULL, "Remove the catalogue of this name", 0}, OPTION_SWITCH, 0, 0},
    {{0}, 0, 0, 0},
};
