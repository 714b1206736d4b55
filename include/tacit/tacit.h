/* The whole public API of libtacit. */
#ifndef TACIT_TACIT_H
#define TACIT_TACIT_H

#include <tacit/analysis.h>
#include <tacit/arrow.h>
#include <tacit/capture.h>
#include <tacit/core.h>
#include <tacit/learn.h>
#include <tacit/partial.h>
#include <tacit/report.h>
#include <tacit/repository.h>
#include <tacit/serve.h>
#include <tacit/stream.h>
#include <tacit/watch.h>

#endif
