// Where --output sends a command's text.
#pragma once

#include "command/command.h"
#include "os/file.h"

/// Opens the file of `output_option`, or else standard output. It refuses to replace an input.
MUST_USE bool output_open(struct request *request, struct file_writer *writer, struct error *err);
