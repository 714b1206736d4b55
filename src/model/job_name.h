/* The name under which a stream job's position is stored. It is often a path, and the trace of one subscriber
 * is often named after the IMEI or IMSI. */
#pragma once

/* The name itself if it holds no identity. Otherwise that is masked, and a short hash keeps the name apart
 * from others. Masking the result changes nothing. Free it with g_free. */
char *job_name_mask(const char *name);
