// Reading our own recordings.
#pragma once

#include "format/importer.h"

extern const struct importer tgist_importer;
