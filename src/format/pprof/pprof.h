// pprof's protocol buffer, as Go, gperftools' pprof and many agents write it.
#pragma once

#include "format/importer.h"

extern const struct importer pprof_importer;
