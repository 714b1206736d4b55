/* The agents of VoLTE registrations, which join the firmware to the model with a hyphen. */
#pragma once

#include "recognize/learned/words.h"

/* Finds the model in "QX-200-TB4 Qorex IMS 6.0" or in "PRD-IR92/12 term-Qorex/QX-200-AB1 device-type/...".
 * False for any other agent. */
bool ims_name(const sentence *agent, span *model, span *maker);
