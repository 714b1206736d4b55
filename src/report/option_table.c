/* Pages for people to read. */
#include "base/options.h"

const option_spec report_options[] = {
    {{"report", "FILE", NULL, "Keep an HTML page with charts of the run in this file", 0}, OPTION_TEXT, 0, 0},
    {{0}, 0, 0, 0},
};
