/* The version of the system that an agent announces. */
#pragma once

#include "recognize/learned/agent/words.h"

/* The first number in a text such as 14.1 or Android14, or 0. */
unsigned major_version(slice text);

/* The major version of that platform's system. 0 when the agent gives none, or one that is frozen: browsers
 * have stopped changing theirs, so that it does not help to track people. */
unsigned system_version(const word_list *agent, platform which);
