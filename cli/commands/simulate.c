#include "command.h"

static bool run(const call *self, tacit_error **error) {
    return tacit_simulate(self->options, write_output, NULL, error);
}

const command simulate_command = {
    .name = "simulate",
    .group = GROUP_EVERYDAY,
    .summary = "Write a made-up operator log to try the other commands on",
    .details = "Its brands, models, apps and subscribers are invented. Each seed is another day.\n\n"
               "Examples:\n"
               "  tacit simulate | tacit learn -\n"
               "  tacit simulate --encrypted | tacit learn - --hosts host --radio radio --add all\n"
               "  tacit simulate --rows 1000000 --tacs 2000 --seed 2 > day2.tsv\n",
    .options = "rows seed tacs encrypted",
    .run = run,
};
