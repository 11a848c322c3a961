// The .trace bundles that Instruments and xctrace record, as a folder or a zip.
#pragma once

#include "format/importer.h"

extern const struct importer bundle_importer;
