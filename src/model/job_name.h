/* The name under which a stream job's position is stored. It is often a path, and the trace of one subscriber
 * is often named after the IMEI or IMSI. Positions are found by it: never change how it is made. */
#pragma once

/* Masks every number of ten digits or more, and then adds a short hash to keep the name apart from others.
 * Masking the result changes nothing. Free it with g_free. */
char *job_name_mask(const char *name);
