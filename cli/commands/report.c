#include "command.h"

#include <string.h>
#include <unistd.h>

static bool run(const call *self, tacit_error **error) {
    const char *path = call_flag(self, "output");
    bool prints = path ? !strcmp(path, "-") : !isatty(STDOUT_FILENO);
    return (prints || !path || tacit_options_set(self->options, "report", path, error)) &&
           tacit_report(self->options, prints ? write_output : NULL, NULL, error);
}

const command report_command = {
    .name = "report",
    .group = GROUP_EVERYDAY,
    .arguments = "--db FILE -o FILE.html",
    .summary = "Write a repository as one web page with charts",
    .details =
        "The page works offline and can be mailed. It shows how much is recognised, the top models and\n"
        "brands, what is new, changed or unknown, and a table of the busiest 250,000 TACs to search,\n"
        "each with its evidence. For a page about a stream, see --report in cluster and watch.\n\n"
        "Examples:\n"
        "  tacit report --db devices.db -o devices.html\n"
        "  tacit report --db devices.db -o week.html --updates 7\n",
    .options = "db updates",
    .flags =
        (const tacit_option_info[]){{"output", "FILE", NULL, "The page, or - for standard output", 'o'}, {0}},
    .run = run,
};
