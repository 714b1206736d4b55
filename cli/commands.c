#include "commands.h"

#include "command_list.h"

#define DECLARE(name) extern const command name##_command;
#define ADDRESS(name) &name##_command,
FOR_EACH_COMMAND(DECLARE)
const command *const commands[] = {FOR_EACH_COMMAND(ADDRESS) NULL};

const char overview_examples[] =
    "Examples:\n"
    "  tacit simulate | tacit learn -    # Try it on made-up traffic\n"
    "  tacit learn logs/ > models.tsv    # Recognise the models in a folder of logs\n"
    "  tacit learn --help                # One command's options and examples\n";
