/* Pages for people to read, and the sample traffic that shows them off. */
#include "base/options.h"

const option_spec report_options[] = {
    {{"report", "FILE", NULL, "Keep an HTML page with charts of the run in this file", 0}, OPTION_TEXT, 0, 0},
    {{"tacs", "N", "12", "TACs to invent; the later ones are ever rarer", 0}, OPTION_INTEGER, 12, 1e6},
    {{0}, 0, 0, 0},
};
