#include "command.h"

static bool run(const call *self, tacit_error **error) {
    tacit_devices *devices = tacit_devices_open(self->options, error);
    tacit_table *table =
        devices ? tacit_usage(devices, self->arguments, self->argument_count, self->options, error) : NULL;
    tacit_devices_free(devices);
    return print_table(self, table, error);
}

const command usage_command = {
    .name = "usage",
    .group = GROUP_EVERYDAY,
    .arguments = "--db FILE INPUT... --by COLUMNS",
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .summary = "Count records, handsets and sums by model, brand or any column",
    .details =
        "--by takes tac, model, brand, family, status, a catalogue's column or the log's; several are\n"
        "separated by commas. Handsets are counted exactly. Small groups go into (other), and a column\n"
        "that identifies people is refused.\n\n"
        "Examples:\n"
        "  tacit usage --db devices.db logs/ --by model --sum bytes\n"
        "  tacit usage --db devices.db logs/ --by cell --share wlan    Share of WLAN handsets in each cell\n"
        "  tacit usage --db devices.db logs/ --by cell,brand           Each cell's mix of brands\n",
    .options = "db by sum decimal share min-handsets memory " LOG_OPTIONS,
    .prints_table = true,
    .run = run,
};
